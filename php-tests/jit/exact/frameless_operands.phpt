--TEST--
A backtrace taken while a frameless call frees an operand shows that call
--SKIPIF--
<?php if (PHP_VERSION_ID < 80400) die('skip needs frameless calls'); ?>
--INI--
tusk.jit=tracing
tusk.jit_hot_func=40
tusk.jit_hot_loop=40
tusk.jit_exclude=steady.inc
--FILE--
<?php
require __DIR__ . '/steady.inc';
class Registry { public $held = [1, 2, 3]; function has() { return in_array(new Witness, $this->held, true); } }
function needle() { count(array_merge([1], [2], [3], [4], [5])); (new Registry)->has(); }
function witnesses() { return [new Witness]; }
function haystack($n = 1) { in_array($n + 1, witnesses(), true); }
function numeric() { is_numeric(new Witness); }
foreach (['needle', 'haystack', 'numeric'] as $function) steady($function);
?>
--EXPECT--
needle: ~ in in_array[{},[1,2,3],true]:3 < has[]:4
haystack: ~ in 
numeric: ~ in is_numeric[{}]:7
