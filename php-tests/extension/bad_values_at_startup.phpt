--TEST--
A bad value in php.ini gets a warning that names what is accepted, and the default stays
--INI--
tusk.optimizer=maybe
tusk.jit=fast
tusk.jit_trigger=hot
tusk.jit_hot_loop=0
tusk.jit_prof_threshold=5%
tusk.jit_buffer_size=128
tusk.jit_bisect_limit=-1
tusk.dump=ir,assembly
tusk.perf=gprof
--FILE--
<?php
echo implode(' ', array_map('ini_get', ['tusk.optimizer', 'tusk.jit', 'tusk.jit_hot_loop', 'tusk.jit_buffer_size'])), "\n";
var_dump(tusk_status()['optimizer']['enabled'], tusk_status()['jit']['mode']);
?>
--EXPECT--
Warning: PHP Startup: tusk.optimizer cannot be "maybe": expected on or off in Unknown on line 0

Warning: PHP Startup: tusk.jit cannot be "fast": expected off, function, tracing, or the four digits of opcache.jit in Unknown on line 0

Warning: PHP Startup: tusk.jit_trigger cannot be "hot": expected one of counters, load, profile in Unknown on line 0

Warning: PHP Startup: tusk.jit_hot_loop cannot be "0": expected a whole number from 1 to 1000000000 in Unknown on line 0

Warning: PHP Startup: tusk.jit_prof_threshold cannot be "5%": expected a number from 0 to 1 in Unknown on line 0

Warning: PHP Startup: tusk.jit_buffer_size cannot be "128": expected a size from 64K to 1G in Unknown on line 0

Warning: PHP Startup: tusk.jit_bisect_limit cannot be "-1": expected a number of compilations, or nothing for no limit in Unknown on line 0

Warning: PHP Startup: tusk.dump cannot be "ir,assembly": expected a comma-separated list of before, after, ssa, trace, ir, asm, exits, counts in Unknown on line 0

Warning: PHP Startup: tusk.perf cannot be "gprof": expected one of map, jitdump, off in Unknown on line 0
1 tracing 500 128M
bool(true)
string(7) "tracing"
