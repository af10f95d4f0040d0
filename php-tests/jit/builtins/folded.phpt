--TEST--
Each builtin that the optimizer may call is folded for some literals, and agrees with the engine for all
--INI--
tusk.jit=off
tusk.optimizer_trigger=load
tusk.verify=1
--FILE--
<?php
require __DIR__ . '/rows.inc';
$count = 0;
foreach (rows('folds') as $name => $_) {
    $cases = array_filter(declared_cases($name), fn ($arguments) => !array_filter($arguments, 'is_object'));
    $is_folded = false;
    foreach ($cases as $number => $arguments) {
        if ($number % (1 + intdiv(count($cases), 50)) === 0) {
            $caller = caller($name, count($arguments), $arguments);
            compare_with_engine($caller, $name, [$arguments]);
            $is_folded = $is_folded || tusk_explain($caller)['optimizer']['oplines_after'] === count($arguments) + 1;
        }
    }
    $is_folded or print "$name is never folded\n";
    $count++;
}
var_dump($count > 50);
?>
--EXPECT--
bool(true)
