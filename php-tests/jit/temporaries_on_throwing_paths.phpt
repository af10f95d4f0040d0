--TEST--
A temporary that only unwinding uses is freed once, on a path that can only throw
--INI--
tusk.jit=function
tusk.jit_trigger=load
tusk.verify=1
--FILE--
<?php
class Noisy { function __destruct() { echo "freed\n"; } }
function pick(int $n) { return [new Noisy, match ($n) { 0 => 'zero', 1 => 'one' }][1]; }
for ($i = 0; $i < 3; $i++) {
    try { echo pick($i), "\n"; } catch (UnhandledMatchError) { echo "caught\n"; }
}
var_dump(tusk_status()['jit']['native_entries'] > 0);
?>
--EXPECT--
freed
zero
freed
one
freed
caught
bool(true)
