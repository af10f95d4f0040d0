--TEST--
Property hooks are called, inlined or not, and appear in backtraces
--SKIPIF--
<?php if (PHP_VERSION_ID < 80400) die('skip needs PHP 8.4'); ?>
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
class Plain { public $value = 1; }
class Hooked extends Plain {
    public $value = 1 {
        get => $this->value > 99 ? frames(debug_backtrace()) : $this->value * 2;
        set { if ($value < 0) throw new RangeException; $this->value = $value + 1; }
    }
}
class Computed { public $base = 3; public $value { get => $this->base + 1; } }
class Guarded { public private(set) int $value = 1; }
function roundTrip($object, $n) { $object->value = $n; return $object->value; }
function hooked($object, $n) { $object->value = $n; return $object->value; }
function total($object) { for ($total = $i = 0; $i < 4; $i++) { $object->base = $i; $total += $object->value; } return $total; }
guard('roundTrip', [new Plain, 1], [new Hooked, 1], [new Computed, 1], [new Guarded, 1]);
survives('hooked', [new Hooked, 1], [new Hooked, 100], [new Hooked, -1], [new Plain, 1]);
survives('total', [new Computed]);
?>
--EXPECT--
roundTrip(Plain, 1) => 1 native
roundTrip(Hooked, 1) => 4 native, exited
roundTrip(Computed, 1) => Error at 12 native, exited
roundTrip(Guarded, 1) => Error at 12 native, exited
hooked(Hooked, 1) => 4 native
  left to the engine: ASSIGN_OBJ
hooked(Hooked, 100) => 'Hooked->$value::get[]:13 < hooked[Hooked, 100]' native
hooked(Hooked, -1) => RangeException at 7 native
hooked(Plain, 1) => 1 native
total(Computed) => 10 native
