--TEST--
Code that is hot only briefly, or is one of very many entries, is compiled no faster than the program pays for it
--INI--
tusk.verify=0
tusk.jit_exclude=interpreted
--FILE--
<?php
function compilations(Closure $work): int {
    $before = tusk_status()['jit']['compiled'];
    $work();
    return tusk_status()['jit']['compiled'] - $before;
}
$evaluated = compilations(function () {
    for ($i = 0; $i < 2000; $i++) {
        eval("for (\$s = \$j = 0; \$j < 1000; \$j++) \$s += $i;");
    }
});
$loops = implode(array_map(fn ($i) => "foreach (\$list as \$v$i) \$sum += \$v$i;", range(1, 1000)));
eval("function total(\$list) { \$sum = 0; $loops return \$sum; }");
$looped = compilations(function () {
    for ($i = 0; $i < 300; $i++) {
        total([1, 2, 3, 4, $i]);
    }
});
var_dump($evaluated > 0, $evaluated < 500, $looped < 250);

// Entering a slight function's native code pays for C, and not for the interpreter.
function slight($n) {
    return $n + 1;
}
function interpreted() {
    for ($i = 0; $i < 1000000; $i++) slight($i);
}
interpreted();
var_dump(tusk_explain('slight')['jit']['compiled']);
while (!tusk_explain('slight')['jit']['compiled']) {
    array_map('slight', range(1, 10000));
}

// What stays hot is compiled all the same.
function spin() {
    for ($i = 0; $i < 100000; $i++);
}
while (!tusk_explain('spin')['jit']['compiled']) {
    spin();
}
$jit = tusk_status()['jit'];
var_dump($jit['longest_ms'] > 0, $jit['longest_ms'] < $jit['time_ms']);
?>
--EXPECT--
bool(true)
bool(true)
bool(true)
bool(false)
bool(true)
bool(true)
