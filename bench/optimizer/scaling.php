<?php
// How the optimizer's time and memory grow with a function's size.
// usage: php -d extension=tusk -d tusk.jit=off bench/optimizer/scaling.php [oplines...]

declare(strict_types=1);

const ROUNDS = 5;
/** PHP's parser gives up not far beyond this. */
const DEEPEST = 1000;

/** Each shape gives the body of `function ($a, $b)` for a number of repeats. */
function shapes(): array
{
    $repeat = fn(int $count, callable $text): string => implode("\n", array_map($text, range(1, $count)));
    $nest = fn(int $i): string => $i % 2 ? "if (\$a > \$x + $i) { \$x = (\$x + $i) % 77;" : "while (\$x < \$a - $i) { \$x += 2;";
    return [
        'straight' => fn(int $n): string => '$x = 1;'
            . $repeat($n, fn(int $i): string => "\$x = (\$x * $i + \$a) % 1000; \$b[$i] = 'n' . \$x;") . 'return $b;',
        'branches' => fn(int $n): string => '$x = 0;'
            . $repeat($n, fn(int $i): string => "if (\$a > $i && \$b) { \$x += $i; } else { \$x = \$x ?: 1; }") . 'return $x;',
        'nested' => fn(int $n): string => '$x = 0;' . implode('', array_map(
            fn(array $levels): string => implode("\n", array_map($nest, $levels)) . str_repeat(' $b[] = $x; }', count($levels)),
            array_chunk(range(1, $n), DEEPEST),
        )) . 'return $b;',
        'variables' => fn(int $n): string => '$v0 = $a;'
            . $repeat($n, fn(int $i): string => "\$v$i = \$v" . ($i - 1) . " + 1; if (\$b[$i]) { \$v$i *= 2; \$b[0] = \$v" . intdiv($i, 2) . '; }')
            . "return \$v$n;",
        'match' => fn(int $n): string => 'return match ($a) {'
            . $repeat($n, fn(int $i): string => "$i => \$b[$i] + $i,") . '};',
        'switch' => fn(int $n): string => '$x = 1; for ($i = 0; $i < $a; $i++) switch ($b[$i]) {'
            . $repeat($n, fn(int $i): string => "case $i: \$x = (\$x * $i + \$a) & 0xffff; break;") . '} return $x;',
        'router' => fn(int $n): string => 'switch ($b[0]) {'
            . $repeat($n, fn(int $i): string => "case '/$i': \$x = [$i, \$a]; if (\$a) break; return \$x;") . '} return $x;',
        'elseif' => fn(int $n): string => '$x = 1; while ($a--) { if ($x < 0) continue;'
            . $repeat($n, fn(int $i): string => "elseif (\$b[\$a] === $i) { \$x += $i; if (\$x > \$a) break; }") . '} return $x;',
        'goto' => fn(int $n): string => '$x = 0;' . $repeat($n, fn(int $i): string =>
            "s$i: if (\$x >= \$a) return \$x; \$x += $i; if (\$b[\$x]) goto s" . (($i * 31 + 7) % $n + 1) . ';') . 'goto s1;',
        'backwards' => fn(int $n): string => "\$x = 0; goto s$n; s0: if (\$x < \$a) goto s$n; return \$x;"
            . $repeat($n, fn(int $i): string => "s$i: \$x += $i; if (\$b[$i]) goto s" . min($i + 1, $n) . '; goto s' . ($i - 1) . ';'),
        'loops' => fn(int $n): string => '$x = 0;'
            . $repeat($n, fn(int $i): string => "for (\$i = 0; \$i < \$a; \$i++) \$x += $i;") . 'return $x;',
        'yields' => fn(int $n): string => $repeat($n, fn(int $i): string => "yield 'text $i'; if (\$b[$i]) yield \$b['k$i'] ?? \$a;"),
        'catches' => fn(int $n): string => $repeat($n, fn(int $i): string => "try { return \$b[$i](); } catch (Error \$e) { \$a++; }"),
        'finally' => fn(int $n): string => $repeat($n, fn(int $i): string => "try { if (\$b[$i]) return \$a; } finally { \$a++; }"),
        'constants' => fn(int $n): string => '$x = 1;'
            . $repeat($n, fn(int $i): string => "if (\$x) \$x = $i; \$y = \$x + 1; \$unused = \$y * \$a;") . 'return $y;',
        'arrays' => fn(int $n): string => 'return [' . $repeat($n, fn(int $i): string => "'k$i' => [\$a ? [$i] : [], $i << 32, $i.0],") . '];',
    ];
}

/** Compiles a file in a fresh process. Returns its oplines, the optimizer's milliseconds, and the peak memory in KB. */
function measure(string $file, bool $optimize): array
{
    $arguments = explode("\0", file_get_contents('/proc/self/cmdline'));
    $php = array_slice($arguments, 0, array_search($_SERVER['argv'][0], $arguments, true));
    $probe = 'require $argv[1]; echo json_encode([tusk_status()["optimizer"], getrusage()["ru_maxrss"]]);';
    $settings = ['-d', 'opcache.enable=0', '-d', 'memory_limit=-1', '-d', 'tusk.optimizer=' . (int) $optimize];
    array_push($settings, '-d', 'tusk.optimizer_trigger=load');
    $process = proc_open([...$php, ...$settings, '-r', $probe, $file], [1 => ['pipe', 'w']], $pipes);
    [$status, $memory] = json_decode(stream_get_contents($pipes[1]), true, flags: JSON_THROW_ON_ERROR);
    proc_close($process);
    if ($status['skipped']) {
        throw new RuntimeException('the function was skipped: ' . json_encode($status['skips']));
    }
    return [$status['oplines_before'], $status['time_ms'], $memory];
}

function write(string $file, callable $shape, int $repeats): void
{
    file_put_contents($file, "<?php function generated(int \$a, array \$b) {\n" . $shape($repeats) . '}');
}

$sizes = array_map('intval', array_slice($argv, 1)) ?: [5_000, 50_000];
$file = tempnam(sys_get_temp_dir(), 'tusk');
printf("%-10s %8s %8s %10s %12s\n", 'shape', 'oplines', 'ms', 'µs/opline', 'bytes/opline');
foreach (shapes() as $name => $shape) {
    write($file, $shape, 100);
    $perRepeat = measure($file, true)[0] / 100;
    foreach ($sizes as $size) {
        write($file, $shape, (int) ceil($size / $perRepeat));
        [$oplines, $time, $memory] = min(array_map(fn(): array => measure($file, true), range(1, ROUNDS)));
        $extra = max(0, $memory - measure($file, false)[2]) * 1024;
        printf("%-10s %8d %8.1f %9.2f %12d\n", $name, $oplines, $time, $time * 1000 / $oplines, intdiv($extra, $oplines));
    }
}
unlink($file);
