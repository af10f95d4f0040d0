--TEST--
A signal that a builtin leaves pending is served where the engine serves it
--SKIPIF--
<?php if (!function_exists('pcntl_signal')) die('skip needs pcntl'); ?>
--INI--
tusk.jit=tracing
tusk.jit_hot_func=40
tusk.jit_hot_loop=40
tusk.jit_exclude=steady.inc
zend.exception_ignore_args=1
--FILE--
<?php
require __DIR__ . '/steady.inc';
function pair($a, $b) { return func_num_args() + count(func_get_args()); }
function step($connection, $signal) {
    pair(1, $connection);
    pair(1, posix_kill(getmypid(), $signal));
}
extension_loaded('posix') || dl('posix');
pcntl_async_signals(true);
pcntl_signal(SIGUSR1, function () { note(str_starts_with(callers(), 'posix_kill') === PHP_VERSION_ID >= 80400); throw new Exception; });
$connection = new Noisy('connection');
steady('step', $connection, 0);
steady('step', $connection, SIGUSR1);
echo $connection->name, "\n";
?>
--EXPECT--
step: 
step: true, caught Exception from line 10
connection
