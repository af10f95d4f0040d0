<?php
// Runs generated programs one after another, and gives them their helpers: php runtime.php program.php...
// Object ids, memory figures and the collector's timing may differ under tusk, so nothing here shows them.

declare(strict_types=1);

define('LIVE', 3);

final class Events
{
    /** Error handlers and destructors change this, and programs read it. */
    public static int $count = 0;
    public static int $throwEvery = 0;
    public static bool $traces = false;
    public static bool $muted = false;
    public static int $lines = 0;
    public static int $digest = 0;
    /** The next event calls this, behind the back of the code that caused it. */
    public static ?Closure $hook = null;
    /** @var list<string> */
    public static array $programs = [];
}

trait Logged
{
    private function log(string $what, mixed ...$arguments): int
    {
        happened($what . show($arguments));
        return Events::$count & 7;
    }

    public function __get(string $name): mixed { return $this->log('get', $name); }
    public function __set(string $name, mixed $value): void { $this->log('set', $name, $value); }
    public function __isset(string $name): bool { return $this->log('isset', $name) > 2; }
    public function __call(string $name, array $arguments): mixed { return $this->log('call', $name, $arguments); }
    public function __invoke(mixed $argument): int { return $this->log('invoke', $argument); }
    public function __toString(): string { return (string) $this->log('string'); }
    public function offsetGet(mixed $key): mixed { return $this->log('offsetGet', $key); }
    public function offsetSet(mixed $key, mixed $value): void { $this->log('offsetSet', $key, $value); }
    public function offsetExists(mixed $key): bool { return $this->log('offsetExists', $key) > 2; }
    public function offsetUnset(mixed $key): void { $this->log('offsetUnset', $key); }
}

function show(mixed $value, int $depth = 3): string
{
    if (is_string($value)) {
        return '"' . addcslashes(substr($value, 0, 40), "\0..\37\177..\377") . '"' . (strlen($value) > 40 ? crc32($value) : '');
    }
    if (!is_array($value) && !is_object($value)) {
        return var_export($value, true);
    }
    $members = is_array($value) ? $value : get_mangled_object_vars($value);
    $parts = [];
    foreach ($depth ? array_slice($members, 0, 24, true) : [] as $key => $member) {
        $parts[] = "$key:" . show($member, $depth - 1);
    }
    return (is_object($value) ? $value::class : count($members)) . '[' . implode(' ', $parts) . ']';
}

/** After many lines only their checksum is kept. */
function line(string $text): void
{
    if (++Events::$lines < 1500) {
        echo $text, "\n";
    } else {
        Events::$digest = crc32(Events::$digest . $text);
    }
}

function out(mixed $value): void
{
    line(show($value));
}

/** What a copy holds, where that takes running it. */
function opened(mixed $copy): mixed
{
    return $copy instanceof Closure ? $copy() : ($copy instanceof Iterator ? $copy->current() : $copy);
}

function frames(array $frames): string
{
    $text = '';
    foreach ($frames as $frame) {
        $call = ($frame['class'] ?? '') . ($frame['type'] ?? '') . $frame['function'];
        $text .= " < $call:" . ($frame['line'] ?? '') . show($frame['args'] ?? [], 2) . show($frame['object'] ?? null, 1);
    }
    return $text;
}

function trace(): int
{
    line('trace' . frames(debug_backtrace()));
    return 1;
}

function caught(Throwable $error): void
{
    for (; $error; $error = $error->getPrevious()) {
        line($error::class . " {$error->getMessage()} at {$error->getLine()}" . frames($error->getTrace()));
    }
}

function happened(string $event): void
{
    Events::$count++;
    line($event . (Events::$traces && Events::$count % 4 === 0 ? frames(array_slice(debug_backtrace(), 2)) : ''));
    [$hook, Events::$hook] = [Events::$hook, null];
    $hook && $hook();
    if (Events::$throwEvery && Events::$count % Events::$throwEvery === 0) {
        throw new RuntimeException('from a handler');
    }
}

function destroyed(mixed $mark): void
{
    if (!Events::$muted) {
        happened('destroyed ' . show($mark, 0));
    }
}

/** The order in which the collector calls destructors is not promised. */
function collect(): void
{
    Events::$muted = true;
    gc_collect_cycles();
    Events::$muted = false;
}

/** A copy that has a reference count, which literals do not. */
function fresh(string|array $value): string|array
{
    return is_string($value) ? strrev(strrev($value)) : unserialize(serialize($value));
}

function referenced(array|object $value): array|object
{
    static $kept = [];
    foreach ($value as &$member) {
        $kept[] = &$member;
    }
    return $value;
}

function with(object $object, string $property, mixed $value): object
{
    $object->$property = $value;
    return $object;
}

function without(object $object, string $property): object
{
    unset($object->$property);
    return $object;
}

function lazy(object $object, bool $proxy): object
{
    $class = new ReflectionClass($object);
    return $proxy ? $class->newLazyProxy(fn () => $object) : $class->newLazyGhost(fn ($ghost) => $ghost->__construct(4, 'lazy'));
}

/** One value for each round. */
function series(mixed $usual, array $exceptions): array
{
    return array_replace(array_fill(0, 32, $usual), $exceptions);
}

function pause(mixed $value): void
{
    if (Fiber::getCurrent()) {
        Fiber::suspend($value);
    }
}

function in_fiber(Closure $work): mixed
{
    $fiber = new Fiber($work);
    for ($value = $fiber->start(); !$fiber->isTerminated(); $value = $fiber->resume()) {
        Events::$digest = crc32(Events::$digest . show($value));
    }
    return $fiber->getReturn();
}

function begin_program(string $path): void
{
    Events::$count = Events::$throwEvery = Events::$lines = Events::$digest = 0;
    Events::$traces = Events::$muted = false;
    $GLOBALS['total'] = 0;
    set_time_limit((int) getenv('TIME_LIMIT'));
    echo "\n#begin $path\n";
}

function end_program(): void
{
    out([$GLOBALS['total'] ?? null, Events::$count, Events::$lines]);
    echo Events::$digest, "\n";
    Events::$throwEvery = 0;
    Events::$muted = true;
    Events::$hook = null;
    // Freeing a suspended generator runs its finally blocks, which may throw or set a global again.
    ob_start();
    do {
        $names = array_filter(array_keys($GLOBALS), fn (string $name): bool => $name[0] !== '_');
        try {
            foreach ($names as $name) {
                unset($GLOBALS[$name]);
            }
            gc_collect_cycles();
        } catch (Throwable) {
        }
    } while ($names);
    ob_end_clean();
    echo "#end\n";
}

gc_disable();
set_error_handler(function (int $level, string $message, string $file, int $line): void {
    if (error_reporting() & $level) {
        happened("error $level $message at $line");
    }
});
Events::$programs = array_slice($argv, 1);
unset($argv, $argc);
while (Events::$programs) {
    begin_program(Events::$programs[0]);
    try {
        include array_shift(Events::$programs);
    } catch (CompileError $error) {
        exit("invalid program: {$error->getMessage()} at {$error->getLine()}\n");
    } catch (Throwable $error) {
        caught($error);
    }
    end_program();
}
Events::$muted = true;
echo "\n#status ", json_encode(extension_loaded('tusk') ? tusk_status()['jit'] : null), "\n";
