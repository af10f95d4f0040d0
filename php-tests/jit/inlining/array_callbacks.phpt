--TEST--
array_map(), array_filter() and array_reduce() inline a closure, and leave all of a call to the engine where that fails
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
dumped();
function scaled($list, $rate) { return array_map(fn ($n) => $n * $rate, $list); }
function large($list) { return array_filter($list, fn ($n) => $n > 1); }
function joined($list, $start) { return array_reduce($list, fn ($text, $n) => $text . $n, $start); }
function traced($list) { return array_map(fn ($n) => $n ?: frames(debug_backtrace()), $list); }
function counted($list) { $calls = 0; return [array_map(function ($n) use (&$calls) { $calls++; return $n + 1; }, $list), $calls]; }
function called($function, $arguments) { dumped(); for ($call = 0; $call < 400; $call++) attempt($function, $arguments); return preg_match('/CallBuiltin|CallPhp/', section(dumped(), 'ir', $function)); }
$holes = [1, 2, 3];
unset($holes[1]);
$bound = 5;
echo 'calls left: ', called('scaled', [[1, 2, 3], 2]), called('large', [[1, 2, 3]]), called('joined', [[1, 2], 'n']), called('traced', [[1, 2]]), "\n";
guard('scaled', [[1, 2, 3], 2], [[], 2], [$holes, 2], [['a' => 1, 7 => 2], 2], [[1, PHP_INT_MAX], 2], [[1, &$bound], 2], [[1, []], 2], [[1, '2x'], 2]);
guard('large', [[1, 2, 3]], [[]], [[0]], [['a' => 5, 'b' => 0, 3 => 4]], [[2, 'z']]);
guard('joined', [[1, 2], 'n'], [[], fresh('only')], [[1, 2.5], 'n'], [[1], null]);
guard('traced', [[1, 2]], [[1, 0]]);
survives('counted', [[1, 2]], [[1, 2.5, PHP_INT_MAX]]);
?>
--EXPECT--
calls left: 0000
scaled([1, 2, 3], 2) => [2, 4, 6] native
scaled([], 2) => [] native
scaled([0: 1, 2: 3], 2) => [0: 2, 2: 6] native
scaled(['a': 1, 7: 2], 2) => ['a': 2, 7: 4] native
scaled([1, 9223372036854775807], 2) => [2, 1.8446744073709552E+19] native, exited
scaled([1, 5], 2) => [2, 10] native, exited
scaled([1, []], 2) => TypeError at 4 native, exited
scaled([1, '2x'], 2) => [2, 4] {warning at 4} native, exited
large([1, 2, 3]) => [1: 2, 2: 3] native
large([]) => [] native
large([0]) => [] native
large(['a': 5, 'b': 0, 3: 4]) => ['a': 5, 3: 4] native
large([2, 'z']) => [2, 'z'] native, exited
joined([1, 2], 'n') => 'n12' native
joined([], 'only') => 'only' native
joined([1, 2.5], 'n') => 'n12.5' native, exited
joined([1], NULL) => '1' native, exited
traced([1, 2]) => [1, 2] native
traced([1, 0]) => [1, 'closure[0] < array_map[Closure, [1, 0]]:7 < traced[[1, 0]]'] native, exited
counted([1, 2]) => [[2, 3], 2] native
counted([1, 2.5, 9223372036854775807]) => [[2, 3.5, 9.223372036854776E+18], 3] native
