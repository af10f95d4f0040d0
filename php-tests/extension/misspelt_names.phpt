--TEST--
A name in php.ini that is not one of tusk's appears in the notes
--INI--
tusk.jit_buffersize=64M
Tusk.JIT=off
--FILE--
<?php
echo implode("\n", tusk_status()['notes']), "\n", tusk_status()['jit']['mode'], "\n";
?>
--EXPECT--
tusk.jit_buffersize is not a setting of tusk, and is ignored
Tusk.JIT is not a setting of tusk, and is ignored
tracing
