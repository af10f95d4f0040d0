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
trait Measures { function measure($text) { return strlen($text) + abs(-1); } }
class Early { use Measures; }
class Late { use Measures; }
function measure($object) { return $object->measure('four'); }
\warm('Shop\measure', [new Early]);
if (true) { function strlen($text) { return 100; } }
\guard('Shop\measure', [new Early], [new Late]);
?>
--EXPECT--
Shop\measure(Shop\Early) => 5 native
Shop\measure(Shop\Early) => 5 native
Shop\measure(Shop\Late) => 101 native, exited
