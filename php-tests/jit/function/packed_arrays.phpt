--TEST--
Reading and writing lists, and what is not a list or not in it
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
function read($list, $index) { return $list[$index]; }
function probe($list, $index) { return [isset($list[$index]), empty($list[$index]), $list[$index] ?? 'none']; }
function write($list, $index) { $copy = $list; $list[$index] = 9; return [$list, $copy]; }
function append($list) { $list[] = 9; $list[] = 10; return $list; }
function update($list, $index) { $list[$index] += 1; $list[$index]++; return $list; }
function nested($grid) { $copy = $grid; $grid[0][1] = 9; return [$grid, $copy]; }
function unpackPair($list) { [$a, $b] = $list; return [$b, $a]; }
function aliased() { $list = [1, 2]; $alias = &$list[0]; $copy = $list; $copy[0] = 5; return [$list[0], $alias]; }
$holes = [1, 2, 3]; unset($holes[1]);
paths('read', [[1, 2], 1], [[1, 2], 2], [[1, 2], -1], [$holes, 1], [[7 => 'x'], 7], [[1, 2], '1'], ['ab', 1], [null, 0], [new ArrayObject([4]), 0]);
paths('probe', [[0, 2], 0], [[null], 0], [$holes, 1], [[1], 5], [5, 0]);
paths('write', [[1, 2], 0], [range(1, 2), 2], [[1], 100], [[1], -1], [$holes, 1], [null, 0], [5, 0]);
paths('append', [[]], [range(1, 8)], [[5 => 1]], [[PHP_INT_MAX => 1]]);
paths('update', [[1], 0], [[PHP_INT_MAX], 0], [[], 0]);
paths('nested', [[[1, 2]]], [[]]);
paths('unpackPair', [[1, 2]], [[1]], [null]);
paths('aliased', []);
?>
--EXPECT--
read([1, 2], 1) => 2 native
read([1, 2], 2) => NULL {warning at 3} native
  left to the engine: an exit
read([1, 2], -1) => NULL {warning at 3} native
  left to the engine: an exit
read([0: 1, 2: 3], 1) => NULL {warning at 3} native
  left to the engine: an exit
read([7: 'x'], 7) => 'x' native
read([1, 2], '1') => 2 native
read('ab', 1) => 'b' native
read(NULL, 0) => NULL {warning at 3} native
  left to the engine: an exit
read(ArrayObject, 0) => 4 native
  left to the engine: an exit
probe([0, 2], 0) => [true, true, 0] native
probe([NULL], 0) => [false, true, 'none'] native
probe([0: 1, 2: 3], 1) => [false, true, 'none'] native
probe([1], 5) => [false, true, 'none'] native
probe(5, 0) => [false, true, 'none'] native
  left to the engine: FETCH_DIM_IS, ISSET_ISEMPTY_DIM_OBJ
write([1, 2], 0) => [[9, 2], [1, 2]] native
write([1, 2], 2) => [[1, 2, 9], [1, 2]] native
write([1], 100) => [[0: 1, 100: 9], [1]] native
write([1], -1) => [[0: 1, -1: 9], [1]] native
write([0: 1, 2: 3], 1) => [[0: 1, 2: 3, 1: 9], [0: 1, 2: 3]] native
write(NULL, 0) => [[9], NULL] native
  left to the engine: ASSIGN_DIM
write(5, 0) => Error at 5 native
  left to the engine: ASSIGN_DIM
append([]) => [9, 10] native
append([1, 2, 3, 4, 5, 6, 7, 8]) => [1, 2, 3, 4, 5, 6, 7, 8, 9, 10] native
append([5: 1]) => [5: 1, 6: 9, 7: 10] native
append([9223372036854775807: 1]) => Error at 6 native
  left to the engine: an exit
update([1], 0) => [3] native
update([9223372036854775807], 0) => [9.223372036854776E+18] native
  left to the engine: an exit
update([], 0) => [2] {warning at 7} native
  left to the engine: an exit
nested([[1, 2]]) => [[[1, 9]], [[1, 2]]] native
nested([]) => [[[1: 9]], []] native
  left to the engine: ASSIGN_DIM
unpackPair([1, 2]) => [2, 1] native
unpackPair([1]) => [NULL, 1] {warning at 9} native
  left to the engine: an exit
unpackPair(NULL) => [NULL, NULL] native
  left to the engine: an exit
aliased() => [5, 5] native
  left to the engine: ASSIGN_DIM, an exit
