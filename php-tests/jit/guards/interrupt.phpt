--TEST--
A signal handler interrupts a loop without calls, and the loop sees what it changed
--EXTENSIONS--
pcntl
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
final class Flag { public $raised = false; }
function spin($flag, $limit) { for ($i = 0; $i !== $limit; $i = ($i + 1) & 0xffff) { if ($flag->raised) return 'stopped'; } return 'finished'; }
$flag = new Flag;
pcntl_async_signals(true);
pcntl_signal(SIGALRM, function () use ($flag) { $flag->raised = true; });
warm('spin', [$flag, 100]);
pcntl_alarm(1);
report('spin', [$flag, -1], [attempt('spin', [$flag, -1])]);
?>
--EXPECT--
spin(Flag, 100) => 'finished' native
spin(Flag, -1) => 'stopped' native
