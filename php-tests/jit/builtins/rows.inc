<?php
// The rows of the table of builtins, from the snapshot that `scripts/test rust` keeps current, and arguments to try them on.

require __DIR__ . '/../harness.inc';

set_error_handler(fn (int $level, string $message) => throw new ErrorException($message));

/** The engine's bit for each type. */
const TYPE_BITS = ['null' => 2, 'false' => 4, 'true' => 8, 'int' => 16, 'float' => 32, 'string' => 64, 'array' => 128, 'object' => 256];

/** Each builtin that makes the claim, with its details. PHP may have been built without some extensions. */
function rows(string $claim): Generator
{
    preg_match_all('/^(\w+) (\S+=\S+)$/m', file_get_contents(__DIR__ . '/rows.snap'), $rows, PREG_SET_ORDER);
    count($rows) > 100 or throw new Exception('the rows are missing');
    foreach ($rows as [, $name, $query]) {
        parse_str($query, $claims);
        if (isset($claims[$claim]) && (function_exists($name) || !preg_match('/^(mb|ctype)_/', $name))) {
            yield $name => $claims[$claim];
        }
    }
}

function type_bit(mixed $value): int
{
    return TYPE_BITS[is_object($value) ? 'object' : (is_bool($value) ? var_export($value, true) : get_debug_type($value))];
}

function declared_mask(?ReflectionType $type): int
{
    $bits = ['bool' => 12, 'mixed' => array_sum(TYPE_BITS), 'callable' => TYPE_BITS['object']] + TYPE_BITS;
    $names = explode('|', str_replace('?', 'null|', (string) ($type ?? 'mixed')));
    return array_reduce($names, fn (int $mask, string $name) => $mask | ($bits[$name] ?? 0), 0);
}

/** Values of those types, with an unremarkable one first. */
function samples(int $mask): array
{
    static $values;
    $values ??= [2, 0, -1, 99, 1.5, -0.0, NAN, 'a', '', ' Ab,c a..z ', fresh('12'), "\xff\0", [3, 1, 2], [], ['k' => 'a', 5 => [2]],
        true, false, null, fn ($value) => $value, new stdClass];
    return array_values(array_filter($values, fn ($value) => type_bit($value) & $mask));
}

/** Each way to take one value from each of the lists. */
function combinations(array $lists): array
{
    $extend = fn (array $cases, array $values) => array_merge(
        ...array_map(fn ($case) => array_map(fn ($value) => [...$case, $value], $values), $cases)
    );
    return array_reduce($lists, $extend, [[]]);
}

/** Lists of arguments of the declared types: the needed ones, and one more if that may be given. */
function declared_cases(string $name): array
{
    $function = new ReflectionFunction($name);
    $parameters = array_filter($function->getParameters(), fn ($it) => !$it->isOptional() || !$it->isPassedByReference());
    $lists = array_map(fn ($parameter) => samples(declared_mask($parameter->getType())), $parameters);
    $counts = array_unique([min($function->getNumberOfRequiredParameters() + 1, count($lists)), $function->getNumberOfRequiredParameters()]);
    return array_merge(...array_map(fn (int $count) => combinations(array_slice($lists, 0, $count)), $counts));
}

/** A new function that calls the builtin with its own arguments, but for those at the positions that have a literal. */
function caller(string $name, int $count, array $literals = [], string $prefix = 'calls'): string
{
    static $serial = 0;
    $parameters = array_map(fn (int $index) => "\$p$index", array_keys(array_fill(0, $count, null)));
    $arguments = array_replace($parameters, array_map(fn ($value) => var_export($value, true), $literals));
    $caller = "{$prefix}_{$name}_" . $serial++;
    // Only a namespace keeps these from becoming opcodes.
    $namespace = in_array($name, ['gettype', 'func_get_args', 'sprintf']) ? 'Rows' : '';
    [$parameters, $arguments] = [implode(', ', $parameters), implode(', ', $arguments)];
    eval("namespace $namespace { function $caller($parameters) { return $name($arguments); } }");
    return ltrim("$namespace\\$caller", '\\');
}

function outcome(string $function, array $arguments): string
{
    try {
        $result = $function(...$arguments);
        // Beyond its sign, what memcmp() gives to strcmp() depends on where in their pages the strings lie.
        return show(preg_match('/_strn?cmp_/', $function) ? $result <=> 0 : $result);
    } catch (Throwable $error) {
        return 'throws ' . $error->getMessage();
    }
}

/** Gets the caller compiled, and gives the instructions of its IR by which the builtin could be reached. */
function calls_in(string $caller, array $arguments): array
{
    dumped();
    for ($call = 0; $call < 40; $call++) {
        outcome($caller, $arguments);
    }
    preg_match_all('/\b(?:Call(?:Builtin|Quietly|Php)|Handler|Step)\b/', section(dumped(), 'ir', $caller), $calls);
    return array_values(array_unique($calls[0]));
}

/** Against a caller that is neither folded nor compiled: PHP's own compiler has other code for some direct calls. */
function compare_with_engine(string $caller, string $name, array $cases): void
{
    $plain = caller($name, count(reset($cases)), prefix: 'plain');
    foreach ($cases as $arguments) {
        if (outcome($caller, $arguments) !== outcome($plain, $arguments)) {
            echo $name, show($arguments), " differs from the engine's\n";
        }
    }
}
