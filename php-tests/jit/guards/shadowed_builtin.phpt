--TEST--
A namespace gains a function with a builtin's name
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
namespace Shop;
require __DIR__ . '/../harness.inc';
// A call site remembers what it resolved to, but each class has its own copy of a trait's call sites.
trait Measures { function measure($text) { return strlen($text) + abs(-1); } function enclose($text) { return (fn () => strlen($text))(); } }
class Early { use Measures; }
class Late { use Measures; }
function measure($object) { return $object->measure('four'); }
// Closures of the first class may share theirs, but each of another class has its own.
function enclose($early, $late) { $early->enclose('four'); return $late->enclose('four'); }
// Another namespace's function of that name changes nothing here.
eval('namespace Other; function abs($number) { return 7; }');
\warm('Shop\measure', [new Early]);
\warm('Shop\enclose', [new Early, new Late]);
if (true) { function strlen($text) { return 100; } }
\guard('Shop\measure', [new Early], [new Late]);
\report('Shop\enclose', [], [\attempt('Shop\enclose', [new Early, new Late])]);
?>
--EXPECT--
Shop\measure(Shop\Early) => 5 native
Shop\enclose(Shop\Early, Shop\Late) => 4 native
Shop\measure(Shop\Early) => 5 native
Shop\measure(Shop\Late) => 101 native, exited
Shop\enclose() => 100 native
