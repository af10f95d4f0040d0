--TEST--
tusk.stub.php declares exactly the extension's functions
--FILE--
<?php
function signature(ReflectionFunction $function): string {
    return $function->getShortName() . '(' . implode(', ', $function->getParameters()) . '): ' . $function->getReturnType();
}
eval('namespace Stub;' . substr(file_get_contents(__DIR__ . '/../../tusk.stub.php'), strlen('<?php')));
$declared = array_map(fn ($name) => signature(new ReflectionFunction($name)), preg_grep('/^stub/', get_defined_functions()['user']));
$real = array_map('signature', (new ReflectionExtension('tusk'))->getFunctions());
var_dump(array_values($declared) === array_values($real));
echo implode("\n", $real), "\n";
?>
--EXPECT--
bool(true)
tusk_status(): array
tusk_explain(Parameter #0 [ <required> callable|string $function ]): array
tusk_report(): string
tusk_metrics(): string
