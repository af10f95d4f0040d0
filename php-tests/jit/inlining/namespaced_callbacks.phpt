--TEST--
Builtins that call back do so cheaply, with their own frame and in the engine's order
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
namespace App;
require __DIR__ . '/../harness.inc';
class Bag implements \Countable { function __construct(public $size) {} function count(): int { return 12 % $this->size; } }
class Sack extends Bag { function count(): int { return 0; } }
function told($a, $b): int { note("$a$b"); if ($a === 0) note(frames(debug_backtrace())); return $a < 0 ? throw new \Exception : $a % 10 <=> $b % 10; }
function forwarded($f, $a) { return [call_user_func($f, $a, 2), call_user_func_array($f, [$a, 2])]; }
function sorted($list, $f) { try { usort($list, $f); } finally { note($list); } }
function keyed($map) { $other = $map; uasort($map, fn ($a, $b) => $b <=> $a); uksort($other, fn ($a, $b) => $b <=> $a); return [$map, $other]; }
function arguments($a) { $a = [$a]; return func_get_args(); }
function counted($bag) { return count($bag); }
survives('App\forwarded', ['App\told', 1], ['App\told', 0], ['App\told', -1], ['max', 1], ['missing', 1], [function (&$a) { return $a; }, 1]);
survives('App\sorted', [[3, 11, 2, 1], told(...)], [[1, 0, 0], told(...)], [[2, -1, -3], told(...)], [[2, 1], fn ($a, $b) => $a > $b], [[], 'missing']);
warm('App\keyed', [['b' => 1, 5 => 3, 'a' => 1]]);
survives('App\arguments', [1, 2], [1], [1, 2, fresh('c')]);
survives('App\counted', [new Bag(5)], [new Bag(0)], [new Sack(1)], [[1]], [1]);
?>
--EXPECT--
App\forwarded('App\told', 1) => [-1, -1] {12; 12} native
App\forwarded('App\told', 0) => [-1, -1] {02; App\told[0, 2] < call_user_func['App\told', 0, 2]:7 < App\forwarded['App\told', 0]; 02; App\told[0, 2] < call_user_func_array['App\told', [0, 2]]:7 < App\forwarded['App\told', 0]} native
App\forwarded('App\told', -1) => Exception at 6 {-12} native
App\forwarded('max', 1) => [2, 2] native
App\forwarded('missing', 1) => TypeError at 7 native
App\forwarded(Closure, 1) => [1, 1] {warning at 7; warning at 7} native
App\sorted([3, 11, 2, 1], Closure) => NULL {311; 211; 32; 31; 21; 111; [11, 1, 2, 3]} native
App\sorted([1, 0, 0], Closure) => NULL {10; 00; App\told[0, 0] < usort[[1, 0, 0], Closure]:8 < App\sorted[[1, 0, 0], Closure]; 10; [0, 0, 1]} native
App\sorted([2, -1, -3], Closure) => Exception at 6 {2-1; -3-1; [-1, 2, -3]} native
App\sorted([2, 1], Closure) => NULL {deprecated at 8; [1, 2]} native
App\sorted([], 'missing') => TypeError at 8 {[]} native
App\keyed(['b': 1, 5: 3, 'a': 1]) => [[5: 3, 'b': 1, 'a': 1], ['b': 1, 'a': 1, 5: 3]] native
  left to the engine: SPACESHIP
App\arguments(1, 2) => [[1], 2] native
App\arguments(1) => [[1]] native
App\arguments(1, 2, 'c') => [[1], 2, 'c'] native
App\counted(App\Bag) => 2 native
App\counted(App\Bag) => DivisionByZeroError at 4 native
App\counted(App\Sack) => 0 native
App\counted([1]) => 1 native
App\counted(1) => TypeError at 11 native
