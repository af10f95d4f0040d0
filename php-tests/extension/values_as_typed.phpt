--TEST--
Values work in any letter case, with quotes and spaces, and in opcache's spellings
--INI--
tusk.jit=" Function "
tusk.jit_trigger="LOAD "
tusk.jit_buffer_size=16m
tusk.jit_hot_func=0x10
tusk.disable_passes=" NOPS , in_array,"
tusk.dump=none
tusk.perf=Off
--FILE--
<?php
$status = tusk_status();
var_dump($status['notes'], $status['jit']['mode'], $status['jit']['buffer_size'], $status['jit']['compiled'] > 0);
foreach (['On', 'none', '1255', 'disable', '1205', '0', ' "TRACING" ', '', 'yes'] as $value) {
    ini_set('tusk.jit', $value);
    echo "[$value] ", tusk_status()['jit']['mode'], "\n";
}
?>
--EXPECT--
array(0) {
}
string(8) "function"
int(16777216)
bool(true)
[On] tracing
[none] off
[1255] tracing
[disable] off
[1205] function
[0] off
[ "TRACING" ] tracing
[] off
[yes] tracing
