--TEST--
A generator and a signal see the line, and the try, of an opline that has gone
--EXTENSIONS--
pcntl
posix
--SKIPIF--
<?php if (PHP_VERSION_ID >= 80400) die('skip later versions never show the next opline'); ?>
--FILE--
<?php
function inner() { yield debug_backtrace()[0]['line']; }
function outer() {
    $unused = 1;
    yield from inner();
    $unused = 2;
    yield 3;
}
$generator = outer();
$reflection = new ReflectionGenerator($generator);
echo $reflection->getExecutingLine(), ' ';
echo $generator->current(), ' ', $reflection->getExecutingLine(), "\n";
function signalled($pid) {
    posix_kill($pid, SIGUSR1);
    $unused = 1;
    echo "not reached\n";
}
function beforeKnownBranch() {
    $yes = true; posix_kill(getmypid(), SIGUSR1); if ($yes) try { echo "not reached\n"; } catch (Exception) { echo "wrong catch\n"; }
}
function betweenTwoTries() {
    posix_kill(getmypid(), SIGUSR1);
    try {
        if (true) try { echo "not reached\n"; } catch (Exception) { echo "inner catch\n"; }
    } catch (Exception) { echo "outer catch\n"; }
}
pcntl_async_signals(true);
pcntl_signal(SIGUSR1, function () { throw new Exception; });
try { signalled(getmypid()); } catch (Exception $e) { echo $e->getTrace()[0]['line'], "\n"; }
try { beforeKnownBranch(); } catch (Exception) { echo "right catch\n"; }
betweenTwoTries();
?>
--EXPECT--
4 5 5
15
right catch
outer catch
