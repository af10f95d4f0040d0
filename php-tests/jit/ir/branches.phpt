--TEST--
The IR of comparisons, branches and jump tables
--INI--
opcache.enable=0
tusk.optimizer=0
tusk.jit=tracing
tusk.jit_hot_func=20
tusk.jit_hot_loop=100000
tusk.jit_very_hot=1
tusk.jit_exclude=harness.inc,snapshot.inc
tusk.verify=1
tusk.dump=ir
--FILE--
<?php
require __DIR__ . '/snapshot.inc';
function sign($n) { return $n < 0 ? -1 : 1; }
function named($s) { return ($s ?? '') === 'id'; }
function weekday($n) { return match ($n) { 1 => 10, 2 => 20, 3 => 30, 4, 5 => 0 }; }
snapshot('sign', 5);
snapshot('named', 'id');
snapshot('weekday', 2);
?>
--EXPECT--
sign => 1
b0():
  Guard(!HasType Bits32+88) frame, 0 [Value]
  Body
  Poll [Interrupt]
  Guard(HasType Bits32+88) frame, 4 [Type]
  Guard(!Less Word+80) frame, 0 [NeverRan]
  v0 = Load(Word+16) frame
  Branch(!Equal) v0, 0 -> b1, b2
b1():
  Store(Word+0) v0, 1
  Store(Bits32+8) v0, 4
  Jump -> b3
b2():
  Jump -> b3
b3():
  Return(false)

named => true
b0():
  Guard(!HasType Bits32+88) frame, 0 [Value]
  Body
  Poll [Interrupt]
  v0 = Load(Word+80) frame
  v1 = Load(Bits32+88) frame
  Guard(!HasType) v1, 1 [NeverRan]
  Guard(HasType) v1, 6 [Type: v0, v1]
  Branch(Equal Word+16) v0, 2 -> b1, b2
b1():
  v2 = Load(Word+24) v0
  v3 = Int(And) v2, 65535
  v4 = Test(Equal) v3, 25705
  Jump v4 -> b3
b2():
  v5 = Copy(Int) 0
  Jump v5 -> b3
b3(v6):
  v7 = Load(Word+16) frame
  Branch(!Equal) v7, 0 -> b4, b5
b4():
  v8 = Int(Add) v6, 2
  Store(Bits32+8) v7, v8
  Jump -> b6
b5():
  Jump -> b6
b6():
  v9 = Load(Word+48) frame
  Store(Word+field) <Globals>, v9
  ReleaseInPlace(Root) v0, v1
  Return(true)

weekday => 20
b0():
  Guard(!HasType Bits32+88) frame, 0 [Value]
  Body
  Poll [Interrupt]
  v0 = Load(Word+80) frame
  Guard(HasType Bits32+88) frame, 4 [Type]
  Branch(Less) v0, 3 -> b1, b2
b1():
  Guard(!Equal) v0, 1 [NeverRan]
  Branch(Equal) v0, 2 -> b3, b4
b4():
  Jump -> b5
b3():
  v1 = Load(Word+16) frame
  Branch(!Equal) v1, 0 -> b6, b7
b6():
  Store(Word+0) v1, 20
  Store(Bits32+8) v1, 4
  Jump -> b8
b7():
  Jump -> b8
b8():
  Return(false)
b2():
  Guard(!Equal) v0, 3 [NeverRan]
  Guard(!Equal) v0, 4 [NeverRan]
  Guard(!Equal) v0, 5 [NeverRan]
  Jump -> b5
b5():
  Exit [NeverRan]
