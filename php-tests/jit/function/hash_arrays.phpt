--TEST--
String keys: present, missing, numeric and colliding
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
function constantKey($map) { return $map['key']; }
function read($map, $key) { return $map[$key]; }
function probe($map, $key) { return [isset($map[$key]), array_key_exists($key, $map), $map[$key] ?? 'none']; }
function write($map, $key) { $copy = $map; $map[$key] = 9; return [$map, $copy]; }
function tally(array $words) { $counts = []; foreach ($words as $word) $counts[$word] = ($counts[$word] ?? 0) + 1; return $counts; }
function remove($map, $key) { unset($map[$key]); return $map; }
function literal($key) { return ['a' => 1, $key => 2, 'b' => 3]; }
paths('constantKey', [['key' => 1]], [['other' => 0, 'key' => 2]], [[fresh('key') => 3]], [['other' => 1]], [[1]], [[]]);
paths('read', [['a' => 1], fresh('a')], [['Ez' => 1, 'FY' => 2], 'Ez'], [['Ez' => 1], 'FY'], [[5 => 1], '5'], [[5 => 1], '05'], [['a' => 1], []]);
paths('probe', [['a' => null], 'a'], [['a' => 1], 'a'], [[-3 => 1], '-3'], [[], 'a']);
paths('write', [['a' => 1], 'a'], [['a' => 1], fresh('new')], [[1], '1'], [[1], 'a']);
paths('tally', [['a', 'b', fresh('a'), '7', 7]]);
paths('remove', [['a' => 1, 'b' => 2], 'a'], [[1, 2], '0'], [[], 'a']);
paths('literal', ['c'], ['a'], ['1']);
?>
--EXPECT--
constantKey(['key': 1]) => 1 native
constantKey(['other': 0, 'key': 2]) => 2 native
constantKey(['key': 3]) => 3 native
constantKey(['other': 1]) => NULL {warning at 3} native
  left to the engine: an exit
constantKey([1]) => NULL {warning at 3} native
  left to the engine: an exit
constantKey([]) => NULL {warning at 3} native
  left to the engine: an exit
read(['a': 1], 'a') => 1 native
read(['Ez': 1, 'FY': 2], 'Ez') => 1 native
read(['Ez': 1], 'FY') => NULL {warning at 4} native
  left to the engine: an exit
read([5: 1], '5') => 1 native
read([5: 1], '05') => NULL {warning at 4} native
  left to the engine: an exit
read(['a': 1], []) => TypeError at 4 native
  left to the engine: an exit
probe(['a': NULL], 'a') => [false, true, 'none'] native
probe(['a': 1], 'a') => [true, true, 1] native
probe([-3: 1], '-3') => [true, true, 1] native
probe([], 'a') => [false, false, 'none'] native
write(['a': 1], 'a') => [['a': 9], ['a': 1]] native
write(['a': 1], 'new') => [['a': 1, 'new': 9], ['a': 1]] native
write([1], '1') => [[1, 9], [1]] native
write([1], 'a') => [[0: 1, 'a': 9], [1]] native
tally(['a', 'b', 'a', '7', 7]) => ['a': 2, 'b': 1, 7: 2] native
remove(['a': 1, 'b': 2], 'a') => ['b': 2] native
remove([1, 2], '0') => [1: 2] native
remove([], 'a') => [] native
literal('c') => ['a': 1, 'c': 2, 'b': 3] native
literal('a') => ['a': 2, 'b': 3] native
literal('1') => ['a': 1, 1: 2, 'b': 3] native
