--TEST--
The IR of arithmetic, casts and increments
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
function scaled($n, $x) { return ($n << 2) * $x; }
function halved(int $n) { $n++; return (int) ($n / 2.0); }
snapshot('scaled', 3, 0.5);
snapshot('halved', 8);
?>
--EXPECT--
scaled => 6.0
b0():
  Guard(!HasType Bits32+88) frame, 0 [Value]
  Guard(!HasType Bits32+104) frame, 0 [Value]
  Body
  Poll [Interrupt]
  v0 = Load(Word+80) frame
  Guard(HasType Bits32+88) frame, 4 [Type]
  v1 = Int(Shl) v0, 2
  v2 = Load(Float+96) frame
  Guard(HasType Bits32+104) frame, 5 [Type: v1]
  v3 = IntToFloat v1
  v4 = Float(Mul) v2, v3
  v5 = Load(Word+16) frame
  Branch(!Equal) v5, 0 -> b1, b2
b1():
  Store(Float+0) v5, v4
  Store(Bits32+8) v5, 5
  Jump -> b3
b2():
  Jump -> b3
b3():
  Return(false)

halved => 4
b0():
  v0 = Load(Bits32+88) frame
  Guard(!HasType) v0, 0 [Value]
  Guard(HasType) v0, 4 [Type]
  Body
  Poll [Interrupt]
  v1 = Load(Word+80) frame
  v2 = Checked(Add) v1, 1 [Overflow]
  Store(Word+80) frame, v2
  v3 = IntToFloat v2
  v4 = Float(Div) v3, 2.0
  v5 = Truncate v4
  Guard(!Equal) v5, 0x8000000000000000 [Value: v4]
  v6 = Load(Word+16) frame
  Branch(!Equal) v6, 0 -> b1, b2
b1():
  Store(Word+0) v6, v5
  Store(Bits32+8) v6, 4
  Jump -> b3
b2():
  Jump -> b3
b3():
  Return(false)
