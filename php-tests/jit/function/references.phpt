--TEST--
Making references to variables, elements and properties
--INI--
tusk.jit=function
tusk.jit_trigger=load
tusk.jit_exclude=harness.inc
tusk.verify=1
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
--EXPECT--
maybe(false) => [1, NULL] native
maybe(true) => [1, 1] native
element([1, 2]) => [['a', 2], ['a', 'b']] native
element([]) => [['a'], ['a', 'b']] native
element(NULL) => [['a'], ['a', 'b']] native
property('loose') => 'text' native
property('typed') => TypeError at 7 native
property('list') => 'text' native
passed(Box) => [[1, 3], true] native
itself('a') => 'a' native
nested([1]) => [7, 7] native
nested(['k': 1]) => ['k': 1, 0: 7, 1: 7] native
