--TEST--
A string or array that is never read still grows until the memory limit
--FILE--
<?php
function text() { $s = ''; while (true) $s .= 'xxxxxxxxxxxxxxxx'; }
function doubled() { $s = 'x'; for ($i = 0; ; $i++) if ($i & 1) $s = $s . $s; }
function elements() { $a = []; for ($i = 0; ; $i++) $a[$i & PHP_INT_MAX] = 1; }
if (isset($argv[1])) $argv[1]();
preg_match('~/\S*tusk\.so$~m', file_get_contents('/proc/self/maps'), $library);
$settings = ["-dextension=$library[0]", '-dtusk.jit=off', '-dtusk.optimizer_trigger=load',
    '-dmemory_limit=16M', '-dmax_execution_time=20'];
foreach (['text', 'doubled', 'elements'] as $case) {
    $child = proc_open([PHP_BINARY, '-n', ...$settings, __FILE__, $case], [1 => ['pipe', 'w']], $pipes);
    echo $case, ': ', substr(trim(stream_get_contents($pipes[1])), 0, 32), "\n";
    proc_close($child);
}
?>
--EXPECT--
text: Fatal error: Allowed memory size
doubled: Fatal error: Allowed memory size
elements: Fatal error: Allowed memory size
