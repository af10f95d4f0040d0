--TEST--
Shared code says why it cannot inline a function that is outside the cache
--SKIPIF--
<?php if (!extension_loaded('Zend OPcache')) die('skip needs opcache'); ?>
--INI--
opcache.enable=1
opcache.enable_cli=1
opcache.file_update_protection=0
tusk.jit_hot_loop=60
--FILE--
<?php
eval('function generated($n) { return $n + 1; }');
function run() { for ($sum = $i = 0; $i < 200; $i++) $sum += generated($i); }
run();
foreach (tusk_explain('run')['calls'] as $call) echo "{$call['callee']}: {$call['reason']}\n";
?>
--EXPECT--
generated: the call reaches many functions, or one that is built in or outside opcache's cache
