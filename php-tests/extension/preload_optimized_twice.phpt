--TEST--
A function that a closure declared while preloading keeps its stores
--EXTENSIONS--
opcache
--INI--
opcache.enable=1
opcache.enable_cli=1
opcache.preload_user=root
opcache.preload={PWD}/preload_optimized_twice.inc
--FILE--
<?php
echo step(), ' ', json_encode(args(1)), "\n";
?>
--EXPECT--
1 [5]
