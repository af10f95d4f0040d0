--TEST--
Declared, typed, readonly, dynamic, magic and static properties
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=function
tusk.jit_trigger=load
tusk.jit_exclude=harness.inc
tusk.jit_hot_side_exit=30
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Plain { public $value = 1; public static $shared = 0; }
class Shifted { public $padding; public $value = 2; }
class Typed { public int $value = 3; }
class Missing { public int $value; }
class Locked { function __construct(public readonly int $value = 4) {} }
class Hidden { private $value = 5; }
class Magic { function __get($name) { return "get $name"; } function __set($name, $value) { note("set $name"); } function __isset($name) { return true; } }
function read($object) { return $object->value; }
function probe($object) { return [isset($object->value), $object?->value ?? 'none']; }
function write($class, $value) { $object = new $class; $object->value = $value; return $object->value; }
function update($class, $by) { $object = new $class; $object->value += $by; $object->value++; return $object->value; }
function element() { $object = new Plain; $object->value = $copy = range(1, 2); $object->value[0] = 9; return [$object->value, $copy]; }
function shared($value) { Plain::$shared = $value; Plain::$shared++; return Plain::$shared; }
paths('read', [new Plain], [new Shifted], [new Missing], [new Hidden], [new Magic], [(object) ['value' => 6]], [new stdClass], [null]);
paths('probe', [new Plain], [new Missing], [new Hidden], [new Magic], [null]);
paths('write', ['Plain', fresh('x')], ['Typed', 7], ['Typed', '8'], ['Typed', 'x'], ['Missing', 1], ['Locked', 1], ['Magic', 1], ['stdClass', 1]);
paths('update', ['Plain', 0.5], ['Typed', 1], ['Typed', PHP_INT_MAX - 3], ['Missing', 1], ['Locked', 1]);
paths('element', []);
paths('shared', [1], [PHP_INT_MAX]);
?>
--EXPECT--
read(Plain) => 1 native
read(Shifted) => 2 native
read(Missing) => Error at 10 native
  left to the engine: an exit
read(Hidden) => Error at 10 native
  left to the engine: an exit
read(Magic) => 'get value' native
  left to the engine: an exit
read(stdClass) => 6 native
  left to the engine: an exit
read(stdClass) => NULL {warning at 10} native
  left to the engine: an exit
read(NULL) => NULL {warning at 10} native
  left to the engine: an exit
probe(Plain) => [true, 1] native
probe(Missing) => [false, 'none'] native
  left to the engine: FETCH_OBJ_IS, ISSET_ISEMPTY_PROP_OBJ
probe(Hidden) => [false, 'none'] native
  left to the engine: FETCH_OBJ_IS, ISSET_ISEMPTY_PROP_OBJ
probe(Magic) => [true, 'get value'] native
  left to the engine: FETCH_OBJ_IS, ISSET_ISEMPTY_PROP_OBJ
probe(NULL) => [false, 'none'] native
  left to the engine: ISSET_ISEMPTY_PROP_OBJ
write('Plain', 'x') => 'x' native
  left to the engine: NEW
write('Typed', 7) => 7 native
  left to the engine: NEW
write('Typed', '8') => 8 native
  left to the engine: ASSIGN_OBJ, NEW
write('Typed', 'x') => TypeError at 12 native
  left to the engine: ASSIGN_OBJ, NEW
write('Missing', 1) => 1 native
  left to the engine: ASSIGN_OBJ, NEW
write('Locked', 1) => Error at 12 native
  left to the engine: ASSIGN_OBJ, NEW
write('Magic', 1) => 'get value' {set value} native
  left to the engine: ASSIGN_OBJ, NEW, an exit
write('stdClass', 1) => 1 native
  left to the engine: ASSIGN_OBJ, NEW, an exit
update('Plain', 0.5) => 2.5 native
  left to the engine: ASSIGN_OBJ_OP, NEW, an exit
update('Typed', 1) => 5 native
  left to the engine: NEW
update('Typed', 9223372036854775804) => TypeError at 13 native
  left to the engine: NEW, an exit
update('Missing', 1) => Error at 13 native
  left to the engine: NEW, an exit
update('Locked', 1) => Error at 13 native
  left to the engine: NEW, an exit
element() => [[9, 2], [1, 2]] native
shared(1) => 2 native
shared(9223372036854775807) => 9.223372036854776E+18 native
  left to the engine: an exit
