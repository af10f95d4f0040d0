--TEST--
tusk.enable=0 in php.ini leaves opcache untouched, and a request cannot undo it
--EXTENSIONS--
opcache
--INI--
opcache.enable=1
opcache.enable_cli=1
opcache.file_update_protection=0
opcache.jit=tracing
opcache.jit_buffer_size=32M
tusk.enable=0
--FILE--
<?php
var_dump(opcache_get_status(false)['jit']['on']);
var_dump(opcache_get_configuration()['directives']['opcache.optimization_level'] > 0);
var_dump(ini_set('tusk.enable', '1'));
$status = tusk_status();
var_dump($status['enabled'], $status['optimizer']['functions'], $status['jit']['mode']);
echo implode("\n", $status['notes']), "\n";
?>
--EXPECTF--
bool(true)
bool(true)

Warning: ini_set(): tusk.enable was off when PHP started, so a request cannot turn it on in %s
bool(false)
bool(false)
int(0)
string(3) "off"
tusk is off: tusk.enable was off when PHP started
