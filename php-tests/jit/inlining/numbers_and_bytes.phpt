--TEST--
Powers, extremes of several numbers, integers from text and order of single bytes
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
function power($base, $exponent) { return [$base ** $exponent, pow($base, $exponent)]; }
function clamp($n) { return max(0, min(10, $n)); }
function least($a, $b, $c) { return [min($a, $b, $c), max($a, $b, $c)]; }
function parsed($text) { return (int) $text; }
function digit($text) { return [$text >= '0' && $text <= '9', $text == '1', $text[0] <=> $text]; }
function lookup($table, $key) { return $table[$key] ?? 'none'; }
remains('power', [3, 4]);
remains('least', [2, 1, 3]);
survives('power', [3, 4], [2, 63], [-2, 63], [2, -1], [0, 0], [2, 0.5]);
survives('power', [1.5, 2.0], [-8.0, 0.5], [0.0, 2.0], [2.0, -1.0]);
survives('clamp', [2.5], [-1.5], [11.5], [3]);
survives('least', [2, 1, 3], [1, 3, 2], [3, 2.5, 1], ['b', 'a', 'c']);
survives('parsed', ['12'], ['-7'], [''], ['-'], [' 1'], ['1e3'], ['1.9'], ['9223372036854775807'], ['-9223372036854775808']);
survives('digit', ['5'], ['1'], ['a'], ['1.0'], ['10'], [' '], ["\xff"]);
survives('lookup', [[8 => 'a', 16 => 'b', 'k' => 'c'], 16], [[8 => 'a', 16 => 'b'], 8], [[8 => 'a'], 24], [['a', 'b'], 1], [[], 0]);
?>
--EXPECT--
power(3, 4) => [81, 81] native
  inlined from lines: nothing; left: AllocateList
least(2, 1, 3) => [1, 3] native
  inlined from lines: nothing; left: AllocateList
power(3, 4) => [81, 81] native
power(2, 63) => [9.223372036854776E+18, 9.223372036854776E+18] native
power(-2, 63) => [-9223372036854775807-1, -9223372036854775807-1] native
power(2, -1) => [0.5, 0.5] native
power(0, 0) => [1, 1] native
power(2, 0.5) => [1.4142135623730951, 1.4142135623730951] native
power(1.5, 2.0) => [2.25, 2.25] native
power(-8.0, 0.5) => [NAN, NAN] native
power(0.0, 2.0) => [0.0, 0.0] native
power(2.0, -1.0) => [0.5, 0.5] native
clamp(2.5) => 2.5 native
clamp(-1.5) => 0 native
clamp(11.5) => 10 native
clamp(3) => 3 native
least(2, 1, 3) => [1, 3] native
least(1, 3, 2) => [1, 3] native
least(3, 2.5, 1) => [1, 3] native
least('b', 'a', 'c') => ['a', 'c'] native
parsed('12') => 12 native
parsed('-7') => -7 native
parsed('') => 0 native
parsed('-') => 0 native
parsed(' 1') => 1 native
parsed('1e3') => 1000 native
parsed('1.9') => 1 native
parsed('9223372036854775807') => 9223372036854775807 native
parsed('-9223372036854775808') => -9223372036854775807-1 native
digit('5') => [true, false, 0] native
digit('1') => [true, true, 0] native
digit('a') => [false, false, 0] native
digit('1.0') => [true, true, 0] native
digit('10') => [false, false, -1] native
digit(' ') => [false, false, 0] native
digit('\377') => [false, false, 0] native
lookup([8: 'a', 16: 'b', 'k': 'c'], 16) => 'b' native
lookup([8: 'a', 16: 'b'], 8) => 'a' native
lookup([8: 'a'], 24) => 'none' native
lookup(['a', 'b'], 1) => 'b' native
lookup([], 0) => 'none' native
