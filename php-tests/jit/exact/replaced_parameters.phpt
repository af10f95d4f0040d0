--TEST--
A function returns while a parameter holds a value that was never allocated
--INI--
tusk.jit=tracing
tusk.jit_hot_func=40
tusk.jit_hot_loop=40
tusk.jit_very_hot=1
tusk.jit_exclude=steady.inc,caller
tusk.optimizer=0
--FILE--
<?php
require __DIR__ . '/steady.inc';
function same($p, $n) { $p = [$n, 1]; return $p; }
function other($p, $n) { $p = [$n, 1]; return [$n, 2]; }
function holding($p, $n) { $p = [$n, 1]; return [$GLOBALS['kept'], $n]; }
function caller(string $function) {
    note($function(0, 7));
    if (++$GLOBALS['calls'] > 200) {
        $function(0, 8);
    }
}
$kept = new Box;
foreach (['same', 'other', 'holding'] as $function) {
    for ($calls = 0, $log = []; $calls < 300;) caller($function);
    echo $function, ': ', implode(' THEN ', array_unique($log)), tusk_explain($function)['jit']['compiled'] ? '' : ' (interpreted)', "\n";
}
echo 'failed: ', tusk_status()['jit']['failed'], "\n";
?>
--EXPECT--
same: [7,1]
other: [7,2]
holding: [{"item":null},7]
failed: 0
