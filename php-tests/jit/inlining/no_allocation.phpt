--TEST--
A short-lived object or array is never allocated, and one that escapes is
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
final class Point { function __construct(public $x, public $y) {} }
function pair($a, $b) { return [$b, $a]; }
function point($n) { $make = new Point($n, $n + 1); $product = $make->x * $make->y; unset($make); return $product; }
function unnamed($n) { return (new Point($n, 2))->x; }
function swapped($a, $b) { [$a, $b] = pair($a, $b); return $a - $b; }
function local($n) { $point = new Point($n, 2); $map = ['n' => $point->y]; return $point->x + $map['n']; }
function escaping($n) { return [new Point($n, 2), $n]; }
remains('point', [3]);
remains('unnamed', [3]);
remains('swapped', [1, 5]);
remains('local', [3]);
remains('escaping', [3]);
?>
--EXPECT--
point(3) => 12 native
  inlined from lines: 3; left: nothing
unnamed(3) => 3 native
  inlined from lines: 3; left: nothing
swapped(1, 5) => 4 native
  inlined from lines: 4; left: nothing
local(3) => 5 native
  inlined from lines: 3; left: nothing
escaping(3) => [Point, 3] native
  inlined from lines: 3; left: AllocateObject, AllocateList
