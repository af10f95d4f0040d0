--TEST--
Each builtin that has IR of its own needs no call for some arguments, and agrees with the engine for all
--INI--
tusk.jit=tracing
tusk.jit_hot_func=5
tusk.verify=1
tusk.dump=ir
tusk.dump_filter=*calls_*
tusk.jit_exclude=harness.inc,rows.inc,lowered.php,*plain_*
zend.assertions=1
--FILE--
<?php
require __DIR__ . '/rows.inc';
/** A caller that has no call left. Some builtins need their later arguments, or their first, to be literals. */
function lowered_caller(string $name, array $cases): ?array
{
    foreach (array_filter($cases, fn ($arguments) => !preg_match('/^throws(?!.* dynamically$)/', outcome($name, $arguments))) as $arguments) {
        $literals = array_filter(array_slice($arguments, 1, preserve_keys: true), fn ($value) => !is_object($value));
        foreach ([[], $literals, array_filter(array_slice($arguments, 0, 1), is_string(...))] as $literals) {
            $caller = caller($name, count($arguments), $literals);
            if (calls_in($caller, $arguments) === []) {
                $alike = array_filter($cases, fn ($case) => count($case) === count($arguments));
                return [$caller, array_map(fn ($case) => array_replace($case, $literals), $alike)];
            }
        }
    }
    return null;
}
$count = 0;
foreach (rows('lowered') as $name => $_) {
    [$caller, $cases] = lowered_caller($name, declared_cases($name)) ?? throw new Exception("$name is always called");
    compare_with_engine($caller, $name, $cases);
    $count++;
}
var_dump($count > 30);
?>
--EXPECT--
bool(true)
