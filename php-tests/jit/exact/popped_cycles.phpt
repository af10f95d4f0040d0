--TEST--
Cycles that array_pop() lets go of are collected
--SKIPIF--
<?php if (PHP_VERSION_ID >= 80400) die('skip the engine itself leaves them until shutdown'); ?>
--INI--
tusk.jit=tracing
tusk.jit_hot_func=40
tusk.jit_hot_loop=40
tusk.jit_exclude=steady.inc
--FILE--
<?php
require __DIR__ . '/steady.inc';
class Ring { public $self; public $one = 1; static $dead = 0; function __destruct() { self::$dead++; } }
function rings() { for ($i = 0; $i < 3; $i++) { $ring = new Ring; $ring->self = $ring; $stack[] = $ring; } return $stack; }
function drain($use) { Ring::$dead = 0; $stack = rings(); gc_collect_cycles(); $use($stack); gc_collect_cycles(); note(Ring::$dead); }
function read(&$stack) { for ($sum = 0; $stack;) $sum += array_pop($stack)->one; }
function test(&$stack) { while (array_pop($stack) !== null); }
function drop(&$stack) { while ($stack) array_pop($stack); }
foreach (['read', 'test', 'drop'] as $use) steady('drain', $use);
?>
--EXPECT--
drain: 3
drain: 3
drain: 3
