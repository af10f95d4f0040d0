--TEST--
Native callers go on after their callee has exited, or was interpreted
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_hot_side_exit=30
tusk.verify=1
tusk.dump=counts
tusk.jit_exclude=harness.inc,interpreted*
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Noisy { function __destruct() { note('destructed'); } function interpretedMethod($n) { return interpreted($n); } }
function interpreted($n) { return $n === 'throw' ? throw new Exception : ($n === 'trace' ? frames(debug_backtrace()) : $n); }
function interpretedRecursion($n) { return $n ? recursion($n - 1) + 1 : 0; }
function recursion($n) { return interpretedRecursion($n); }
function variadic($n, ...$rest) { return $n + 1; }
function tail($n) { $result = (new Noisy)->interpretedMethod($n); return is_int($result) ? $result : [$result]; }
// That the caller meets a guard of its own shows that it was still native.
function afterExit($n) { $sum = variadic($n, fresh('extra')); return $sum + 1; }
function suspends($n) { $fiber = new Fiber(fn () => tailOfFiber($n)); $fiber->start(); $fiber->resume($n); return $fiber->getReturn(); }
function tailOfFiber($n) { return interpretedSuspension() + $n; }
function interpretedSuspension() { return Fiber::suspend(); }
function exitsOf($function, $arguments) { $before = tusk_status()['jit']['side_exits']; $function(...$arguments); return tusk_status()['jit']['side_exits'] - $before; }
guard('tail', [1], ['trace'], ['throw']);
survives('recursion', [2], [20000]);
survives('suspends', [2]);
survives('afterExit', [1]);
echo 'the caller exits too: ', show(tusk_status()['jit']['mode'] === 'off' || exitsOf('afterExit', [1.5]) === 2), "\n";
?>
--EXPECT--
tail(1) => 1 {destructed} native
  left to the engine: an exit
tail('trace') => ['interpreted['trace']:3 < Noisy->interpretedMethod['trace']:8 < tail['trace']'] {destructed} native, exited
tail('throw') => Exception at 4 {destructed} native, exited
recursion(2) => 2 native
recursion(20000) => 20000 native
suspends(2) => 4 native
  left to the engine: NEW
afterExit(1) => 3 native
the caller exits too: true
