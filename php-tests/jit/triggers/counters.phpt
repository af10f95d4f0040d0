--TEST--
The counters trigger compiles a function once it is hot, and enters a loop that is already running
--INI--
tusk.jit=function
tusk.jit_trigger=counters
tusk.jit_hot_func=50
tusk.jit_hot_loop=50
tusk.jit_exclude="{main},counts"
tusk.verify=1
--FILE--
<?php
function double($n) { return $n * 2; }
function total($n) { for ($sum = $i = 0; $i < $n; $i++) $sum += $i; return $sum; }
function counts() { $jit = tusk_status()['jit']; return "compiled {$jit['compiled']}, " . ($jit['native_entries'] ? 'native' : 'interpreted') . "\n"; }

for ($i = 0; $i < 40; $i++) double($i);
echo counts();
for ($i = 0; $i < 40; $i++) double($i);
echo counts();

$entries = tusk_status()['jit']['native_entries'];
var_dump(total(1000), tusk_status()['jit']['native_entries'] > $entries);
echo counts();
?>
--EXPECT--
compiled 0, interpreted
compiled 1, native
int(499500)
bool(true)
compiled 2, native
