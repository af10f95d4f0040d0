--TEST--
Returned values, return types and the release of locals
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
final class Noisy { function __construct(public string $name) {} function __destruct() { note("$this->name freed"); } }
function integer($value): int { return $value; }
function instance($value): ?Countable { return $value; }
function releases() { $a = new Noisy('a'); $b = new Noisy('b'); $c = new Noisy('c'); return $b; }
function discards() { releases(); note('after'); }
function &slot(array &$list) { return $list[0]; }
function writesThrough() { $list = [1]; $alias = &slot($list); $alias = 2; $copy = slot($list); $copy = 3; return $list; }
function overridden() { try { return new Noisy('dropped'); } finally { return 'finally'; } }
function counts() { $generator = (function () { $got = yield 1; return $got * 2; })(); $generator->send(4); return $generator->getReturn(); }
paths('integer', [1], ['2'], [3.0], ['x'], [null]);
paths('instance', [new ArrayObject], [null], [new stdClass]);
paths('discards', []);
paths('writesThrough', []);
paths('overridden', []);
paths('counts', []);
?>
--EXPECT--
integer(1) => 1 native
integer('2') => 2 native
  left to the engine: an exit
integer(3.0) => 3 native
  left to the engine: an exit
integer('x') => TypeError at 4 native
  left to the engine: an exit
integer(NULL) => TypeError at 4 native
  left to the engine: an exit
instance(ArrayObject) => ArrayObject native
instance(NULL) => NULL native
instance(stdClass) => TypeError at 5 native
  left to the engine: an exit
discards() => NULL {a freed; b freed; c freed; after} native
writesThrough() => [2] native
  left to the engine: ASSIGN_REF, FETCH_DIM_W, RETURN_BY_REF, an exit
overridden() => 'finally' {dropped freed} native
  left to the engine: DISCARD_EXCEPTION
counts() => 8 native
  left to the engine: GENERATOR_CREATE, GENERATOR_RETURN
