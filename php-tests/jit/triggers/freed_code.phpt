--TEST--
What belongs to freed code is freed, with the closures that its profile kept alive
--INI--
tusk.jit_hot_func=20
tusk.jit_hot_loop=20
tusk.jit_buffer_size=512K
--FILE--
<?php
function evaluate(int $from, int $to): int {
    for ($wrong = 0, $i = $from; $i < $to; $i++) {
        $sum = eval("\$add = fn (\$x) => \$x + $i; for (\$s = \$j = 0; \$j < 100; \$j++) \$s = \$add(\$s); return \$s;");
        $wrong += (int) ($sum !== 100 * $i);
    }
    return $wrong;
}
// Each closure takes a little of the compiler's arena for good, in PHP itself.
function growth(Closure $work): int {
    $before = memory_get_usage();
    $work();
    return memory_get_usage() - $before;
}
var_dump(evaluate(0, 100));
$native = growth(fn () => var_dump(evaluate(100, 1100)));
$jit = tusk_status()['jit'];
var_dump($jit['compiled'] > 1000, $jit['failures'], $jit['buffer_used'] < 64 << 10);
ini_set('tusk.jit', 'off');
var_dump($native < growth(fn () => evaluate(1100, 2100)) + (200 << 10));
?>
--EXPECT--
int(0)
int(0)
bool(true)
array(0) {
}
bool(true)
bool(true)
