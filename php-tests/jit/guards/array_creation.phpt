--TEST--
Arrays that are made by writing to null, and literals with any keys
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Holder { public ?int $number = null; public $list = []; }
function group($groups, $key) { $groups[$key][] = 1; return $groups; }
function start($list) { $list['a'] = 1; return $list; }
function literal($key) { return [$key => 1, 0 => 2, 1 => 3, 4]; }
function positions($a) { return [0 => $a, 1 => $a, 1 => 'again']; }
function contain($holder, &$value) { $holder->list[0] = $value; return count($holder->list[0]); }
function contained($same) { $holder = new Holder; $other = [1, 2]; $holder->list = [5]; $same ? $alias = &$holder->list : $alias = &$other; return contain($holder, $alias); }
function byte($text, $index) { return $text[$index] ?? 'none'; }
guard('group', [[], 'k'], [['k' => 5], 'k'], [['k' => ''], 'k'], [[], []]);
guard('start', [null], [[1]], [3]);
guard('literal', [7], ['0'], ['k'], [true]);
survives('positions', [1]);
guard('contained', [false], [true]);
guard('byte', ['abc', 1], ['abc', -1], ['abc', 'x']);
survives('byte', ['abc', 3], ['', 0]);
?>
--EXPECT--
group([], 'k') => ['k': [1]] native
group(['k': 5], 'k') => Error at 4 native, exited
group(['k': ''], 'k') => Error at 4 native, exited
group([], []) => TypeError at 4 native, exited
start(NULL) => ['a': 1] native
start([1]) => [0: 1, 'a': 1] native, exited
start(3) => Error at 5 native, exited
literal(7) => [7: 1, 0: 2, 1: 3, 8: 4] native
literal('0') => [2, 3, 4] native, exited
literal('k') => ['k': 1, 0: 2, 1: 3, 2: 4] native, exited
literal(true) => [1: 3, 0: 2, 2: 4] native, exited
positions(1) => [1, 'again'] native
contained(false) => 2 native
  left to the engine: ASSIGN_REF
contained(true) => 1 native, exited
byte('abc', 1) => 'b' native
byte('abc', -1) => 'c' native, exited
byte('abc', 'x') => 'none' native, exited
byte('abc', 3) => 'none' native
byte('', 0) => 'none' native
