--TEST--
Variadic parameters, surplus and missing arguments, and defined()
--INI--
tusk.jit=function
tusk.jit_trigger=load
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Noisy { function __construct(public $name) {} function __destruct() { note($this->name); } }
function rest($first = 'none', ...$rest) { return [$first, $rest]; }
function bump(&...$all) { foreach ($all as &$one) $one++; }
function numbers(int ...$all) { return $all; }
function surplus($a) { $local = [$a]; return func_get_args(); }
function calls() { return [rest(), rest(1), rest(1, fresh('a'), [2]), rest(1, 2, key: 3)]; }
function references() { $a = $b = 1; bump($a, $b); return [$a, $b]; }
function order() { surplus(new Noisy('a'), new Noisy('b'), new Noisy('c')); note('after'); }
function known() { return defined('LATER'); }
paths('calls', []);
paths('references', []);
paths('numbers', [], [1, '2'], ['x']);
paths('order', []);
paths('known', []);
define('OTHER', 1);
paths('known', []);
define('LATER', 1);
paths('known', []);
?>
--EXPECT--
calls() => [['none', []], [1, []], [1, ['a', [2]]], [1, [0: 2, 'key': 3]]] native
  left to the engine: CHECK_UNDEF_ARGS, SEND_VAL_EX, an exit
references() => [2, 2] native
  left to the engine: FE_FETCH_RW, FE_RESET_RW, an exit
numbers() => [] native
numbers(1, '2') => [1, 2] native
  left to the engine: RECV_VARIADIC
numbers('x') => TypeError at 6 native
  left to the engine: RECV_VARIADIC
order() => NULL {a; b; c; after} native
  left to the engine: an exit
known() => false native
known() => false native
known() => true native
