--TEST--
offsetGet(), offsetSet(), offsetExists() and count() are inlined, with the frames that the engine would show
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=trace,ir,counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
dumped();
class Bag implements ArrayAccess, Countable
{
    public $items = [10, 20];
    function offsetExists($key): bool { return isset($this->items[$key]); }
    function offsetGet($key): mixed { return $key === 9 ? frames(debug_backtrace()) : $this->items[$key]; }
    function offsetSet($key, $value): void { $this->items[$key ?? 0] = intdiv(8, $value); }
    function offsetUnset($key): void {}
    function count(): int { return count($this->items); }
}
function get($bag, $key) { return $bag[$key]; }
function has($bag, $key) { return isset($bag[$key]) ? count($bag) : 0; }
function set($bag, $key, $value) { try { $bag[$key] = $value; } catch (Error $error) { return frames($error->getTrace()); } return $bag->items; }
function spelled($bag) { return $bag['1']; }
class Echoing extends Bag { function offsetGet($key): mixed { return $key; } }
remains('get', [new Bag, 1]);
survives('get', [new Bag, 1], [new Bag, 9], [new Bag, 5], [new Echoing, 'a'], [[7], 0]);
remains('has', [new Bag, 1]);
survives('has', [new Bag, 1], [new Bag, 2], [new Bag, 1.0]);
remains('set', [new Bag, 1, 2]);
survives('set', [new Bag, 1, 2], [new Bag, 1, 0], [new Bag, 'k', 4], [new Bag, null, 8]);
warm('spelled', [new Echoing]);
?>
--EXPECT--
get(Bag, 1) => 20 native
  inlined from lines: 8; left: nothing
get(Bag, 1) => 20 native
get(Bag, 9) => 'Bag->offsetGet[9]:13 < get[Bag, 9]' native
get(Bag, 5) => NULL {warning at 8} native
get(Echoing, 'a') => 'a' native
get([7], 0) => 7 native
has(Bag, 1) => 2 native
  inlined from lines: 7, 11; left: nothing
has(Bag, 1) => 2 native
has(Bag, 2) => 0 native
has(Bag, 1.0) => 2 native
set(Bag, 1, 2) => [10, 4] native
  inlined from lines: 9; left: nothing
set(Bag, 1, 2) => [10, 4] native
set(Bag, 1, 0) => 'intdiv[8, 0]:9 < Bag->offsetSet[1, 0]:15 < set[Bag, 1, 0]' native
set(Bag, 'k', 4) => [0: 10, 1: 20, 'k': 2] native
set(Bag, NULL, 8) => [1, 20] native
spelled(Echoing) => '1' native
  left to the engine: FETCH_DIM_R
