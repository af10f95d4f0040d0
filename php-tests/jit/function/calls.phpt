--TEST--
Calls of functions, methods, closures and builtins, deep and throwing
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
class Animal { function speak() { return 'hm'; } static function kind() { return static::class; } private function secret() {} }
class Dog extends Animal { function speak() { return parent::speak() . ' woof'; } }
class Anything { function __call($name, $arguments) { return $name; } function __invoke($a) { return -$a; } }
function method($object) { return $object->speak(); }
function hidden($object) { return $object->secret(); }
function statically($class) { return [$class::kind(), Dog::kind()]; }
function callback($callable) { return $callable(-3); }
function depth(int $n) { return $n ? 1 + depth($n - 1) : 0; }
function unwinds(int $n) { try { return $n ? unwinds($n - 1) : throw new Exception; } finally { note($n); } }
function fromBuiltin() { return array_map(fn ($n) => depth($n), [1, 2]); }
function missing() { return nowhere(); }
paths('method', [new Animal], [new Dog], [new Anything], [new stdClass], [null]);
paths('hidden', [new Animal], [new Anything]);
paths('statically', ['Animal'], [new Dog]);
paths('callback', [fn ($a) => $a * 2], ['abs'], [abs(...)], [new Anything], [[new Dog, 'speak']], [5]);
paths('depth', [3], [50000]);
paths('unwinds', [2]);
paths('fromBuiltin', []);
paths('missing', []);
?>
--EXPECT--
method(Animal) => 'hm' native
method(Dog) => 'hm woof' native
method(Anything) => 'speak' native
  left to the engine: an exit
method(stdClass) => Error at 6 native
  left to the engine: an exit
method(NULL) => Error at 6 native
  left to the engine: an exit
hidden(Animal) => Error at 7 native
  left to the engine: an exit
hidden(Anything) => 'secret' native
  left to the engine: an exit
statically('Animal') => ['Animal', 'Dog'] native
  left to the engine: INIT_STATIC_METHOD_CALL
statically(Dog) => ['Dog', 'Dog'] native
  left to the engine: FETCH_CLASS, INIT_STATIC_METHOD_CALL
callback(Closure) => -6 native
callback('abs') => 3 native
  left to the engine: INIT_DYNAMIC_CALL
callback(Closure) => 3 native
callback(Anything) => 3 native
  left to the engine: INIT_DYNAMIC_CALL
callback([Dog, 'speak']) => 'hm woof' native
  left to the engine: INIT_DYNAMIC_CALL
callback(5) => Error at 9 native
  left to the engine: INIT_DYNAMIC_CALL
depth(3) => 3 native
depth(50000) => 50000 native
unwinds(2) => Exception at 11 {0; 1; 2} native
  left to the engine: FAST_RET, NEW, THROW
fromBuiltin() => [1, 2] native
missing() => Error at 13 native
  left to the engine: an exit
