--TEST--
Lines that the engine reads from the next opline stay the same
--EXTENSIONS--
pcntl
posix
--SKIPIF--
<?php if (PHP_VERSION_ID >= 80400) die('skip later versions never show the next opline'); ?>
--FILE--
<?php
function g() {
    yield 1;
    $unused = 2;
    yield 2;
}
function work() {
    $ok = posix_kill(getmypid(), SIGALRM);
    echo $ok ? '' : 'not sent';
}
$g = g(); $g->current();
echo (new ReflectionGenerator($g))->getExecutingLine(), "\n";
pcntl_async_signals(true);
pcntl_signal(SIGALRM, function () { throw new Exception('timeout'); });
try { work(); } catch (Exception $e) { echo $e->getTrace()[0]['line'], "\n"; }
?>
--EXPECT--
4
8
