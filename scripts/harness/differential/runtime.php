<?php
// Runs generated programs one after another, and gives them their helpers: php runtime.php program.php...
// Object ids, memory figures and the collector's timing may differ under tusk, so nothing here shows them.

declare(strict_types=1);

define('LIVE', 3);
define('PID', getmypid());
// Under opcache and --repeat, this file's hits count the earlier requests.
define('REQUEST', (ini_get('opcache.enable_cli') ? opcache_get_status() : [])['scripts'][__FILE__]['hits'] ?? 0);

final class Events
{
    /** Error handlers and destructors change this, and programs read it. */
    public static int $count = 0;
    public static int $throwEvery = 0;
    /** How many more events log a backtrace. */
    public static int $traces = 0;
    public static int $births = 0;
    public static int $step = 0;
    /** @var list<WeakReference> Each line says which of these are alive. */
    public static array $watched = [];
    /** @var ?list<string> Lines whose order is not promised, to be sorted. */
    public static ?array $unordered = null;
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
    if (Events::$unordered !== null) {
        Events::$unordered[] = $text;
        return;
    }
    foreach (Events::$watched as $weak) {
        $text .= $weak->get() ? '+' : '-';
    }
    if (++Events::$lines < 6000) {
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
        // These have the process id among their arguments.
        if ($call === 'posix_kill' || $call === 'signalled') {
            unset($frame['args']);
        }
        $text .= " < $call:" . ($frame['line'] ?? '') . ' ' . show($frame['args'] ?? [], 2) . show($frame['object'] ?? null, 1);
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
    line($event . (Events::$traces-- > 0 ? frames(array_slice(debug_backtrace(), 2)) : ''));
    [$hook, Events::$hook] = [Events::$hook, null];
    $hook && $hook();
    if (Events::$throwEvery && Events::$count % Events::$throwEvery === 0) {
        throw new RuntimeException('from a handler');
    }
}

function destroyed(mixed $mark): void
{
    $event = 'destroyed ' . show($mark, 0);
    if (Events::$unordered !== null) {
        line($event);
    } elseif ($mark !== 'operand' && is_in_frameless_call()) {
        line("$event in a builtin");
    } else {
        // The hook may overwrite a property that is being assigned. Whether that frees the new value there and then
        // depends on the engine's cache, so the frames of what follows are not shown.
        Events::$traces = Events::$hook ? min(Events::$traces, 1) : Events::$traces;
        happened("$event after step " . Events::$step);
    }
}

/**
 * PHP's backtrace of such a call copies an operand even while it is being freed, and corrupts the heap. So there,
 * only an object that is itself the operand may take a backtrace or throw.
 */
function is_in_frameless_call(): bool
{
    $frameless = ['class_exists', 'dechex', 'dirname', 'implode', 'in_array', 'is_numeric', 'max', 'min', 'preg_match',
        'property_exists', 'str_contains', 'str_replace', 'str_starts_with', 'strpos', 'strstr', 'strtr', 'substr', 'trim'];
    return PHP_VERSION_ID >= 80400
        && (Events::$traces > 0 || Events::$throwEvery || Events::$hook)
        && array_intersect(array_column(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS), 'function'), $frameless);
}

/** Logs what dies in `$action`, but not in which order. */
function in_any_order(Closure $action): void
{
    if (Events::$unordered !== null) {
        $action();
        return;
    }
    Events::$unordered = [];
    try {
        $action();
    } finally {
        [$lines, Events::$unordered] = [Events::$unordered, null];
        sort($lines, SORT_STRING);
        line('collected ' . implode(' ', $lines));
    }
}

/** The collector runs only here, and until it finds nothing more. */
function collect(): void
{
    in_any_order(function (): void {
        do {
            $before = count(Events::$unordered);
        } while (gc_collect_cycles() || count(Events::$unordered) > $before);
    });
}

function watch(object $object): object
{
    Events::$watched = [...array_slice(Events::$watched, -5), WeakReference::create($object)];
    return $object;
}

function signalled(int $signal): void
{
    line("signal $signal after step " . Events::$step . frames(array_slice(debug_backtrace(), 1)));
    if ($signal === SIGUSR2) {
        throw new RuntimeException('from a signal');
    }
}

/** Writes a file beside the program. Later requests find it unchanged, and so in the cache. */
function source(string $code, string $name = 'source'): string
{
    $path = dirname(Events::$programs[0]) . '/' . md5($code) . "/$name.php";
    if (!is_file($path)) {
        mkdir(dirname($path), recursive: true);
        file_put_contents($path, $code);
    }
    return $path;
}

/** @param array<string, string> $files for each class */
function autoload(bool $byDefault, array $files): void
{
    if (!$byDefault) {
        spl_autoload_register(function (string $class) use ($files): void {
            happened("autoload $class");
            isset($files[$class]) && require_once $files[$class];
        });
        return;
    }
    $folders = [];
    foreach ($files as $class => $file) {
        $folders[] = dirname(source(file_get_contents($file), strtolower(strtr($class, '\\', '/'))), 2);
    }
    set_include_path(implode(PATH_SEPARATOR, $folders));
    spl_autoload_register();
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

/** ArrayObject checks no property's type. */
function forced(object $object, string $property, mixed $value): object
{
    @(new ArrayObject($object))->offsetSet($property, $value);
    return $object;
}

/** The same, by a reference that has not been told of the type. */
function altered(object $object, string $property, mixed $value): object
{
    $view = @new ArrayObject($object);
    $slot = &$view[$property];
    $slot = $value;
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
    Events::$traces = Events::$births = Events::$step = 0;
    Events::$watched = [];
    Events::$unordered = null;
    $GLOBALS['total'] = 0;
    set_time_limit((int) getenv('TIME_LIMIT'));
    echo "\n#begin $path\n";
    // One write for each program.
    ob_start();
}

function end_program(): void
{
    out([$GLOBALS['total'] ?? null, Events::$count, Events::$lines]);
    Events::$throwEvery = 0;
    in_any_order(free_globals(...));
    array_map(spl_autoload_unregister(...), spl_autoload_functions());
    echo Events::$digest, "\n#end\n";
    ob_end_flush();
}

/** Freeing a suspended generator runs its finally blocks, which may throw or set a global again. */
function free_globals(): void
{
    do {
        $names = array_filter(array_keys($GLOBALS), fn (string $name): bool => $name[0] !== '_');
        sort($names);
        try {
            Events::$hook = null;
            foreach ($names as $name) {
                unset($GLOBALS[$name]);
            }
            collect();
        } catch (Throwable) {
        }
    } while ($names);
}

gc_disable();
if (extension_loaded('pcntl')) {
    define('SIGNALS', series(0, [15 => SIGUSR1, 19 => SIGUSR2, 26 => SIGUSR2, 30 => SIGUSR1]));
    pcntl_async_signals(true);
    pcntl_signal(SIGUSR1, signalled(...));
    pcntl_signal(SIGUSR2, signalled(...));
}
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
        include Events::$programs[0];
    } catch (CompileError $error) {
        exit("invalid program: {$error->getMessage()} at {$error->getLine()}\n");
    } catch (Throwable $error) {
        caught($error);
    }
    end_program();
    array_shift(Events::$programs);
}
// What is left dies in no promised order.
Events::$unordered = [];
echo "\n#status ", json_encode(extension_loaded('tusk') ? tusk_status()['jit'] : null), "\n";
