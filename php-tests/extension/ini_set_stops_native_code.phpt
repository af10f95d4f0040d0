--TEST--
ini_set() turns native code off and on again
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
--FILE--
<?php
function total(int $n) { for ($sum = $i = 0; $i < $n; $i++) $sum += $i; return $sum; }
foreach ([['tusk.jit', 'on'], ['tusk.jit', 'off'], ['tusk.jit', 'on'], ['tusk.enable', '0'], ['tusk.enable', '1']] as [$name, $value]) {
    ini_set($name, $value);
    $before = tusk_status()['jit']['native_entries'];
    echo "$name=$value ", total(1000), tusk_status()['jit']['native_entries'] > $before ? ' native' : '', "\n";
}
?>
--EXPECT--
tusk.jit=on 499500 native
tusk.jit=off 499500
tusk.jit=on 499500 native
tusk.enable=0 499500
tusk.enable=1 499500 native
