--TEST--
A recorded callee may die with its object
--SKIPIF--
<?php if (!extension_loaded('pdo_sqlite') && !is_file(ini_get('extension_dir') . '/pdo_sqlite.so')) die('skip needs pdo_sqlite'); ?>
--INI--
tusk.jit=tracing
tusk.jit_hot_func=40
tusk.jit_hot_loop=40
tusk.jit_exclude=steady.inc
error_reporting=E_ALL & ~E_DEPRECATED
--FILE--
<?php
require __DIR__ . '/steady.inc';
extension_loaded('pdo_sqlite') || dl('pdo') && dl('pdo_sqlite');
function prepare($pdo, $n) { $pdo->sqliteCreateFunction('f', 'strlen'); $a = $n * 2 + 1; return ($a * $a - $n) % 7 + $a; }
function litter() { for ($length = 104; $length < 192; $length += 3) $lines[] = str_repeat('A', $length); return $lines; }
function work($n) { $GLOBALS['litter'] = null; note(prepare(new PDO('sqlite::memory:'), $n)); $GLOBALS['litter'] = litter(); }
steady('work', 3);
?>
--EXPECT--
work: 11
