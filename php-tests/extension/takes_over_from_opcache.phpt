--TEST--
opcache keeps caching, while its optimizer and JIT are switched off
--EXTENSIONS--
opcache
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
opcache.enable=1
opcache.enable_cli=1
opcache.file_update_protection=0
opcache.jit=tracing
opcache.jit_buffer_size=32M
--FILE--
<?php
$opcache = opcache_get_status(false);
var_dump(opcache_is_script_cached(__FILE__), $opcache['jit']['enabled'] ?? false);
var_dump(opcache_get_configuration()['directives']['opcache.optimization_level']);
var_dump(ini_set('opcache.jit', 'tracing'), ini_get('opcache.jit'));
var_dump(tusk_status()['optimizer']['functions'], tusk_status()['jit']['mode']);
?>
--EXPECT--
bool(true)
bool(false)
int(0)
bool(false)
string(7) "disable"
int(1)
string(7) "tracing"
