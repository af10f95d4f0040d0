--TEST--
foreach over lists, maps, objects and generators, by value and by reference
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
function pairs($items) { $seen = []; foreach ($items as $key => $value) $seen[] = "$key=$value"; return $seen; }
function grows(array $items) { foreach ($items as $value) $items[] = $value; return $items; }
function doubles(array $items) { foreach ($items as &$value) $value *= 2; return $items; }
function leaves(array $rows) { foreach ($rows as $row) foreach ($row as $value) if ($value > 2) return $value; return null; }
function generated() { return pairs((function () { yield 'a' => 1; yield 2; })()); }
$holes = [1, 2, 3]; unset($holes[0], $holes[2]);
paths('pairs', [[1, 2]], [['a' => 1, 5 => 2]], [$holes], [[]], [(object) ['p' => 1]], [new ArrayIterator([7])], [null]);
paths('grows', [range(1, 2)]);
paths('doubles', [[1, 2]], [['a' => 1.5]]);
paths('leaves', [[[1], range(2, 4)]], [[[]]]);
paths('generated', []);
?>
--EXPECT--
pairs([1, 2]) => ['0=1', '1=2'] native
  left to the engine: ROPE_END, ROPE_INIT
pairs(['a': 1, 5: 2]) => ['a=1', '5=2'] native
  left to the engine: ROPE_END, ROPE_INIT
pairs([1: 2]) => ['1=2'] native
  left to the engine: FE_FETCH_R, ROPE_END, ROPE_INIT
pairs([]) => [] native
pairs(stdClass) => ['p=1'] native
  left to the engine: FE_FETCH_R, FE_FREE, FE_RESET_R, ROPE_END
pairs(ArrayIterator) => ['0=7'] native
  left to the engine: FE_FETCH_R, FE_FREE, FE_RESET_R, ROPE_END, ROPE_INIT
pairs(NULL) => [] {warning at 3} native
  left to the engine: FE_FREE, FE_RESET_R
grows([1, 2]) => [1, 2, 1, 2] native
doubles([1, 2]) => [2, 4] native
  left to the engine: FE_FETCH_RW, FE_RESET_RW, an exit
doubles(['a': 1.5]) => ['a': 3.0] native
  left to the engine: FE_FETCH_RW, FE_RESET_RW, an exit
leaves([[1], [2, 3, 4]]) => 3 native
leaves([[]]) => NULL native
generated() => ['a=1', '0=2'] native
  left to the engine: FE_FETCH_R, FE_FREE, FE_RESET_R, GENERATOR_CREATE, GENERATOR_RETURN, ROPE_END, ROPE_INIT, an exit
