--TEST--
An element or a property has become a reference
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Box { public $value = 1; }
function first($list) { return $list[0] + 1; }
function unbox($box) { return $box->value + 1; }
function aliases($a, $b) { $a->value = 1; $b->value = 2; return $a->value; }
$number = 5; $box = new Box; $box->value = &$number;
guard('first', [[1]], [[&$number]]);
guard('unbox', [new Box], [$box]);
$twin = new Box; $twin->value = &$number; $same = new Box;
survives('aliases', [new Box, new Box], [$box, $twin], [$same, $same]);
?>
--EXPECT--
first([1]) => 2 native
first([5]) => 6 native, exited
unbox(Box) => 2 native
unbox(Box) => 6 native, exited
aliases(Box, Box) => 1 native
aliases(Box, Box) => 2 native
aliases(Box, Box) => 2 native
