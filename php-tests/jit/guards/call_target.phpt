--TEST--
Late static binding, and a trait's shared code, reach another function
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Base { static function rate() { return 2; } static function price($n) { return $n * static::rate(); } }
class Sale extends Base { static function rate() { return 1; } }
trait Doubles { function twice() { return self::unit() * 2; } }
class Metres { use Doubles; static function unit() { return 1; } }
class Feet { use Doubles; static function unit() { return 3; } }
function price($class) { return $class::price(10); }
function twice($object) { return $object->twice(); }
function one() { return 1; }
function text() { return 'text'; }
function named($name) { return $name() . '!'; }
guard('price', ['Base'], ['Sale']);
guard('twice', [new Metres], [new Feet]);
survives('named', ['one'], ['text']);
?>
--EXPECT--
price('Base') => 20 native
price('Sale') => 10 native, exited
twice(Metres) => 2 native
twice(Feet) => 6 native, exited
named('one') => '1!' native
named('text') => 'text!' native
