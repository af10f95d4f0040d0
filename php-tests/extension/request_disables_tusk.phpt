--TEST--
tusk.enable=0 in a request leaves private code unoptimized, and still fills the cache under the server's settings
--EXTENSIONS--
opcache
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
opcache.enable=1
opcache.enable_cli=1
opcache.file_update_protection=0
--FILE--
<?php
$before = tusk_status()['optimizer']['functions'];
ini_set('tusk.enable', '0');
eval('function unoptimized() {}');
var_dump(tusk_status()['optimizer']['functions'] - $before);
require __DIR__ . '/closure.inc';
var_dump(tusk_status()['optimizer']['functions'] - $before, opcache_is_script_cached(__DIR__ . '/closure.inc'));
var_dump(tusk_status()['enabled'], tusk_status()['jit']['mode']);
echo implode("\n", tusk_status()['notes']), "\n";
?>
--EXPECT--
int(0)
int(2)
bool(true)
bool(false)
string(3) "off"
tusk is off for this request: tusk.enable is off
opcache's own optimizer and JIT stay off: only tusk.enable=0 in php.ini gives them back
