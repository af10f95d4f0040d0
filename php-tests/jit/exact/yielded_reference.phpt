--TEST--
A yield reads a reference after the last value's destructor has run
--INI--
tusk.jit=tracing
tusk.jit_hot_func=40
tusk.jit_hot_loop=40
tusk.jit_exclude=steady.inc
--FILE--
<?php
require __DIR__ . '/steady.inc';
function items(&$state) { yield new Noisy('item', function () use (&$state) { $state = 'changed'; }); yield $state; }
function last() { $state = 'first'; for ($items = items($state), $items->key(), $items->next(); $items->valid(); $items->next()) note($items->current()); }
steady('last');
?>
--EXPECT--
last: ~item, ~item done, changed
