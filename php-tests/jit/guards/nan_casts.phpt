--TEST--
NAN warns from PHP 8.5 on when it is cast to an array, and other floats stay in native code
--SKIPIF--
<?php if (PHP_VERSION_ID < 80500) die('skip needs PHP 8.5'); ?>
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
function wrap($value) { return (array) $value; }
function wrapEither($float) { static $turn = 0; return (array) ($turn++ % 2 && $float === 0.5 ? 'text' : $float); }
guard('wrap', [0.5], [INF], [NAN]);
survives('wrapEither', [0.5], [NAN]);
?>
--EXPECT--
wrap(0.5) => [0.5] native
wrap(INF) => [INF] native
wrap(NAN) => [NAN] {warning at 3} native, exited
wrapEither(0.5) => [0.5] native
wrapEither(NAN) => [NAN] {warning at 4} native
