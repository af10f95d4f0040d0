--TEST--
opcache.optimization_level=0 turns tusk's optimizer off
--EXTENSIONS--
opcache
--INI--
opcache.enable=1
opcache.enable_cli=1
opcache.file_update_protection=0
opcache.optimization_level=0
--FILE--
<?php
$status = tusk_status();
var_dump($status['optimizer']['enabled'], $status['optimizer']['functions'], opcache_is_script_cached(__FILE__));
echo implode("\n", $status['notes']), "\n";
?>
--EXPECT--
bool(false)
int(0)
bool(true)
the optimizer is off: opcache.optimization_level is 0
