--TEST--
Integer arithmetic overflows, and the operands survive it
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
function add($a, $b) { $a += $b; return [$a, $b]; }
function subtract($a, $b) { return $a - $b; }
function multiply($a, $b) { return $a * $b + $a; }
function countUp($from) { for ($step = 0; $step < 5; $step++) $from++; return [$from, $step]; }
function magnitude($a) { return abs($a); }
guard('add', [1, 2], [PHP_INT_MAX, 1]);
guard('subtract', [1, 2], [PHP_INT_MIN, 1]);
guard('multiply', [3, 4], [3037000500, 3037000500], [PHP_INT_MIN, -1]);
guard('countUp', [0], [PHP_INT_MAX - 2]);
guard('magnitude', [-1], [PHP_INT_MIN]);
?>
--EXPECT--
add(1, 2) => [3, 2] native
add(9223372036854775807, 1) => [9.223372036854776E+18, 1] native, exited
subtract(1, 2) => -1 native
subtract(-9223372036854775807-1, 1) => -9.223372036854776E+18 native, exited
multiply(3, 4) => 15 native
multiply(3037000500, 3037000500) => 9.22337204003725E+18 native, exited
multiply(-9223372036854775807-1, -1) => 0.0 native, exited
countUp(0) => [5, 5] native
countUp(9223372036854775805) => [9.223372036854776E+18, 5] native, exited
magnitude(-1) => 1 native
magnitude(-9223372036854775807-1) => 9.223372036854776E+18 native, exited
