--TEST--
The IR of properties, static properties and constants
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
final class Counter { const STEP = 2; public static $total = 0; public int $count = 0; }
function stepped(Counter $counter) { $counter->count += Counter::STEP; return $counter instanceof Countable; }
function summed() { return Counter::$total; }
snapshot('stepped', new Counter);
snapshot('summed');
?>
--EXPECT--
stepped => false
b0():
  v0 = Load(Word+80) frame
  v1 = Load(Bits32+88) frame
  Guard(!HasType) v1, 0 [Value]
  Guard(HasType) v1, 8 [Type]
  v2 = Load(Word+16) v0
  v3 = Memo(IsInstance) v2, <name Counter>, 0
  Guard(!Equal) v3, 0 [Class]
  Body
  Poll [Interrupt]
  v4 = Load(Word+80) frame
  v5 = Load(Word+40) v4
  Guard(HasType Bits32+48) v4, 4 [Element]
  v6 = Checked(Add) v5, 2 [Overflow]
  Store(Word+40) v4, v6
  v7 = Load(Word+16) frame
  Branch(!Equal) v7, 0 -> b1, b2
b1():
  Store(Bits32+8) v7, 2
  Jump -> b3
b2():
  Jump -> b3
b3():
  v8 = Load(Word+48) frame
  Store(Word+field) <Globals>, v8
  ReleaseInPlace(Root) v4, 776
  Return(true)

summed => 0
b0():
  Body
  Poll [Interrupt]
  v0 = Load(Word+64) frame
  v1 = Load(Word+8) v0
  Guard(!Equal) v1, 0 [Unresolved]
  v2 = Load(Word+0) v1
  v3 = Load(Bits32+8) v1
  Guard(HasTypeIn) v3, 1022 [Element]
  Guard(HasType) v3, 4 [Type: v2, v3]
  v4 = Load(Word+16) frame
  Branch(!Equal) v4, 0 -> b1, b2
b1():
  Store(Word+0) v4, v2
  Store(Bits32+8) v4, 4
  Jump -> b3
b2():
  Jump -> b3
b3():
  Return(false)
