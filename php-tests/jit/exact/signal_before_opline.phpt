--TEST--
An exception from a signal frees nothing that the interrupted opline has yet to write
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
function pair($a, $b) { return func_num_args(); }
// Before 8.4 the signal is served after the call; from then on, at a loop's jump.
function firstPieceAfterCall($text, $signal) {
    posix_kill(PID, $signal);
    return "$text and $text.";
}
function laterPieceAfterCall($text, $signal) {
    $send = $signal ? 'posix_kill' : fn () => $text;
    return "$text, {$send(PID, $signal)}, $text.";
}
function firstPieceAfterJump($text, $signal) {
    for ($round = 0; $round < 2; $round++) {
        $line = "$text and $text.";
        posix_kill(PID, $signal);
    }
}
function argumentAfterCall($text, $signal) {
    pair($text, $text);
    return pair(1, posix_kill(PID, $signal));
}
// The first call leaves the text in the slots that the second does not get to write.
function alternate($function, $text) {
    $function($text, 0);
    $function($text, SIGUSR1);
    for ($wait = 0; $wait < 2; $wait++);
}
function counted($text) {
    ob_start();
    debug_zval_dump($text);
    return ob_get_clean();
}
extension_loaded('posix') || dl('posix');
define('PID', getmypid());
pcntl_async_signals(true);
// The second signal is blocked until the first one's handler has returned.
pcntl_signal(SIGUSR1, function () { posix_kill(PID, SIGUSR2); });
pcntl_signal(SIGUSR2, function () { throw new Exception; });
$text = 'text ' . PID;
$keepers = array_fill(0, 10_000, $text);
foreach (['firstPieceAfterCall', 'laterPieceAfterCall', 'firstPieceAfterJump', 'argumentAfterCall'] as $function) {
    $before = counted($text);
    steady('alternate', $function, $text);
    echo $function, counted($text) === $before ? ' keeps the count' : ' changes the count', "\n";
}
?>
--EXPECT--
alternate: caught Exception from line 39
firstPieceAfterCall keeps the count
alternate: caught Exception from line 39
laterPieceAfterCall keeps the count
alternate: caught Exception from line 39
firstPieceAfterJump keeps the count
alternate: caught Exception from line 39
argumentAfterCall keeps the count
