--TEST--
Builtins compiled inline give the engine's results at their edges
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=trace,ir,counts
--FILE--
<?php
namespace Edges;
require __DIR__ . '/../harness.inc';
function text($s, $at, $length) { return [strlen($s), substr($s, $at, $length), substr($s, $at), ord($s[0] ?? 'a'), chr($length & 255)]; }
function numbers($a, $b) { return [abs($a), min($a, $b), max($a, $b), floor($a), sqrt($b)]; }
function divides($a, $b) { return intdiv($a, $b); }
function arrays($list, $key) { return [count($list), array_key_exists($key, $list), in_array($key, ['a', '10']), in_array($key, [1, 2], true)]; }
function floats($a, $b) { return [abs($a), min($a, $b), max($a, $b), floor($a), sqrt($b)]; }
\remains('Edges\text', ['hello', 1, 2]);
\remains('Edges\numbers', [-3, 4]);
\remains('Edges\floats', [-2.5, 4.0]);
\remains('Edges\divides', [7, 2]);
\survives('Edges\text', ['hello', 1, 2], ['hello', -2, 9], ['hello', 5, 1], ['hello', 9, -9], ['hello', PHP_INT_MIN, PHP_INT_MAX], ['', 0, 0], [12345, 1, -1]);
\survives('Edges\numbers', [-3, 4], [PHP_INT_MIN, -1], [1, 2.25], ['5', 4]);
\survives('Edges\floats', [-2.5, 4.0], [-0.0, 1.0], [1.5, -0.0], [-0.5, INF], [1e300, 2.0]);
\survives('Edges\divides', [7, 2], [-7, 2], [1, 0], [PHP_INT_MIN, -1]);
\survives('Edges\arrays', [['a' => null], 'a'], [[1, 2], 1], [[10 => 0], '10'], [[], '1e1'], [[], 10], ['text', 0]);
?>
--EXPECTF--
Edges\text('hello', 1, 2) => [5, 'el', 'ello', 104, '\002'] native
  inlined from lines: nothing; left: AllocateList
Edges\numbers(-3, 4) => [3, -3, 4, -3.0, 2.0] native
  inlined from lines: nothing; left: AllocateList
Edges\floats(-2.5, 4.0) => [2.5, -2.5, 4.0, -3.0, 2.0] native
  inlined from lines: nothing; left: AllocateList
Edges\divides(7, 2) => 3 native
  inlined from lines: nothing; left: nothing
Edges\text('hello', 1, 2) => [5, 'el', 'ello', 104, '\002'] native
Edges\text('hello', -2, 9) => [5, 'lo', 'lo', 104, '\t'] native
Edges\text('hello', 5, 1) => [5, '', '', 104, '\001'] native
Edges\text('hello', 9, -9) => [5, '', '', 104, '\367'] native
Edges\text('hello', -9223372036854775807-1, 9223372036854775807) => [5, 'hello', 'hello', 104, '\377'] native
Edges\text('', 0, 0) => [0, '', '', 97, '\000'] native
Edges\text(12345, 1, -1) => [5, '234', '2345', 97, '\377'] native
Edges\numbers(-3, 4) => [3, -3, 4, -3.0, 2.0] native
Edges\numbers(-9223372036854775807-1, -1) => [9.223372036854776E+18, -9223372036854775807-1, -1, -9.223372036854776E+18, NAN] native
Edges\numbers(1, 2.25) => [1, 1, 2.25, 1.0, 1.5] native
Edges\numbers('5', 4) => [5, 4, '5', 5.0, 2.0] native
Edges\floats(-2.5, 4.0) => [2.5, -2.5, 4.0, -3.0, 2.0] native
Edges\floats(-0.0, 1.0) => [0.0, -0.0, 1.0, -0.0, 1.0] native
Edges\floats(1.5, -0.0) => [1.5, -0.0, 1.5, 1.0, -0.0] native
Edges\floats(-0.5, INF) => [0.5, -0.5, INF, -1.0, INF] native
Edges\floats(1.0E+300, 2.0) => [1.0E+300, 2.0, 1.0E+300, 1.0E+300, 1.4142135623730951] native
Edges\divides(7, 2) => 3 native
Edges\divides(-7, 2) => -3 native
Edges\divides(1, 0) => DivisionByZeroError at 6 native
Edges\divides(-9223372036854775807-1, -1) => ArithmeticError at 6 native
Edges\arrays(['a': NULL], 'a') => [1, true, true, false] native%r(\n  left to the engine: FRAMELESS_ICALL_2)?%r
Edges\arrays([1, 2], 1) => [2, true, false, true] native
Edges\arrays([10: 0], '10') => [1, true, true, false] native
Edges\arrays([], '1e1') => [0, false, true, false] native
Edges\arrays([], 10) => [0, false, true, false] native
Edges\arrays('text', 0) => TypeError at 7 native
