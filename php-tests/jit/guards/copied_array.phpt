--TEST--
An array that a handler or a backtrace has copied is separated before the next write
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
function keep(): array { return debug_backtrace()[1]['args']; }
function byArguments($list) { $list[0]++; $copy = func_get_args(); $list[0]++; return [$copy, $list]; }
function byBacktrace($list) { $list[0]++; $copy = keep(); $list[0]++; return [$copy, $list]; }
function byClosure($list) { $list[0]++; $copy = fn () => $list; $list[0]++; return [$copy(), $list]; }
function byCast($list) { $list[0]++; $copy = (array) $list; $list[0]++; return [$copy, $list]; }
function byProperty($list) { $list[0]++; $copy = new stdClass; $copy->list = $list; $list[0]++; return [$copy->list, $list]; }
foreach (['byArguments', 'byBacktrace', 'byClosure', 'byCast', 'byProperty'] as $function) {
    survives($function, [[1]]);
}
?>
--EXPECT--
byArguments([1]) => [[[2]], [3]] native
byBacktrace([1]) => [[[2]], [3]] native
byClosure([1]) => [[2], [3]] native
byCast([1]) => [[2], [3]] native
byProperty([1]) => [[2], [3]] native
