--TEST--
A request with its own optimizer settings compiles privately from then on
--EXTENSIONS--
opcache
--INI--
opcache.enable=1
opcache.enable_cli=1
opcache.file_update_protection=0
--FILE--
<?php
$before = tusk_status()['optimizer']['functions'];
ini_set('tusk.optimizer', 'off');
var_dump((require_once __DIR__ . '/closure.inc')(), tusk_status()['optimizer']['functions'] - $before);
echo implode("\n", tusk_status()['notes']), "\n";

ini_restore('tusk.optimizer');
var_dump((require __DIR__ . '/closure.inc')(), tusk_status()['optimizer']['functions'] - $before);
var_dump(opcache_get_status(false)['opcache_statistics']['num_cached_scripts']);
?>
--EXPECT--
int(42)
int(0)
the optimizer is off: tusk.optimizer is off
this request changed the optimizer's settings, so it compiles its files without the cache
int(42)
int(2)
int(1)
