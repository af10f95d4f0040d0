--TEST--
A caller that was compiled first reaches the later versions of its callee
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
function callee($n, ...$rest) { return $n + 1; }
function caller($n) { return is_numeric(callee($n)) ? 'number' : 'other'; }
warm('callee', [1]);
guard('caller', [1], [1.5]);
for ($call = 0; $call < 2000; $call++) attempt('caller', [1.5]);
guard('caller', [1.5], [1.5]);
?>
--EXPECT--
callee(1) => 2 native
caller(1) => 'number' native
caller(1.5) => 'number' native, exited
caller(1.5) => 'number' native
caller(1.5) => 'number' native
