--TEST--
A foreach over declared properties shows those that its scope may see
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
#[AllowDynamicProperties] class Open { public $a = 1, $b = 2; public int $c = 3; }
class Shy { public $a = 1; protected $b = 2; private $c = 3; public $d = 4; function own() { return inside($this); } function listed() { foreach ($this as $name => $value) $all[$name] = $value; return $all; } }
class Shadowing extends Shy { public $c = 5; }
function open($object) { $all = []; foreach ($object as $name => $value) $all[$name] = $value; return $all; }
function shy($object) { $all = []; foreach ($object as $name => $value) $all[$name] = $value; return $all; }
function inside($object) { return $object->listed(); }
function changed($action) { $object = new Open; $all = []; foreach ($object as $name => $value) { $all[$name] = $value; if ($name === 'a') $action($object); } return $all; }
function after($action) { $action($object = new Open); return $object; }
$actions = [function ($it) { unset($it->b); }, fn ($it) => $it->more = 4, fn ($it) => $it->b = 'text', function ($it) { $GLOBALS['kept'] = &$it->c; }];
survives('open', [new Open], ...array_map(fn ($action) => [after($action)], $actions));
survives('shy', [new Shy], [new Shadowing]);
survives('inside', [new Shy], [new Shadowing]);
survives('changed', [fn ($it) => 0], ...array_map(fn ($action) => [$action], $actions));
?>
--EXPECT--
open(Open) => ['a': 1, 'b': 2, 'c': 3] native
  left to the engine: FE_FREE, FE_RESET_R
open(Open) => ['a': 1, 'c': 3] native
open(Open) => ['a': 1, 'b': 2, 'c': 3, 'more': 4] native
open(Open) => ['a': 1, 'b': 'text', 'c': 3] native
open(Open) => ['a': 1, 'b': 2, 'c': 3] native
shy(Shy) => ['a': 1, 'd': 4] native
  left to the engine: FE_FETCH_R, FE_FREE, FE_RESET_R
shy(Shadowing) => ['a': 1, 'd': 4, 'c': 5] native
inside(Shy) => ['a': 1, 'b': 2, 'c': 3, 'd': 4] native
  left to the engine: FE_FETCH_R, FE_FREE, FE_RESET_R, an exit
inside(Shadowing) => ['a': 1, 'b': 2, 'c': 3, 'd': 4] native
changed(Closure) => ['a': 1, 'b': 2, 'c': 3] native
  left to the engine: FE_FREE, FE_RESET_R
changed(Closure) => ['a': 1, 'c': 3] native
changed(Closure) => ['a': 1, 'b': 2, 'c': 3, 'more': 4] native
changed(Closure) => ['a': 1, 'b': 'text', 'c': 3] native
changed(Closure) => ['a': 1, 'b': 2, 'c': 3] native
