--TEST--
array_any(), array_all(), array_find() and array_find_key() inline a closure, and stop where the engine does
--SKIPIF--
<?php if (PHP_VERSION_ID < 80400) die('skip needs PHP 8.4'); ?>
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
function any($list, $least) { return array_any($list, fn ($n) => $n >= $least); }
function all($list) { return array_all($list, fn ($n) => $n); }
function found($list, $wanted) { return array_find($list, fn ($value, $key) => $key === $wanted); }
function place($list) { return array_find_key($list, fn ($n) => $n * 2 > 4); }
function counting($list) { return array_any($list, fn () => func_num_args() === 2); }
function traced($list) { return array_find($list, fn ($n) => $n ? false : note(frames(debug_backtrace()))); }
eval('namespace Other; function gathering($list) { return \array_any($list, fn ($n) => \count(FUNC_GET_ARGS()) === 2); }');
function called($function, $arguments) { dumped(); for ($call = 0; $call < 400; $call++) attempt($function, $arguments); return preg_match('/CallBuiltin|CallPhp/', section(dumped(), 'ir', $function)); }
$holes = [1, 2, 3];
unset($holes[1]);
$bound = 5;
echo 'calls left: ', called('any', [[1, 5], 3]), called('all', [[1, 2]]), called('found', [['a' => fresh('x'), 'b' => fresh('y')], 'b']), called('place', [[1, 3]]), "\n";
survives('any', [[1, 5], 3], [[], 3], [[1, 2], 3], [[5, []], 3], [$holes, 3], [[1, &$bound], 3]);
survives('all', [[1, 2]], [[]], [[1, 0]], [['a', '0']]);
survives('found', [['a' => fresh('x'), 'b' => fresh('y')], 'b'], [[], 0], [['a' => 1], 'z'], [[[7], [8]], 1], [['a' => 1, 9 => 2], 9], [['a' => &$bound], 'a']);
survives('place', [[1, 3]], [[1]], [$holes], [[fresh('key') => 3]], [['a' => 1, 9 => 3]], [[1, '3x']], [[1, [], 3]]);
survives('counting', [[1]]);
survives('Other\gathering', [[1]]);
survives('traced', [[1, 2]], [['a' => 1, 'b' => 0]]);
?>
--EXPECT--
calls left: 0000
any([1, 5], 3) => true native
any([], 3) => false native
any([1, 2], 3) => false native
any([5, []], 3) => true native
any([0: 1, 2: 3], 3) => true native
any([1, 5], 3) => true native
all([1, 2]) => true native
all([]) => true native
all([1, 0]) => false native
all(['a', '0']) => false native
found(['a': 'x', 'b': 'y'], 'b') => 'y' native
found([], 0) => NULL native
found(['a': 1], 'z') => NULL native
found([[7], [8]], 1) => [8] native
found(['a': 1, 9: 2], 9) => 2 native
found(['a': 5], 'a') => 5 native
place([1, 3]) => 1 native
place([1]) => NULL native
place([0: 1, 2: 3]) => 2 native
place(['key': 3]) => 'key' native
place(['a': 1, 9: 3]) => 9 native
place([1, '3x']) => 1 {warning at 7} native
place([1, [], 3]) => TypeError at 7 native
counting([1]) => true native
Other\gathering([1]) => true native
traced([1, 2]) => NULL native
traced(['a': 1, 'b': 0]) => NULL {closure[0, 'b'] < array_find[['a': 1, 'b': 0], Closure]:9 < traced[['a': 1, 'b': 0]]} native
