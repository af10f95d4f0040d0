--TEST--
A list turns out to be a hash table, or no array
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
function second($list) { return $list[1]; }
function total($list) { $total = 0; for ($i = 0; $i < 3; $i++) $total += $list[$i]; return $total; }
function write($list) { $list[0] = 9; return $list; }
guard('second', [[1, 2]], [['a' => 0, 1 => 5]], ['text'], [new ArrayObject([1, 7])]);
guard('total', [[1, 2, 3]], [[2 => 1, 1 => 2, 0 => 4]]);
guard('write', [[1, 2]], [null]);
survives('write', [[1, 2]], [['a' => 1]], [range(1, 2)]);
?>
--EXPECT--
second([1, 2]) => 2 native
second(['a': 0, 1: 5]) => 5 native, exited
second('text') => 'e' native, exited
second(ArrayObject) => 7 native, exited
total([1, 2, 3]) => 6 native
total([2: 1, 1: 2, 0: 4]) => 7 native, exited
write([1, 2]) => [9, 2] native
write(NULL) => [9] native, exited
write([1, 2]) => [9, 2] native
write(['a': 1]) => ['a': 1, 0: 9] native
write([1, 2]) => [9, 2] native
