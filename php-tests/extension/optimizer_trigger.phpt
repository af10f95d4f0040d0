--TEST--
By default a file that is not cached is not optimized, and its hot functions and top-level loops are compiled all the same
--INI--
opcache.enable=0
tusk.optimizer_trigger=" Auto "
--FILE--
<?php
function once() { return 1 + 1; }
function often(int $n) { return $n % 7; }
once();
eval('once();');
$status = tusk_status();
var_dump($status['optimizer']['enabled'], $status['optimizer']['functions'], $status['jit']['compiled']);
for ($sum = $i = 0; $i < 300000; $i++) $sum += often($i);
$status = tusk_status();
var_dump($sum, $status['optimizer']['functions'], $status['jit']['compiled'] > 0, tusk_explain('often')['jit']['inlined']);
?>
--EXPECT--
bool(true)
int(0)
int(0)
int(899997)
int(0)
bool(true)
bool(true)
