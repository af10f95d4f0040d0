--TEST--
Each builtin whose declared return type is trusted keeps to it
--FILE--
<?php
require __DIR__ . '/rows.inc';
$count = 0;
foreach (rows('keeps_type') as $name => $_) {
    $function = new ReflectionFunction($name);
    $function->hasReturnType() && !$function->returnsReference() or print "$name declares no type of value\n";
    $returned = 0;
    foreach (declared_cases($name) as $arguments) {
        try {
            $returned |= type_bit($name(...$arguments));
        } catch (Error | ErrorException) {
        }
    }
    $returned && !($returned & ~declared_mask($function->getReturnType())) or print "$name returns $returned\n";
    $count++;
}
var_dump($count > 80);
?>
--EXPECT--
bool(true)
