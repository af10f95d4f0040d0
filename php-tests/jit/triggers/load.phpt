--TEST--
The load trigger compiles every function of a file before any of it runs
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=function
tusk.jit_trigger=load
tusk.verify=1
--FILE--
<?php
// A generator is also compiled from each place where it resumes.
function neverCalled() { return fn () => 1; }
class Unused { function method() { yield 1; } }
var_dump(tusk_status()['jit']['compiled'], tusk_status()['jit']['native_entries'] > 0);
eval('function evaluated() { return 5; }');
var_dump(tusk_status()['jit']['compiled'], evaluated());
?>
--EXPECT--
int(6)
bool(true)
int(8)
int(5)
