--TEST--
Near memory_limit a file is left as it is, rather than have the optimizer run out
--INI--
tusk.jit=off
memory_limit=4M
--FILE--
<?php
function sum() { $a = 1; return $a + 2; }
$status = tusk_status()['optimizer'];
var_dump(sum(), $status['functions'], $status['skipped']);
?>
--EXPECT--
int(3)
int(0)
int(2)
