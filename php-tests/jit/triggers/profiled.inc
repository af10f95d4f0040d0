<?php
function often($n) { return $n + 1; }
function rarely($n) { return $n - 1; }
function where(string $function, int $calls): string {
    $entries = tusk_status()['jit']['native_entries'];
    for ($n = $i = 0; $i < $calls; $i++) $n = $function($n);
    return "$function $n " . (tusk_status()['jit']['native_entries'] > $entries ? 'native' : 'interpreted') . "\n";
}
echo where('often', 1000), where('rarely', 2);
