--TEST--
A call site meets another closure, or the same one with other bindings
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
class Left { private $value = 1; }
class Right { private $padding = 0; private $value = 'right'; }
function apply($function, $n) { return $function($n) . '.'; }
function adder($by) { return fn ($n) => $n + $by; }
$peek = function () { return $this->value; };
guard('apply', [adder(1), 1], [fn ($n) => $n * 10, 2], [adder(0.5), 1], ['abs', -3]);
survives('apply', [adder(1), 1], [adder(5), 1]);
function peek($function) { return $function(); }
guard('peek', [$peek->bindTo(new Left, Left::class)], [$peek->bindTo(new Right, Right::class)]);
?>
--EXPECT--
apply(Closure, 1) => '2.' native
apply(Closure, 2) => '20.' native, exited
apply(Closure, 1) => '1.5.' native, exited
apply('abs', -3) => '3.' native, exited
apply(Closure, 1) => '2.' native
apply(Closure, 1) => '6.' native
peek(Closure) => 1 native
peek(Closure) => 'right' native, exited
