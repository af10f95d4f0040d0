--TEST--
A member's name that was freed with its code is not taken for the next name at that address
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=function
tusk.verify=1
--FILE--
<?php
$names = array_map(fn ($n) => 'member' . chr(ord('a') + $n), range(0, 9));
eval('class Wide {' . implode(array_map(fn ($name, $n) => "public \$$name = $n;", $names, range(0, 9))) . '}');
$object = new Wide;
foreach ($names as $name) {
    echo eval("for (\$sum = \$i = 0; \$i < 200; \$i++) \$sum += \$object->$name; return \$sum;"), ' ';
}
var_dump(tusk_status()['jit']['native_entries'] >= 10);
?>
--EXPECT--
0 200 400 600 800 1000 1200 1400 1600 1800 bool(true)
