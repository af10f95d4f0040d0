--TEST--
Preloaded code is optimized and compiled, with the copies that traits and interfaces make of it
--EXTENSIONS--
opcache
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
opcache.enable=1
opcache.enable_cli=1
opcache.file_update_protection=0
opcache.preload={PWD}/preloaded.inc
opcache.preload_user=root
tusk.jit_exclude={main}
--FILE--
<?php
$child = new Child;
for ($i = 0; $i < 200; $i++) $results = [$child->upTo(10), $child->alias(5), $child->twice(3), inner()];
echo implode(' ', $results), "\n";
$status = tusk_status();
var_dump($status['optimizer']['oplines_after'] < $status['optimizer']['oplines_before'], $status['jit']['native_entries'] > 0);
?>
--EXPECT--
45 10 6 inner
bool(true)
bool(true)
