--TEST--
tusk.perf=map names each piece of native code at an executable address
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.perf=map
--FILE--
<?php
require __DIR__ . '/../harness.inc';
function product($a, $b) { return $a * $b; }
warm('product', [6, 7]);
$path = '/tmp/perf-' . getmypid() . '.map';
$lines = file($path, FILE_IGNORE_NEW_LINES);
unlink($path);
preg_match_all('/^(\w+)-(\w+) r-x/m', file_get_contents('/proc/self/maps'), $mappings, PREG_SET_ORDER);
foreach (preg_grep('/routines|product/', $lines) as $line) {
    [$start, $size, $name] = explode(' ', $line, 3);
    $holds = fn ($mapping) => hexdec($mapping[1]) <= hexdec($start) && hexdec($start) + hexdec($size) <= hexdec($mapping[2]);
    echo str_replace(__FILE__, 'file', $name), ': ', hexdec($size) && array_filter($mappings, $holds) ? 'code' : 'not code', "\n";
}
?>
--EXPECT--
product(6, 7) => 42 native
tusk routines: code
product (file:3): code
product (file:3) cold: code
