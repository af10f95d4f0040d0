--TEST--
A large file is optimized inside a fiber with the smallest stack
--INI--
tusk.jit=off
--FILE--
<?php
// Later versions keep the last 48K for themselves.
ini_set('fiber.stack_size', PHP_VERSION_ID < 80300 ? '16K' : '64K');
$body = '';
for ($i = 0; $i < 300; $i++) $body .= "if (\$n > $i) { \$sum += strlen(strtoupper('a')) + \$n % 7; }\n";
$before = tusk_status()['optimizer']['functions'];
(new Fiber(function () use ($body) { eval("function large(int \$n) { \$sum = 0; $body return \$sum; }"); }))->start();
var_dump(large(10), tusk_status()['optimizer']['functions'] > $before);
?>
--EXPECT--
int(40)
bool(true)
