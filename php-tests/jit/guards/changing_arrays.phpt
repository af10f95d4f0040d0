--TEST--
unset(), + and foreach by reference leave copies alone, and free what they remove in its turn
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.jit_hot_side_exit=30
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Noisy { function __construct(public $name) {} function __destruct() { note($this->name); } }

function removed($map, $key) { $copy = $map; unset($map[$key]); $map[] = 'next'; return [$map, count($copy)]; }
function deep($map) { unset($map['a']['b']); return $map; }
function dying($key) { $all = ['a' => new Noisy('a'), 'b' => new Noisy('b')]; unset($all[$key]); note('after'); }
function united($a, $b) { $sum = $a + $b; $copy = $b; $b += $a; $b += $b; return [$sum, $b, $copy]; }
function doubled($list) { $copy = $list; foreach ($list as $key => &$each) $each = "$key$each"; return [$list, $copy]; }
function growing($list, $at) { foreach ($list as $key => &$each) { note($each); if ($key === $at) { unset($list[$key + 1]); $list[] = 9; } } return $list; }
function shifted($list) { $copy = $list; $first = array_shift($list); $list[] = 9; return [$first, $list, $copy]; }
function twice($list) { foreach ($list as &$each) $each++; foreach ($list as &$each) $each *= 2; return $list; }
$one = 1;
survives('removed', [['a' => 1, fresh('b') => fresh('x')], 'b'], [['a' => 1], 'z'], [[1, 2], 1], [[1, 2], '1'], [['b' => &$one], 'b'], [[1], null], [[1], []], ['text', 0]);
survives('deep', [['a' => ['b' => 1, 'c' => 2]]], [[]], [['a' => null]], [['a' => 'text']]);
survives('dying', ['b'], ['a'], ['c']);
survives('united', [['a' => 1, 'b' => fresh('x')], ['b' => 2, 3]], [[], []], [[&$one], [1 => 2]], [1, 2], [[], 1]);
survives('united', [['a' => 1, fresh('b') => fresh('x')], ['b' => 2]], [['a' => 1, 'r' => &$one, 'c' => 2], ['c' => 3]], [['a' => 1, 7 => 2, 'c' => 3], ['c' => 4]], [array_flip(range('a', 'i')), ['z' => 1]]);
survives('doubled', [[1, 2]], [['a' => 1, 5 => 2]], [array_filter([0, 1, 0, 2])], [[]], [(object) ['p' => 1]]);
survives('growing', [[1, 2, 3], -1], [[1, 2, 3], 0]);
survives('shifted', [[1, fresh('b'), 3]], [[]], [[5 => 1, 'k' => 2]], [[&$one, 2]], [[1]]);
warm('twice', [[1, 2]]);
?>
--EXPECT--
removed(['a': 1, 'b': 'x'], 'b') => [['a': 1, 0: 'next'], 2] native
removed(['a': 1], 'z') => [['a': 1, 0: 'next'], 1] native
removed([1, 2], 1) => [[0: 1, 2: 'next'], 2] native
removed([1, 2], '1') => [[0: 1, 2: 'next'], 2] native
removed(['b': 1], 'b') => [['next'], 1] native
removed([1], NULL) => [[1, 'next'], 1] native
removed([1], []) => TypeError at 5 native
removed('text', 0) => Error at 5 native
deep(['a': ['b': 1, 'c': 2]]) => ['a': ['c': 2]] native
deep([]) => [] native
deep(['a': NULL]) => ['a': NULL] native
deep(['a': 'text']) => Error at 6 native
dying('b') => NULL {b; after; a} native
  left to the engine: an exit
dying('a') => NULL {a; after; b} native
dying('c') => NULL {after; a; b} native
united(['a': 1, 'b': 'x'], ['b': 2, 0: 3]) => [['a': 1, 'b': 'x', 0: 3], ['b': 2, 0: 3, 'a': 1], ['b': 2, 0: 3]] native
united([], []) => [[], [], []] native
united([1], [1: 2]) => [[1, 2], [1: 2, 0: 1], [1: 2]] native
united(1, 2) => [3, 6, 2] native
united([], 1) => TypeError at 8 native
united(['a': 1, 'b': 'x'], ['b': 2]) => [['a': 1, 'b': 'x'], ['b': 2, 'a': 1], ['b': 2]] native
united(['a': 1, 'r': 1, 'c': 2], ['c': 3]) => [['a': 1, 'r': 1, 'c': 2], ['c': 3, 'a': 1, 'r': 1], ['c': 3]] native
united(['a': 1, 7: 2, 'c': 3], ['c': 4]) => [['a': 1, 7: 2, 'c': 3], ['c': 4, 'a': 1, 7: 2], ['c': 4]] native
united(['a': 0, 'b': 1, 'c': 2, 'd': 3, 'e': 4, 'f': 5, 'g': 6, 'h': 7, 'i': 8], ['z': 1]) => [['a': 0, 'b': 1, 'c': 2, 'd': 3, 'e': 4, 'f': 5, 'g': 6, 'h': 7, 'i': 8, 'z': 1], ['z': 1, 'a': 0, 'b': 1, 'c': 2, 'd': 3, 'e': 4, 'f': 5, 'g': 6, 'h': 7, 'i': 8], ['z': 1]] native
doubled([1, 2]) => [['01', '12'], [1, 2]] native
  left to the engine: FE_FREE, FE_RESET_RW
doubled(['a': 1, 5: 2]) => [['a': 'a1', 5: '52'], ['a': 1, 5: 2]] native
doubled([1: 1, 3: 2]) => [[1: '11', 3: '32'], [1: 1, 3: 2]] native
doubled([]) => [[], []] native
doubled(stdClass) => [stdClass, stdClass] native
growing([1, 2, 3], -1) => [1, 2, 3] {1; 2; 3} native
  left to the engine: FE_FREE, FE_RESET_RW
growing([1, 2, 3], 0) => [0: 1, 2: 3, 3: 9] {1; 3; 9} native
shifted([1, 'b', 3]) => [1, ['b', 3, 9], [1, 'b', 3]] native
shifted([]) => [NULL, [9], []] native
shifted([5: 1, 'k': 2]) => [1, ['k': 2, 0: 9], [5: 1, 'k': 2]] native
shifted([1, 2]) => [1, [2, 9], [1, 2]] native
shifted([1]) => [1, [9], [1]] native
twice([1, 2]) => [4, 6] native
  left to the engine: FE_FREE, FE_RESET_RW
