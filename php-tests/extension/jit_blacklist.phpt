--TEST--
opcache_jit_blacklist() leaves a closure to the interpreter
--SKIPIF--
<?php if (PHP_VERSION_ID < 80400) die('skip needs PHP 8.4'); ?>
--EXTENSIONS--
opcache
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
opcache.enable=1
opcache.enable_cli=1
opcache.file_update_protection=0
tusk.jit_exclude="{main},native"
--FILE--
<?php
function excluded() { return 1; }
function included() { return 1; }
function native(callable $function) {
    $before = tusk_status()['jit']['native_entries'];
    for ($i = 0; $i < 200; $i++) $function();
    return tusk_status()['jit']['native_entries'] > $before;
}
opcache_jit_blacklist(excluded(...));
opcache_jit_blacklist(strlen(...));
var_dump(native(excluded(...)), native(included(...)));
try { opcache_jit_blacklist('included'); } catch (TypeError $error) { echo $error->getMessage(), "\n"; }
?>
--EXPECT--
bool(false)
bool(true)
opcache_jit_blacklist(): Argument #1 ($closure) must be of type Closure, string given
