--TEST--
A branch that never ran while recording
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
function sign($n) { $note = fresh('n'); if ($n < 0) { return "$note negative"; } return $n * 2; }
function inner($n) { return $n > 100 ? 'large' : $n; }
function outer($n) { return [$n + 1, max(inner($n), 0), $n - 1]; }
function midLoop($stop) { $product = 1.0; for ($i = 1; $i < 9; $i++) { if ($i === $stop) return [$i, $product]; $product *= $i; } return $product; }
function kind($n) { return match ($n) { 1 => 'one', 2 => 'two' }; }
guard('sign', [1], [-1]);
guard('outer', [1], [101]);
guard('midLoop', [0], [5]);
guard('kind', [1], [2], [3]);
?>
--EXPECT--
sign(1) => 2 native
sign(-1) => 'n negative' native, exited
outer(1) => [2, 1, 0] native
outer(101) => [102, 'large', 100] native, exited
midLoop(0) => 40320.0 native
midLoop(5) => [5, 24.0] native, exited
kind(1) => 'one' native
kind(2) => 'two' native, exited
kind(3) => UnhandledMatchError at 7 native, exited
