--TEST--
A property may hold what its type does not allow
--INI--
tusk.jit=tracing
tusk.jit_hot_func=40
tusk.jit_hot_loop=40
tusk.jit_exclude=steady.inc
error_reporting=E_ALL & ~E_DEPRECATED
--FILE--
<?php
require __DIR__ . '/steady.inc';
final class Engine { public $power = 5; }
final class Impostor { public $name = 'impostor'; public $power = 7; }
class Car { public int $id = 0; public Engine $engine; public string $label = ''; function __construct() { $this->engine = new Engine; } }
function spoilt($name, $value) { $car = new Car; $view = new ArrayObject($car); $view[$name] = $value; return $car; }
function next_id(Car $car) { note($car->id + 1); note(is_int($car->id)); }
function power(Car $car) { note($car->engine->power); note($car->engine instanceof Engine); }
function add($name, $value) { $car = spoilt('id', $value); $car->id += 1.0; $other = spoilt('id', $value); $other->$name += 1.0; note([$car->id, is_int($car->id), is_int($other->id)]); }
function replace($make) { $car = spoilt('id', $make ? new Noisy('old') : 1); $car->id = 2; note('replaced'); }
steady('next_id', new Car);
steady('next_id', spoilt('id', '41'));
steady('power', new Car);
steady('power', spoilt('engine', new Impostor));
steady('add', 'id', 1);
steady('add', 'id', 2.0);
steady('replace', false);
steady('replace', true);
?>
--EXPECT--
next_id: 1, true
next_id: 42, false
power: 5, true
power: 7, false
add: [2,true,true]
add: [3,true,true]
replace: replaced
replace: ~old, replaced
