--TEST--
An operand changes its type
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
function sum($a, $b) { $twice = $a + $a; return $twice + $b; }
function total(array $numbers) { $total = 0; foreach ($numbers as $number) $total += $number; return $total; }
guard('sum', [1, 2], [1.5, 2], [1, 2.5], ['3', 4], [1, null], [1, []]);
guard('total', [[1, 2, 3]], [[1, 2.5, 3]], [[1, 2, '3']]);
?>
--EXPECT--
sum(1, 2) => 4 native
sum(1.5, 2) => 5.0 native, exited
sum(1, 2.5) => 4.5 native, exited
sum('3', 4) => 10 native, exited
sum(1, NULL) => 2 native, exited
sum(1, []) => TypeError at 3 native, exited
total([1, 2, 3]) => 6 native
total([1, 2.5, 3]) => 6.5 native, exited
total([1, 2, '3']) => 6 native, exited
