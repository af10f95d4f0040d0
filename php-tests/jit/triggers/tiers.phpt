--TEST--
Very hot code is compiled again with larger callees inlined, and a short loop with its function
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.jit_very_hot=20
tusk.dump=trace,ir
--FILE--
<?php
require __DIR__ . '/../harness.inc';
function mix($a) { $a = $a * 3 + 1; $a ^= $a >> 2; $a = $a * 5 + 2; $a ^= $a >> 3; $a = $a * 7 + 3; $a ^= $a >> 4; $a = $a * 9 + 4; $a ^= $a >> 5;
    $a = $a * 11 + 5; $a ^= $a >> 6; $a = $a * 13 + 6; $a ^= $a >> 7; $a = $a * 15 + 7; $a ^= $a >> 8; return $a % 1000; }
function caller($n) { return mix($n) + 1; }
function short() { for ($sum = $i = 0; $i < 1; $i++) $sum += $i; return $sum; }
function long() { for ($sum = $i = 0; $i < 5000; $i++) $sum += mix($i); return $sum; }
remains('caller', [1]);
for ($call = 0; $call < 1100; $call++) attempt('caller', [1]);
remains('caller', [1]);
report('long', [], [attempt('long', [])]);
echo substr_count(dumped(), '--- ir of long '), " versions of the long loop\n";
warm('short', []);
echo substr_count(dumped(), '--- ir of short '), " region for the short one\n";
?>
--EXPECT--
caller(1) => 926 native
  inlined from lines: nothing; left: PushFrame, CallPhp
caller(1) => 926 native
  inlined from lines: 4; left: nothing
long() => 2492200 native
2 versions of the long loop
short() => 0 native
1 region for the short one
