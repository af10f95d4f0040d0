--TEST--
Each constant keeps its own attributes
--SKIPIF--
<?php if (PHP_VERSION_ID < 80500) die('skip needs attributes on constants'); ?>
--FILE--
<?php
#[A0] const C0 = 0;
#[A1] const C1 = 1;
#[A2] const C2 = 2;
#[A3] const C3 = 3;
#[A4] const C4 = 4;
#[A5] const C5 = 5;
#[A6] const C6 = 6;
#[A7] const C7 = 7;
for ($i = 0; $i < 8; $i++) echo (new ReflectionConstant("C$i"))->getAttributes()[0]->getName(), ' ';
?>
--EXPECT--
A0 A1 A2 A3 A4 A5 A6 A7
