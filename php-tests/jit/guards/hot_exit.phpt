--TEST--
An exit that turns hot becomes part of the native code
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
function parity($n) { return $n & 1 ? $n * 0.5 : $n; }
guard('parity', [2], [3]);
warm('parity', [3]);
$exits = tusk_status()['jit']['side_exits'];
var_dump(parity(2), parity(3), tusk_status()['jit']['side_exits'] - $exits);
?>
--EXPECT--
parity(2) => 2 native
parity(3) => 1.5 native, exited
parity(3) => 1.5 native
int(2)
float(1.5)
int(0)
