--TEST--
An object of a class in disable_classes, which has no module, can be recorded
--SKIPIF--
<?php if (PHP_VERSION_ID >= 80500) die('skip disable_classes is gone'); ?>
--INI--
tusk.jit=tracing
tusk.jit_hot_func=40
tusk.jit_hot_loop=40
tusk.jit_exclude=steady.inc
disable_classes=SplTempFileObject
--FILE--
<?php
require __DIR__ . '/steady.inc';
function label(object $thing) { note($thing->label ?? 'none'); }
steady('label', @new SplTempFileObject());
?>
--EXPECT--
label: none
