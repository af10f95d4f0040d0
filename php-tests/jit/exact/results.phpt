--TEST--
A call's result may not be what its function declares
--INI--
tusk.jit=tracing
tusk.jit_hot_func=40
tusk.jit_hot_loop=40
tusk.jit_exclude=steady.inc
tusk.optimizer=0
--FILE--
<?php
require __DIR__ . '/steady.inc';
function items(&$state) { try { yield 1; } finally { $state = str_repeat('x', 2); } }
function first(&$state): int { foreach (items($state) as $_) return $state; return 0; }
function changed_after_check() { $state = 5; $result = first($state); note(is_int($result) === (json_encode($result) === '5')); }
steady('changed_after_check');
?>
--EXPECT--
changed_after_check: true
