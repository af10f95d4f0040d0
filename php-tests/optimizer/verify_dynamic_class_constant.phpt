--TEST--
A class constant fetched by a dynamic name has no cache slot
--SKIPIF--
<?php if (PHP_VERSION_ID < 80300) die('skip needs dynamic class constants'); ?>
--FILE--
<?php
class A { const X = 1; static function get($name) { return static::{$name}; } }
echo A::get('X'), "\n";
?>
--EXPECT--
1
