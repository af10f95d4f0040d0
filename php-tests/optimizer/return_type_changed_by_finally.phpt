--TEST--
A finally can change a returned reference after its type was checked
--SKIPIF--
<?php if (PHP_VERSION_ID >= 80300) die('skip later versions may unwrap the reference when they check it'); ?>
--FILE--
<?php
function &slot() { static $value = 1; return $value; }
function checked(): int { try { return slot(); } finally { $slot = &slot(); $slot = 'text'; } }
function caller() { $result = checked(); return [is_int($result), $result]; }
echo json_encode(caller()), "\n";
?>
--EXPECT--
[false,"text"]
