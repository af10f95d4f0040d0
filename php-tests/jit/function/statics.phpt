--TEST--
Writing static properties, and defaults that are constant expressions
--INI--
tusk.jit=function
tusk.jit_trigger=load
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Counter { static $loose = 0; static int $typed = 0; static ?Counter $one = null; static float $unset; const STEP = 2; }
function store($value) { Counter::$loose = $value; return Counter::$loose; }
function typed($value) { return Counter::$typed = $value; }
function object($value) { return Counter::$one = $value; }
function first($value) { return Counter::$unset = $value; }
function step($from) { Counter::$typed = $from; Counter::$typed += 2; return [Counter::$typed++, --Counter::$typed]; }
function append($from) { Counter::$loose = $from; return Counter::$loose .= '!'; }
function bound() { $alias = &Counter::$loose; Counter::$loose = 5; return $alias; }
function defaults(int $step = Counter::STEP, float $scale = Counter::STEP) { return [$step, $scale, func_num_args()]; }
paths('store', [1], [fresh('a')], [[1]]);
paths('typed', [1], ['2'], ['x']);
paths('object', [new Counter], [null], [new stdClass]);
paths('first', [1.5], [2]);
paths('step', [1], [PHP_INT_MAX - 2], [PHP_INT_MAX]);
paths('append', [fresh('a')], [4]);
paths('bound', []);
paths('defaults', [], [1], [1, 2, 3]);
?>
--EXPECT--
store(1) => 1 native
store('a') => 'a' native
store([1]) => [1] native
typed(1) => 1 native
typed('2') => 2 native
  left to the engine: ASSIGN_STATIC_PROP
typed('x') => TypeError at 5 native
  left to the engine: ASSIGN_STATIC_PROP
object(Counter) => Counter native
  left to the engine: ASSIGN_STATIC_PROP
object(NULL) => NULL native
object(stdClass) => TypeError at 6 native
  left to the engine: ASSIGN_STATIC_PROP
first(1.5) => 1.5 native
first(2) => 2.0 native
  left to the engine: ASSIGN_STATIC_PROP
step(1) => [3, 3] native
step(9223372036854775805) => TypeError at 8 native
  left to the engine: an exit
step(9223372036854775807) => TypeError at 8 native
  left to the engine: an exit
append('a') => 'a!' native
append(4) => '4!' native
  left to the engine: ASSIGN_STATIC_PROP_OP
bound() => 5 native
  left to the engine: ASSIGN_STATIC_PROP, FETCH_STATIC_PROP_W, an exit
defaults() => [2, 2.0, 0] native
defaults(1) => [1, 2.0, 1] native
defaults(1, 2, 3) => [1, 2.0, 3] native
