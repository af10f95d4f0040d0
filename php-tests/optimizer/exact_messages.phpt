--TEST--
Warnings and errors keep their text, order and line
--INI--
tusk.jit=off
--FILE--
<?php
set_error_handler(function ($number, $message, $file, $line) { echo "$line: $message\n"; });
function operandOrder($list) { $two = 2; return $two * $list; }
function conditionLine() {
    if (
        !$missing
    ) return 1;
}
function returnLine($flag) {
    return $flag
        ? $absent
        : 0;
}
function emptyArrayTest() { return $unset === []; }
function numericKey(ArrayAccess $object) { $key = '1'; return $object[$key]; }
function checkedByCatch() { set_error_handler(fn() => throw new Exception); try { return true ? $nothing : 0; } catch (Exception) { return 'caught'; } finally { restore_error_handler(); } }
class Keys implements ArrayAccess {
    function offsetGet($key): mixed { return $key; }
    function offsetExists($key): bool { return true; }
    function offsetSet($key, $value): void {}
    function offsetUnset($key): void {}
}
try { operandOrder([]); } catch (TypeError $error) { echo $error->getMessage(), "\n"; }
var_dump(conditionLine(), returnLine(true), emptyArrayTest(), numericKey(new Keys), checkedByCatch());
echo tusk_status()['optimizer']['oplines_after'] < tusk_status()['optimizer']['oplines_before'] ? "optimized\n" : "untouched\n";
?>
--EXPECT--
Unsupported operand types: int * array
6: Undefined variable $missing
11: Undefined variable $absent
14: Undefined variable $unset
int(1)
NULL
bool(false)
string(1) "1"
string(6) "caught"
optimized
