--TEST--
Comparisons as values and as branches
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=function
tusk.jit_trigger=load
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
function values($a, $b) { return [$a < $b, $a <= $b, $a == $b, $a === $b, $a <=> $b]; }
function branches($a, $b) { $taken = ''; if ($a > $b) $taken .= '>'; if ($a >= $b) $taken .= '='; if ($a != $b) $taken .= '!'; if ($a !== $b) $taken .= '#'; return $taken; }
function floats(float $a, float $b) { return [$a < $b, !($a >= $b), $a == $b, $a != $b]; }
function truth($a) { return [$a ? 1 : 0, !$a, $a ?: 'else', $a ?? 'null', $a && true]; }
function choose($a) { switch ($a) { case 1: return 'one'; case 2: case 3: return 'few'; case 4: case 5: return 'more'; } return 'other'; }
function pick($a) { return match ($a) { 'a', 'b' => 'letter', 1 => 'digit' }; }
foreach (['values', 'branches'] as $function) {
    paths($function, [1, 2], [2, 2], [2, 2.0], [NAN, 1.0], [PHP_INT_MAX, PHP_INT_MAX - 1], [fresh('abc'), 'abc'], ['10', '1e1'], [0, 'a'], [null, false], [[1], [1]]);
}
paths('floats', [1.0, 2.0], [0.0, -0.0], [NAN, NAN]);
paths('truth', [0], [3], [-0.0], [''], ['0'], ['0.0'], [[]], [[0]], [null], [new stdClass]);
paths('choose', [1], [3], [9], ['2'], [4.0]);
paths('pick', [fresh('b')], [1], [1.0]);
?>
--EXPECT--
values(1, 2) => [true, true, false, false, -1] native
values(2, 2) => [false, true, true, true, 0] native
values(2, 2.0) => [false, true, true, false, 0] native
values(NAN, 1.0) => [false, false, false, false, 1] native
  left to the engine: an exit
values(9223372036854775807, 9223372036854775806) => [false, false, false, false, 1] native
values('abc', 'abc') => [false, true, true, true, 0] native
  left to the engine: an exit
values('10', '1e1') => [false, true, true, false, 0] native
  left to the engine: an exit
values(0, 'a') => [true, true, false, false, -1] native
  left to the engine: an exit
values(NULL, false) => [false, true, true, false, 0] native
  left to the engine: an exit
values([1], [1]) => [false, true, true, true, 0] native
  left to the engine: an exit
branches(1, 2) => '!#' native
branches(2, 2) => '=' native
branches(2, 2.0) => '=#' native
branches(NAN, 1.0) => '!#' native
  left to the engine: an exit
branches(9223372036854775807, 9223372036854775806) => '>=!#' native
branches('abc', 'abc') => '=' native
  left to the engine: an exit
branches('10', '1e1') => '=#' native
  left to the engine: an exit
branches(0, 'a') => '!#' native
  left to the engine: an exit
branches(NULL, false) => '=#' native
  left to the engine: an exit
branches([1], [1]) => '=' native
  left to the engine: an exit
floats(1.0, 2.0) => [true, true, false, true] native
floats(0.0, -0.0) => [false, false, true, false] native
floats(NAN, NAN) => [false, true, false, true] native
truth(0) => [0, true, 'else', 0, false] native
truth(3) => [1, false, 3, 3, true] native
truth(-0.0) => [0, true, 'else', -0.0, false] native
truth('') => [0, true, 'else', '', false] native
truth('0') => [0, true, 'else', '0', false] native
truth('0.0') => [1, false, '0.0', '0.0', true] native
truth([]) => [0, true, 'else', [], false] native
truth([0]) => [1, false, [0], [0], true] native
truth(NULL) => [0, true, 'else', 'null', false] native
truth(stdClass) => [1, false, stdClass, stdClass, true] native
choose(1) => 'one' native
choose(3) => 'few' native
choose(9) => 'other' native
choose('2') => 'few' native
  left to the engine: IS_EQUAL
choose(4.0) => 'more' native
pick('b') => 'letter' native
pick(1) => 'digit' native
pick(1.0) => UnhandledMatchError at 8 native
  left to the engine: MATCH_ERROR
