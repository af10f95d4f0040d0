--TEST--
Every setting, with its default and who may change it
--INI--
tusk.verify=0
tusk.optimizer_trigger=auto
--FILE--
<?php
foreach (ini_get_all('tusk') as $name => $setting) {
    echo $name, '=', $setting['global_value'], $setting['access'] === INI_ALL ? ' (request)' : '', "\n";
}
?>
--EXPECT--
tusk.cache=
tusk.cache_size=256M
tusk.control_share=0
tusk.disable_passes= (request)
tusk.dump=
tusk.dump_filter=
tusk.enable=1 (request)
tusk.gdb=0
tusk.jit=tracing (request)
tusk.jit_bisect_limit=
tusk.jit_buffer_size=128M
tusk.jit_exclude=
tusk.jit_fail_guards=0
tusk.jit_hot_func=auto
tusk.jit_hot_loop=500
tusk.jit_hot_side_exit=auto
tusk.jit_prof_threshold=0.005
tusk.jit_trigger=counters
tusk.jit_very_hot=800
tusk.optimizer=1 (request)
tusk.optimizer_trigger=auto
tusk.perf=
tusk.report=
tusk.verify=0
