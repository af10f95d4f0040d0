--TEST--
An assignment's result is PHP's where the old value's destructor changes the variable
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
class Meddler { public function __construct(public &$place) {} public function __destruct() { $this->place = 'changed'; } }
class Holder { public $value; public static $shared; }
function variable() { $alias = &$value; $value = new Meddler($value); return ($value = 'assigned') === MEDDLED; }
function property() { $it = new Holder; $alias = &$it->value; $alias = new Meddler($alias); return ($it->value = 'assigned') === MEDDLED; }
function element() { $alias = &$list[0]; $alias = new Meddler($alias); return ($list[0] = 'assigned') === MEDDLED; }
function shared() { $alias = &Holder::$shared; $alias = new Meddler($alias); return (Holder::$shared = 'assigned') === MEDDLED; }
// PHP 8.2 releases the old value before it reads the result.
define('MEDDLED', PHP_VERSION_ID < 80300 ? 'changed' : 'assigned');
warm('variable', []);
warm('property', []);
warm('element', []);
warm('shared', []);
?>
--EXPECT--
variable() => true native
  left to the engine: ASSIGN_OBJ_REF, an exit
property() => true native
  left to the engine: ASSIGN_OBJ_REF, an exit
element() => true native
  left to the engine: ASSIGN_OBJ_REF, an exit
shared() => true native
  left to the engine: ASSIGN_OBJ_REF, FETCH_STATIC_PROP_W, an exit
