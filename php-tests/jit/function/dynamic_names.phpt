--TEST--
Members named by a variable, methods of internal classes, and classes that appear late
--INI--
tusk.jit=function
tusk.jit_trigger=load
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Shape { public $sides = 3; private $secret = 1; function getSides() { return $this->sides; } static function make() { return 'made'; } }
class Stack extends SplStack { function peek() { return $this->top(); } }
function read($object, $name) { return $object->$name; }
function write($object, $name) { $object->$name = 4; return $object->$name; }
function call($object, $name) { return $object->$name(); }
function size($object) { return $object->count(); }
function late($object) { return $object instanceof Polygon; }
$stack = new Stack;
$stack->push('top');
paths('read', [new Shape, 'sides'], [new Shape, fresh('sides')], [new Shape, 'secret'], [new Shape, 'none'], [(object) ['a' => 1], 'a']);
paths('write', [new Shape, 'sides'], [new Shape, 'secret']);
paths('call', [new Shape, 'getSides'], [new Shape, 'GETSIDES'], [new Shape, 'make'], [new Shape, 'none'], [new Shape, 5], [$stack, 'peek']);
paths('size', [$stack], [new ArrayObject([1, 2])], [new IteratorIterator(new ArrayIterator([1, 2, 3]))]);
paths('late', [new Shape]);
class_alias('Shape', 'Polygon');
paths('late', [new Shape], [$stack]);
?>
--EXPECT--
read(Shape, 'sides') => 3 native
read(Shape, 'sides') => 3 native
read(Shape, 'secret') => Error at 5 native
  left to the engine: an exit
read(Shape, 'none') => NULL {warning at 5} native
  left to the engine: an exit
read(stdClass, 'a') => 1 native
  left to the engine: an exit
write(Shape, 'sides') => 4 native
write(Shape, 'secret') => Error at 6 native
  left to the engine: ASSIGN_OBJ
call(Shape, 'getSides') => 3 native
call(Shape, 'GETSIDES') => 3 native
call(Shape, 'make') => 'made' native
  left to the engine: an exit
call(Shape, 'none') => Error at 7 native
  left to the engine: an exit
call(Shape, 5) => Error at 7 native
  left to the engine: an exit
call(Stack, 'peek') => 'top' native
size(Stack) => 1 native
size(ArrayObject) => 2 native
size(IteratorIterator) => 3 native
  left to the engine: an exit
late(Shape) => false native
late(Shape) => true native
late(Stack) => false native
