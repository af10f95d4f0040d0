--TEST--
A builtin's result may be a reference
--EXTENSIONS--
filter
--INI--
tusk.jit=tracing
tusk.jit_hot_func=40
tusk.jit_hot_loop=40
tusk.jit_exclude=steady.inc
tusk.optimizer=0
--FILE--
<?php
require __DIR__ . '/steady.inc';
function bump($n) { $n++; return $n; }
function builtin_reference() { $default = 10; $options = ['options' => ['default' => &$default]]; bump(filter_var('x', FILTER_VALIDATE_INT, $options)); note($default); }
steady('builtin_reference');
?>
--EXPECT--
builtin_reference: 10
