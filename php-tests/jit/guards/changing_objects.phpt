--TEST--
Properties are unset, named by variables and gone over in native code
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.jit_hot_side_exit=30
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Noisy { function __construct(public $owner) {} function __destruct() { note(isset($this->owner->held)); } }
class Box { public $held; public int $size = 1; function __construct(public readonly int $id = 0) {} }
class Magic extends Box { function __get($name) { return "no $name"; } }
function named($record, $name, $value) { $before = $record->$name ?? 'none'; $record->$name = $value; return [$before, isset($record->$name), $record->$name]; }
function dropped($record, $name) { $record->$name = 1; unset($record->$name, $record->absent); return [isset($record->$name), $record->kept ?? null]; }
function shared($record) { $before = (array) $record; unset($record->a); return [$before, (array) $record]; }
function emptied($box, $value) { $box->held = $value; unset($box->held); $isSet = isset($box->held); $box->held = null; return $isSet; }
function destroyed($box) { $box->held = new Noisy($box); unset($box->held); note('after'); }
function resized($box, $binds) { $box->size = 2; if ($binds) $alias = &$box->size; unset($box->size); $alias = 'free'; return $box->size; }
function listed($box, $lists) { $box->held = 1; if ($lists) foreach ($box as $_); unset($box->held); return count(get_object_vars($box)); }
function frozen($box) { unset($box->id); }
function walked($record) { $all = []; foreach ($record as $name => $value) $all[] = [$name, $value]; return $all; }
function changed($record, $changes) { $all = []; foreach ($record as $value) { $all[] = $value; unset($record->b); if ($changes) $record->z = 9; } return $all; }
$bound = 7;
survives('named', [(object) ['a' => 1], fresh('a'), 1], [new stdClass, fresh('new'), 2], [new stdClass, '', 2], [new stdClass, '5', 2], [new stdClass, 5, 2], [new stdClass, "\0a", 2], [(object) ['a' => &$bound], 'a', 8]);
survives('dropped', [(object) ['kept' => 2], fresh('a')], [new stdClass, 'a'], [(object) ['a' => &$bound], 'a'], [(object) ['kept' => 2], 'kept']);
survives('shared', [(object) ['b' => 2]], [(object) ['a' => 1, 'b' => 2]], [new stdClass]);
survives('emptied', [new Box, fresh('a')], [new Box, [fresh('a')]], [new Magic, 1], [new stdClass, 1]);
survives('destroyed', [new Box]);
survives('resized', [new Magic, false], [new Magic, true], [new Box, false]);
survives('listed', [new Box, false], [new Box, true]);
survives('frozen', [new Box]);
survives('walked', [(object) ['a' => 1, 'b' => fresh('x')]], [new stdClass], [(object) [5 => 1, '' => 2]], [(object) ['a' => &$bound]], [(object) ["\0*\0hidden" => 1]], [new Box], [[1]], [new ArrayObject(['a' => 1])]);
$letters = fn (string $last) => json_decode(json_encode(array_flip(range('c', $last))));
survives('changed', [$letters('d'), true], [json_decode('{"a": 1, "b": 2, "c": 3}'), false], [$letters('j'), true]);
var_dump($bound);
?>
--EXPECT--
named(stdClass, 'a', 1) => [1, true, 1] native
named(stdClass, 'new', 2) => ['none', true, 2] native
named(stdClass, '', 2) => ['none', true, 2] native
named(stdClass, '5', 2) => ['none', true, 2] native
named(stdClass, 5, 2) => ['none', true, 2] native
named(stdClass, '\000a', 2) => Error at 6 native
named(stdClass, 'a', 8) => [7, true, 8] native
dropped(stdClass, 'a') => [false, 2] native
dropped(stdClass, 'a') => [false, NULL] native
dropped(stdClass, 'a') => [false, NULL] native
dropped(stdClass, 'kept') => [false, NULL] native
shared(stdClass) => [['b': 2], ['b': 2]] native
  left to the engine: CAST, UNSET_OBJ
shared(stdClass) => [['a': 1, 'b': 2], ['b': 2]] native
shared(stdClass) => [[], []] native
emptied(Box, 'a') => false native
  left to the engine: ASSIGN_OBJ, ISSET_ISEMPTY_PROP_OBJ
emptied(Box, ['a']) => false native
emptied(Magic, 1) => false native
emptied(stdClass, 1) => false native
destroyed(Box) => NULL {false; after} native
  left to the engine: ISSET_ISEMPTY_PROP_OBJ, an exit
resized(Magic, false) => TypeError at 11 native
  left to the engine: ASSIGN_OBJ, FETCH_OBJ_R
resized(Magic, true) => TypeError at 11 native
resized(Box, false) => Error at 11 native
listed(Box, false) => 2 native
  left to the engine: ASSIGN_OBJ, an exit
listed(Box, true) => 2 native
frozen(Box) => Error at 13 native
  left to the engine: UNSET_OBJ
walked(stdClass) => [['a', 1], ['b', 'x']] native
  left to the engine: FE_FREE, FE_RESET_R
walked(stdClass) => [] native
walked(stdClass) => [['5', 1], ['', 2]] native
walked(stdClass) => [['a', 1]] native
walked(stdClass) => [['hidden', 1]] native
walked(Box) => [['held', NULL], ['size', 1], ['id', 0]] native
walked([1]) => [[0, 1]] native
walked(ArrayObject) => [['a', 1]] native
changed(stdClass, true) => [0, 1, 9] native
  left to the engine: FE_FREE, FE_RESET_R
changed(stdClass, false) => [1, 3] native
changed(stdClass, true) => [0, 1, 2, 3, 4, 5, 6, 7, 9] native
int(1)
