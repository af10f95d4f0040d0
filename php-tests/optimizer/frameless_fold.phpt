--TEST--
A folded frameless call gives what the frameless handler gives
--SKIPIF--
<?php if (PHP_VERSION_ID < 80400) die('skip needs frameless calls'); ?>
--FILE--
<?php
function f() { $a = 1; $b = 1.0; return min($a, $b); }
var_dump(f(), min(0.0, -0.0));
try { var_dump(implode([1, 2], null)); } catch (TypeError $e) { echo $e->getMessage(), "\n"; }
?>
--EXPECT--
float(1)
float(-0)
implode(): Argument #1 ($separator) must be of type string, array given
