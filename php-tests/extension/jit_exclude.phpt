--TEST--
tusk.jit_exclude takes globs of functions, methods and files
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit_exclude="\App\SLOW*, App\Cart::*, closure.inc, {main}, *native"
--FILE--
<?php
namespace App;
function slowSum() { return 1; }
function fastSum() { return 1; }
class Cart { static function total() { return 1; } }
function native(callable $function) {
    for ($i = 0; $i < 200; $i++) $function();
    $before = tusk_status()['jit']['native_entries'];
    $function();
    return tusk_status()['jit']['native_entries'] > $before;
}
var_dump(native(slowSum(...)), native(Cart::total(...)), native(require __DIR__ . '/closure.inc'), native(fastSum(...)));
?>
--EXPECT--
bool(false)
bool(false)
bool(false)
bool(true)
