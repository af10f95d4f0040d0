<?php
// For behaviour that must not change when a function turns native. The tests exclude this file from the JIT.

/** Calls the function until it is hot and long after. Prints each different log that a call left, and whether native code ran. */
function steady(string $function, mixed ...$arguments): void
{
    $logs = [];
    $before = tusk_status()['jit']['native_entries'];
    for ($call = 0; $call < 300; $call++) {
        $GLOBALS['log'] = [];
        try {
            $function(...$arguments);
        } catch (Throwable $error) {
            note('caught ' . $error::class . ' from line ' . $error->getLine());
            unset($error);
        }
        $logs[implode(', ', $GLOBALS['log'])] = true;
    }
    // Only tusk.verify counts entries.
    $isNative = ini_get('tusk.verify') ? tusk_status()['jit']['native_entries'] > $before : tusk_explain($function)['jit']['compiled'];
    echo $function, ': ', implode(' THEN ', array_keys($logs)), $isNative ? '' : ' (interpreted)', "\n";
}

function note(mixed $event): void
{
    $GLOBALS['log'][] = is_string($event) ? $event : json_encode($event);
}

/** The frames between a destructor or handler and `steady()`, with their lines and arguments. */
function callers(): string
{
    $frames = [];
    foreach (array_slice(debug_backtrace(), 2) as $frame) {
        if (($frame['file'] ?? '') === __FILE__) {
            break;
        }
        $frames[] = $frame['function'] . json_encode($frame['args']) . ':' . ($frame['line'] ?? '-');
    }
    return implode(' < ', $frames);
}

class Noisy
{
    public function __construct(public $name, private ?Closure $then = null) {}

    public function __destruct()
    {
        note("~$this->name");
        if ($this->then) {
            ($this->then)();
            note("~$this->name done");
        }
    }
}

class Witness
{
    public function __destruct()
    {
        note('~ in ' . callers());
    }
}

class Box
{
    public $item;
}
