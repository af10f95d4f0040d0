--TEST--
A destructor runs in an inlined frame, and sees that frame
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
class Holder { public $held; public $seen = 0; function drop($mark) { $this->held = null; return $this->seen; } }
class Quiet {}
class Noisy {
    function __construct(public Holder $holder) {}
    function __destruct() { $this->holder->seen = 1; note(frames(debug_backtrace())); }
}
function prepare($class) { $holder = new Holder; $holder->held = new $class($holder); return $holder; }
function release($class) { $holder = prepare($class); $before = $holder->seen; return [$before, $holder->drop('mark'), $holder->seen]; }
guard('release', ['Quiet'], ['Noisy']);
survives('release', ['Noisy']);
?>
--EXPECT--
release('Quiet') => [0, 0, 0] native
  left to the engine: NEW
release('Noisy') => [0, 1, 1] {Noisy->__destruct[]:3 < Holder->drop['mark']:10 < release['Noisy']} native, exited
release('Noisy') => [0, 1, 1] {Noisy->__destruct[]:3 < Holder->drop['mark']:10 < release['Noisy']} native
  left to the engine: an exit
