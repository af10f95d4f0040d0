<?php
// Calls a function and prints what happened: its result, its warnings and notes, and what the JIT did meanwhile.
// The tests exclude this file from the JIT, so every count belongs to the function and its callees.
// Under tusk.dump=counts, a line "left to the engine" follows each result of paths() or warm() that missed a fast path.

require __DIR__ . '/fresh.inc';

// The counts would be written there when the request ends.
register_shutdown_function(fn () => isset(tusk_status()['jit']['handlers']) && is_resource(STDERR) && fclose(STDERR));

/** For function mode. The first call finds the run-time cache empty, and the later ones find it filled. */
function paths(string $function, array ...$cases): void
{
    foreach ($cases as $arguments) {
        $outcomes = [attempt($function, $arguments), attempt($function, $arguments), attempt($function, $arguments)];
        report($function, $arguments, array_unique($outcomes));
        report_slow_paths();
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
    report_slow_paths();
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
    $outcome .= ran_natively($function, $before, $after) ? ' native' : ' interpreted';
    $outcome .= $after['failed'] ? ', declined' : '';
    $exited = $after['side_exits'] > $before['side_exits'];
    $GLOBALS['leftToEngine'] = isset($after['handlers']) ? array_keys(array_diff_assoc($after['handlers'], $before['handlers'])) : [];
    if (isset($after['handlers']) && $exited) {
        $GLOBALS['leftToEngine'][] = 'an exit';
    }
    return $outcome . ($watchExits && $exited ? ', exited' : '');
}

/** The code that users get counts nothing, so of that we only know that it exists. */
function ran_natively(Closure|string $function, array $before, array $after): bool
{
    return match (true) {
        isset($after['native_oplines']) => $after['native_oplines'] > $before['native_oplines'],
        (bool) ini_get('tusk.verify') => $after['native_entries'] > $before['native_entries'],
        default => tusk_explain($function)['jit']['compiled'],
    };
}

function report(string $function, array $arguments, array $outcomes): void
{
    echo $function, '(', substr(show($arguments), 1, -1), ') => ', implode(' THEN ', $outcomes), "\n";
}

/** For the last attempt. */
function report_slow_paths(): void
{
    if ($GLOBALS['leftToEngine']) {
        echo '  left to the engine: ', implode(', ', $GLOBALS['leftToEngine']), "\n";
    }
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

/** What `tusk.dump` has written since the last call. The first call puts a file in stderr's place. */
function dumped(): string
{
    static $file, $read = 0;
    if (!$file) {
        fclose(STDERR);
        $file = tmpfile();
    }
    $text = file_get_contents(stream_get_meta_data($file)['uri'], offset: $read);
    $read += strlen($text);
    return $text;
}

/** The last dump of one kind for a function. */
function section(string $dump, string $kind, string $function): string
{
    preg_match_all('/^--- ' . preg_quote("$kind of $function (") . '.*?(?=^--- |^exit at|\z)/ms', $dump, $sections);
    return array_pop($sections[0]) ?? throw new Exception("there is no $kind of $function");
}

/** Gets the function compiled, and prints what was inlined into it and which of its frames and values are real. */
function remains(string $function, array $arguments): void
{
    dumped();
    warm($function, $arguments);
    $dump = dumped();
    preg_match_all('/^    +line (\d+) RETURN/m', section($dump, 'trace', $function), $returns);
    $costs = '/\b(Push\w+|CallPhp|Handler|Step|Allocate\w+|NewObject)\b/';
    preg_match_all($costs, section($dump, 'ir', $function), $found);
    $list = fn (array $items) => implode(', ', array_unique($items)) ?: 'nothing';
    echo '  inlined from lines: ', $list($returns[1]), '; left: ', $list($found[0]), "\n";
}
