--TEST--
A preloaded class that was never declared does not stand for the one that was
--EXTENSIONS--
opcache
--INI--
opcache.enable=1
opcache.enable_cli=1
opcache.preload_user=root
opcache.preload={PWD}/preload_polyfill_class.inc
--FILE--
<?php
echo kind(), "\n";
?>
--EXPECTF--
%Areal
