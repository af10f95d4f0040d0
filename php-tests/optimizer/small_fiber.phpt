--TEST--
A large file is optimized inside a fiber with a small stack
--INI--
tusk.jit=off
--FILE--
<?php
// Later versions keep the last 48K for themselves.
ini_set('fiber.stack_size', PHP_VERSION_ID < 80300 ? '16K' : '64K');
// The engine works out live ranges on the heap for the 10,000 temporaries that it makes of this, but on the stack for
// the 7,000 that the optimizer leaves.
$body = str_repeat('$sum = $sum * $n % 7;', 1000) . 'return "' . str_repeat('$sum', 14000) . '";';
$before = tusk_status()['optimizer']['functions'];
(new Fiber(function () use ($body) { eval("function large(\$n) { \$sum = 1; $body }"); }))->start();
var_dump(strlen(large(3)), tusk_status()['optimizer']['functions'] > $before);
?>
--EXPECT--
int(14000)
bool(true)
