--TEST--
A command is no sample of a server's requests, so it keeps its native code
--INI--
tusk.control_share=1
tusk.jit_hot_loop=60
--FILE--
<?php
for ($i = 0; $i < 1000; $i++);
$status = tusk_status();
var_dump($status['jit']['compiled'] > 0, $status['control']['this_request']);
echo implode("\n", $status['notes']), "\n";
?>
--EXPECT--
bool(true)
bool(false)
tusk.control_share is ignored: it compares the requests of a server
