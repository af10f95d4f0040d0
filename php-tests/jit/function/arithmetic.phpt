--TEST--
Arithmetic on integers and floats, and where it overflows or is not numbers
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=function
tusk.jit_trigger=load
tusk.jit_exclude=harness.inc
tusk.jit_hot_side_exit=30
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
function add($a, $b) { return $a + $b; }
function subtract(int $a, int $b) { return $a - $b; }
function multiply($a, $b) { return $a * $b; }
function divide($a, $b) { return $a / $b; }
function modulo(int $a, int $b) { return [$a % $b, $a % 8]; }
function shift(int $a, int $b) { return [$a << $b, $a >> $b]; }
function bits($a, $b) { return [$a & $b, $a | $b, $a ^ $b, ~$a]; }
function negate($a) { return -$a; }
function step($a) { $b = $a; return [++$a, $b--, $b]; }
paths('add', [1, 2], [1.5, 2], [PHP_INT_MAX, 1], ['3', 4], ['3 apples', 1], [[1], [2, 3]], [[], 1], [null, true]);
paths('subtract', [5, 7], [PHP_INT_MIN, 1]);
paths('multiply', [6, 7], [3037000500, 3037000500], [PHP_INT_MIN, -1], [-0.0, 5], [INF, 0]);
paths('divide', [6, 3], [7, 2], [PHP_INT_MIN, -1], [1, 0], [1.0, -0.0], [0, -5.0]);
paths('modulo', [17, 5], [-17, 5], [PHP_INT_MIN, -1], [1, 0]);
paths('shift', [5, 2], [-5, 63], [-5, 64], [1, -1]);
paths('bits', [12, 10], ['ab', 'c'], [2.0, 3], [1.5, 1]);
paths('negate', [3], [0], [0.0], [PHP_INT_MIN]);
paths('step', [1], [1.5], [PHP_INT_MAX], [PHP_INT_MIN], ['9'], [[]]);
?>
--EXPECT--
add(1, 2) => 3 native
add(1.5, 2) => 3.5 native
add(9223372036854775807, 1) => 9.223372036854776E+18 native
  left to the engine: an exit
add('3', 4) => 7 native
  left to the engine: an exit
add('3 apples', 1) => 4 {warning at 3} native
  left to the engine: an exit
add([1], [2, 3]) => [1, 3] native
  left to the engine: an exit
add([], 1) => TypeError at 3 native
  left to the engine: an exit
add(NULL, true) => 1 native
  left to the engine: an exit
subtract(5, 7) => -2 native
subtract(-9223372036854775807-1, 1) => -9.223372036854776E+18 native
  left to the engine: an exit
multiply(6, 7) => 42 native
multiply(3037000500, 3037000500) => 9.22337203700025E+18 native
  left to the engine: an exit
multiply(-9223372036854775807-1, -1) => 9.223372036854776E+18 native
  left to the engine: an exit
multiply(-0.0, 5) => -0.0 native
multiply(INF, 0) => NAN native
divide(6, 3) => 2 native
divide(7, 2) => 3.5 native
divide(-9223372036854775807-1, -1) => 9.223372036854776E+18 native
  left to the engine: an exit
divide(1, 0) => DivisionByZeroError at 6 native
  left to the engine: an exit
divide(1.0, -0.0) => DivisionByZeroError at 6 native
  left to the engine: an exit
divide(0, -5.0) => -0.0 native
modulo(17, 5) => [2, 1] native
modulo(-17, 5) => [-2, -1] native
modulo(-9223372036854775807-1, -1) => [0, 0] native
  left to the engine: an exit
modulo(1, 0) => DivisionByZeroError at 7 native
  left to the engine: an exit
shift(5, 2) => [20, 1] native
shift(-5, 63) => [-9223372036854775807-1, -1] native
shift(-5, 64) => [0, -1] native
  left to the engine: an exit
shift(1, -1) => ArithmeticError at 8 native
  left to the engine: an exit
bits(12, 10) => [8, 14, 6, -13] native
bits('ab', 'c') => ['a', 'cb', '\002', '\236\235'] native
  left to the engine: an exit
bits(2.0, 3) => [2, 3, 1, -3] native
  left to the engine: an exit
bits(1.5, 1) => [1, 1, 0, -2] {deprecated at 9; deprecated at 9; deprecated at 9; deprecated at 9} native
  left to the engine: an exit
negate(3) => -3 native
negate(0) => 0 native
negate(0.0) => -0.0 native
negate(-9223372036854775807-1) => 9.223372036854776E+18 native
  left to the engine: an exit
step(1) => [2, 1, 0] native
step(1.5) => [2.5, 1.5, 0.5] native
  left to the engine: an exit
step(9223372036854775807) => [9.223372036854776E+18, 9223372036854775807, 9223372036854775806] native
  left to the engine: an exit
step(-9223372036854775807-1) => [-9223372036854775807, -9223372036854775807-1, -9.223372036854776E+18] native
  left to the engine: an exit
step('9') => [10, '9', 8] native
  left to the engine: an exit
step([]) => TypeError at 11 native
  left to the engine: an exit
