<?php
// Calls a function and prints what happened: its result, its warnings and notes, and what the JIT did meanwhile.
// The tests exclude this file from the JIT, so every count belongs to the function.

/** For function mode. The first call finds the run-time cache empty, and the later ones find it filled. */
function paths(string $function, array ...$cases): void
{
    foreach ($cases as $arguments) {
        $outcomes = [attempt($function, $arguments), attempt($function, $arguments), attempt($function, $arguments)];
        report($function, $arguments, array_unique($outcomes));
    }
}

/** For tracing mode. Gets the function compiled for `$usual`, then calls it once with each of `$breaking`. */
function guard(string $function, array $usual, array ...$breaking): void
{
    warm($function, $usual);
    foreach ($breaking as $arguments) {
        report($function, $arguments, [attempt($function, $arguments, watchExits: true)]);
    }
}

/** The same, where native code may either leave or carry on. */
function survives(string $function, array $usual, array ...$others): void
{
    warm($function, $usual);
    foreach ($others as $arguments) {
        report($function, $arguments, [attempt($function, $arguments)]);
    }
}

function warm(string $function, array $arguments): void
{
    for ($call = 0; $call < 200; $call++) {
        attempt($function, $arguments);
    }
    report($function, $arguments, [attempt($function, $arguments)]);
}

function attempt(string $function, array $arguments, bool $watchExits = false): string
{
    $GLOBALS['notes'] = [];
    set_error_handler(fn (int $level, string $message, string $file, int $line) => note(
        [E_WARNING => 'warning', E_NOTICE => 'notice', E_DEPRECATED => 'deprecated'][$level] . " at $line"
    ));
    $before = tusk_status()['jit'];
    try {
        $outcome = show($function(...$arguments));
    } catch (Throwable $error) {
        $outcome = $error::class . " at {$error->getLine()}";
        unset($error);
    }
    $after = tusk_status()['jit'];
    restore_error_handler();

    $outcome .= $GLOBALS['notes'] ? ' {' . implode('; ', $GLOBALS['notes']) . '}' : '';
    $outcome .= $after['native_entries'] > $before['native_entries'] ? ' native' : ' interpreted';
    return $outcome . ($watchExits && $after['side_exits'] > $before['side_exits'] ? ', exited' : '');
}

function report(string $function, array $arguments, array $outcomes): void
{
    echo $function, '(', substr(show($arguments), 1, -1), ') => ', implode(' THEN ', $outcomes), "\n";
}

function note(mixed $event): void
{
    $GLOBALS['notes'][] = is_string($event) ? $event : show($event);
}

/** The test's own frames, innermost first. */
function frames(array $trace): string
{
    $calls = [];
    foreach ($trace as $frame) {
        if ($frame['function'] === 'attempt') {
            break;
        }
        $name = str_contains($frame['function'], '{closure') ? 'closure' : $frame['function'];
        $line = ($frame['file'] ?? __FILE__) === __FILE__ ? '' : ":{$frame['line']}";
        $calls[] = ($frame['class'] ?? '') . ($frame['type'] ?? '') . $name . show($frame['args'] ?? []) . $line;
    }
    return implode(' < ', $calls);
}

/** A string with a reference count, which literals do not have. */
function fresh(string $text): string
{
    return strrev(strrev($text));
}

function show(mixed $value): string
{
    if (is_object($value)) {
        return $value instanceof UnitEnum ? $value::class . "::$value->name" : $value::class;
    }
    if (!is_array($value)) {
        return is_string($value) ? "'" . addcslashes($value, "\0..\37\177..\377") . "'" : var_export($value, true);
    }
    $parts = [];
    foreach ($value as $key => $member) {
        $parts[] = (array_is_list($value) ? '' : show($key) . ': ') . show($member);
    }
    return '[' . implode(', ', $parts) . ']';
}
