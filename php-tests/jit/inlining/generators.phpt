--TEST--
A resumed generator runs native code, and keeps its state over an exit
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
function numbers($step) { for ($value = 0, $i = 0; $i < 5; $i++) { $value += yield $value; $value += $step; } return $value; }
function drive($step, $sent) { $generator = numbers($step); $seen = []; while ($generator->valid()) { $seen[] = $generator->current(); $generator->send($sent); } return [$seen, $generator->getReturn()]; }
guard('drive', [1, 2], [0.5, 2], [1, '3']);
?>
--EXPECT--
drive(1, 2) => [[0, 3, 6, 9, 12], 15] native
  left to the engine: GENERATOR_CREATE, GENERATOR_RETURN
drive(0.5, 2) => [[0, 2.5, 5.0, 7.5, 10.0], 12.5] native, exited
drive(1, '3') => [[0, 4, 8, 12, 16], 20] native, exited
