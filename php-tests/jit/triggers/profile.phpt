--TEST--
The profile trigger compiles what the first request called most
--EXTENSIONS--
opcache
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
--FILE--
<?php
$settings = [
    'opcache.enable=1', 'opcache.enable_cli=1', 'opcache.file_update_protection=0', 'tusk.verify=1',
    'tusk.jit=function', 'tusk.jit_trigger=profile', 'tusk.jit_prof_threshold=0.1',
];
$php = escapeshellarg(PHP_BINARY) . ' --repeat 2 ' . getenv('TEST_PHP_EXTRA_ARGS');
passthru("$php -d " . implode(' -d ', $settings) . ' ' . escapeshellarg(__DIR__ . '/profiled.inc'));
?>
--EXPECT--
Executing for the first time...
often 1000 interpreted
rarely -2 interpreted
Finished execution, repeating...
often 1000 native
rarely -2 interpreted
