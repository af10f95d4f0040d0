--TEST--
Making references to variables, elements and properties
--INI--
tusk.jit=function
tusk.jit_trigger=load
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Box { public $loose = 1; public int $typed = 1; public $list = [3, 1]; }
function bump(&$n) { $n++; }
function maybe($bind) { if ($bind) $alias = &$n; bump($n); return [$n, $alias ?? null]; }
function element($list) { $first = &$list[0]; $copy = $list; $copy[1] = 'b'; $first = 'a'; return [$list, $copy]; }
function property($name) { $box = new Box; $alias = &$box->$name; $alias = 'text'; return $box->$name; }
function passed($box) { bump($box->loose); sort($box->list); return [$box->list, $box->loose > 1]; }
function itself($value) { $value = &$value; return $value; }
function nested($list) { $list[1] = &$list[0]; $list[0] = 7; return $list; }
function notVariable() { bump(count([1])); }
paths('maybe', [false], [true]);
paths('element', [[1, 2]], [[]], [null]);
paths('property', ['loose'], ['typed'], ['list']);
paths('passed', [new Box]);
paths('itself', [fresh('a')]);
paths('nested', [[1]], [['k' => 1]]);
?>
--EXPECTF--
maybe(false) => [1, NULL] native
  left to the engine: an exit
maybe(true) => [1, 1] native
  left to the engine: an exit
element([1, 2]) => [['a', 2], ['a', 'b']] native
  left to the engine: an exit
element([]) => [['a'], ['a', 'b']] native
  left to the engine: an exit
element(NULL) => [['a'], ['a', 'b']] native
  left to the engine: FETCH_DIM_W, an exit
property('loose') => 'text' native
  left to the engine: %r(FETCH_OBJ_W, )?%ran exit
property('typed') => TypeError at 7 native
  left to the engine: FETCH_OBJ_W, an exit
property('list') => 'text' native
  left to the engine: %r(FETCH_OBJ_W, )?%ran exit
passed(Box) => [[1, 3], true] native
  left to the engine: an exit
itself('a') => 'a' native
nested([1]) => [7, 7] native
  left to the engine: ASSIGN_DIM, ASSIGN_REF
nested(['k': 1]) => ['k': 1, 0: 7, 1: 7] native
  left to the engine: ASSIGN_DIM, ASSIGN_REF
