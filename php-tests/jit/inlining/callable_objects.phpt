--TEST--
__invoke() and new with a variable class are inlined, and closures capture without a handler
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
class Adder { function __construct(public $step = 2) {} function __invoke($n) { return $n + $this->step; } }
class Doubler { public $step = 0; function __invoke($n) { return $n * 2; } }
function apply($callable, $n) { return $callable($n); }
function make($class) { return (new $class)->step; }
function capture($n, $list) { $add = function () use ($n, &$list) { $list[] = $n; }; $n++; $add(); return $list; }
remains('apply', [new Adder, 1]);
survives('apply', [new Adder, 1], [new Doubler, 4], [fn ($n) => -$n, 4], ['abs', -4], [new stdClass, 4]);
remains('make', [Adder::class]);
survives('make', [Adder::class], [Doubler::class], ['ADDER'], ['\Adder'], [fresh('Adder')], [new Doubler], ['Missing']);
survives('capture', [1, [0]], [1.5, null]);
?>
--EXPECT--
apply(Adder, 1) => 3 native
  inlined from lines: 4; left: nothing
apply(Adder, 1) => 3 native
apply(Doubler, 4) => 8 native
apply(Closure, 4) => -4 native
apply('abs', -4) => 4 native
apply(stdClass, 4) => Error at 6 native
make('Adder') => 2 native
  inlined from lines: 4; left: Step
make('Adder') => 2 native
make('Doubler') => 0 native
make('ADDER') => 2 native
make('\Adder') => 2 native
make('Adder') => 2 native
make(Doubler) => 0 native
make('Missing') => Error at 7 native
capture(1, [0]) => [0, 1] native
capture(1.5, NULL) => [1.5] native
