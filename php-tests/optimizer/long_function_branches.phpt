--TEST--
A function that is too long to be analysed again still loses its decided branches
--INI--
tusk.jit=off
--FILE--
<?php
$source = 'function padded(int $n, $text) { $debug = false; $step = 2;' . str_repeat('$text .= $n;', 100) . '
    if ($debug) { $step = "never"; echo $step; }
    $picked = $step ?? throw new Exception;
    switch ($step) { case 1: return "one"; case 2: $n += $picked; break; default: return "other"; }
    return is_int($step) && $n > 2 ? strlen($text) + $n : $debug;
}';
$before = tusk_status()['optimizer'];
eval($source);
$after = tusk_status()['optimizer'];
var_dump(padded(1, ''), padded(0, ''));
var_dump($after['passes']['unreachable'] - $before['passes']['unreachable'] >= 8);
?>
--EXPECT--
int(103)
bool(false)
bool(true)
