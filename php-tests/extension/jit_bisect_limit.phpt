--TEST--
tusk.jit_bisect_limit stops after that many compilations
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=function
tusk.jit_trigger=load
tusk.jit_bisect_limit=2
--FILE--
<?php
function one() { return 1; }
function two() { return 2; }
function three() { return 3; }
var_dump(one() + two() + three(), tusk_status()['jit']['compiled']);
?>
--EXPECT--
int(6)
int(2)
