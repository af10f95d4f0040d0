--TEST--
Functions, methods, constructors and closures are inlined without frames
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=trace,ir,counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
function twice($n) { return 2 * $n; }
class Square { function area($n) { return twice($n) * $n; } static function unit() { return 1; } }
class Line { function area($n) { return $n - $n; } }
final class Cell { function __construct(public $value) {} }
function spread(...$numbers) { return $numbers[0]; }
function adder($by) { return fn ($n) => $n + $by; }
function functions($n) { return twice(twice($n)); }
function methods($shapes, $n) { $total = Square::unit(); foreach ($shapes as $shape) $total += $shape->area($n); return $total; }
function constructors($n) { return new Cell($n); }
function closures($function, $n) { return $function($n) + 1; }
function variadics($n) { return spread($n); }
remains('functions', [3]);
remains('methods', [[new Square, new Line], 3]);
remains('constructors', [3]);
remains('closures', [adder(2), 3]);
remains('variadics', [3]);
?>
--EXPECT--
functions(3) => 12 native
  inlined from lines: 3; left: nothing
methods([Square, Line], 3) => 19 native
  inlined from lines: 3, 4, 5; left: nothing
constructors(3) => Cell native
  inlined from lines: 6; left: AllocateObject
closures(Closure, 3) => 6 native
  inlined from lines: 8; left: nothing
variadics(3) => 3 native
  inlined from lines: 7; left: nothing
