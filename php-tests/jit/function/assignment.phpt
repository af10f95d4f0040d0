--TEST--
Assignment to plain variables, references and typed references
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
final class Noisy { function __construct(public string $name) {} function __destruct() { note("$this->name freed"); } }
final class Typed { public int $number = 1; }
function copies($a) { $b = $a; $c = $b; $b = 0; return [$a, $b, $c]; }
function overwrites() { $a = new Noisy('first'); $a = new Noisy('second'); note('between'); $a = 1; return $a; }
function throughReference($value) { $a = 1; $b = &$a; $b = $value; return $a; }
function throughTypedReference($value) { $object = new Typed; $alias = &$object->number; $alias = $value; $alias++; return $object->number; }
function undefined(bool $set) { if ($set) $a = 1; $b = $a; return $b; }
function compound($a, $b) { $a += $b; $a *= 2; $a .= '!'; return $a; }
function remembers() { static $calls = 0; global $shared; $shared = ++$calls; return $calls === $GLOBALS['shared']; }
paths('copies', [1], [fresh('text')], [range(1, 2)]);
paths('overwrites', []);
paths('throughReference', [2], [fresh('text')]);
paths('throughTypedReference', [2], ['3'], ['x'], [PHP_INT_MAX]);
paths('undefined', [true], [false]);
paths('compound', [1, 2], [PHP_INT_MAX, 1], ['1', 0.5]);
paths('remembers', []);
?>
--EXPECT--
copies(1) => [1, 0, 1] native
copies('text') => ['text', 0, 'text'] native
copies([1, 2]) => [[1, 2], 0, [1, 2]] native
overwrites() => 1 {first freed; between; second freed} native
  left to the engine: an exit
throughReference(2) => 2 native
throughReference('text') => 'text' native
throughTypedReference(2) => 3 native
  left to the engine: FETCH_OBJ_W, an exit
throughTypedReference('3') => 4 native
  left to the engine: FETCH_OBJ_W, an exit
throughTypedReference('x') => TypeError at 8 native
  left to the engine: FETCH_OBJ_W, an exit
throughTypedReference(9223372036854775807) => TypeError at 8 native
  left to the engine: FETCH_OBJ_W, an exit
undefined(true) => 1 native
undefined(false) => NULL {warning at 9} native
  left to the engine: QM_ASSIGN
compound(1, 2) => '6!' native
  left to the engine: ASSIGN_OP
compound(9223372036854775807, 1) => '1.844674407371E+19!' native
  left to the engine: an exit
compound('1', 0.5) => '3!' native
  left to the engine: an exit
remembers() => true native
  left to the engine: an exit
