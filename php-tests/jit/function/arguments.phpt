--TEST--
Passing arguments by value, by reference, by name, too few and too many
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=function
tusk.jit_trigger=load
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
function pair($a, $b = [2]) { return [$a, $b]; }
function typed(int $a, ?float $b = null) { return [$a, $b]; }
function bump(&$a) { $a++; }
function gather($first, ...$rest) { return [$rest, func_num_args()]; }
function byValue($a) { return [pair($a), pair($a, $a), pair($a, 1, $a), pair(b: 1, a: $a)]; }
function coerced($a, $b) { return typed($a, $b); }
function byReference($a) { $list = [$a]; bump($a); bump($list[0]); bump($unset); return [$a, $list, $unset]; }
function unknownCallee($name) { $a = 1; $name($a); return $a; }
function spread($arguments) { return gather(...$arguments); }
function tooFew() { return pair(); }
function abandoned() { return pair(fresh('held'), throw new Exception); }
paths('byValue', [1], [fresh('text')]);
paths('coerced', [1, 2.5], ['1', 2], [1.5, null], ['x', 1]);
paths('byReference', [1]);
paths('unknownCallee', ['bump'], ['pair']);
paths('spread', [[1, 2, 3]], [[1, 'name' => 2]], [[]]);
paths('tooFew', []);
paths('abandoned', []);
?>
--EXPECT--
byValue(1) => [[1, [2]], [1, 1], [1, 1], [1, 1]] native
byValue('text') => [['text', [2]], ['text', 'text'], ['text', 1], ['text', 1]] native
coerced(1, 2.5) => [1, 2.5] native
coerced('1', 2) => [1, 2.0] native
  left to the engine: an exit
coerced(1.5, NULL) => [1, NULL] {deprecated at 4} native
  left to the engine: an exit
coerced('x', 1) => TypeError at 4 native
  left to the engine: an exit
byReference(1) => [2, [2], 1] native
  left to the engine: an exit
unknownCallee('bump') => 2 native
  left to the engine: INIT_DYNAMIC_CALL, an exit
unknownCallee('pair') => 1 native
  left to the engine: INIT_DYNAMIC_CALL
spread([1, 2, 3]) => [[2, 3], 3] native
  left to the engine: CHECK_UNDEF_ARGS, SEND_UNPACK
spread([0: 1, 'name': 2]) => [['name': 2], 1] native
  left to the engine: CHECK_UNDEF_ARGS, SEND_UNPACK, an exit
spread([]) => ArgumentCountError at 6 native
  left to the engine: CHECK_UNDEF_ARGS, SEND_UNPACK, an exit
tooFew() => ArgumentCountError at 3 native
  left to the engine: an exit
abandoned() => Exception at 13 native
  left to the engine: NEW, THROW
