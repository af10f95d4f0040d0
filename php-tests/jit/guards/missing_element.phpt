--TEST--
An index is out of bounds, or a key is missing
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
function at($list, $index) { return $list[$index]; }
function lookUp($map, $key) { return $map[$key]; }
function letter($text, $index) { return $text[$index]; }
function prefix($list, $count) { $total = 0; for ($i = 0; $i < $count; $i++) $total += $list[$i]; return $total; }
$holes = [1, 2, 3]; unset($holes[1]);
guard('at', [[1, 2], 1], [[1, 2], 2], [[1, 2], -1], [$holes, 1]);
guard('lookUp', [['a' => 1], 'a'], [['a' => 1], 'b'], [['b' => 1], 'a']);
guard('letter', ['abc', 1], ['abc', 3]);
guard('prefix', [[1, 2, 3], 3], [[1, 2, 3], 4]);
?>
--EXPECT--
at([1, 2], 1) => 2 native
at([1, 2], 2) => NULL {warning at 3} native, exited
at([1, 2], -1) => NULL {warning at 3} native, exited
at([0: 1, 2: 3], 1) => NULL {warning at 3} native, exited
lookUp(['a': 1], 'a') => 1 native
lookUp(['a': 1], 'b') => NULL {warning at 4} native, exited
lookUp(['b': 1], 'a') => NULL {warning at 4} native, exited
letter('abc', 1) => 'b' native
letter('abc', 3) => '' {warning at 5} native, exited
prefix([1, 2, 3], 3) => 6 native
prefix([1, 2, 3], 4) => 6 {warning at 6} native, exited
