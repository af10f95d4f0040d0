--TEST--
tusk_status() has its documented keys, and counts the work done
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
--FILE--
<?php
function total(int $n) { for ($sum = $i = 0; $i < $n; $i++) $sum += $i; return $sum; }
for ($i = 0; $i < 200; $i++) total(100);

$status = tusk_status();
var_dump($status['enabled'], $status['notes']);
foreach (['optimizer', 'jit', 'control'] as $part) {
    foreach ($status[$part] as $key => $value) echo "$part.$key ", get_debug_type($value), "\n";
}
var_dump($status['optimizer']['functions'], $status['jit']['mode'], $status['jit']['compiled'] > 0);
var_dump($status['jit']['code_bytes'] > 0, $status['jit']['buffer_size'] === 128 << 20);
?>
--EXPECT--
bool(true)
array(0) {
}
optimizer.enabled bool
optimizer.functions int
optimizer.skipped int
optimizer.skips array
optimizer.oplines_before int
optimizer.oplines_after int
optimizer.time_ms float
optimizer.passes array
jit.mode string
jit.compiled int
jit.failed int
jit.failures array
jit.side_exits int
jit.native_entries int
jit.code_bytes int
jit.buffer_size int
jit.buffer_used int
jit.buffer_fill float
jit.time_ms float
jit.longest_ms float
jit.requests int
jit.warm bool
jit.recent array
control.share float
control.this_request bool
control.native array
control.interpreted array
control.speedup null
control.margin null
int(2)
string(7) "tracing"
bool(true)
bool(true)
bool(true)
