--TEST--
The IR of concatenation, interpolation and bytes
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
function greeting($name, $n) { return "hi $name $n"; }
function extended($text) { $text .= '!'; return $text[0]; }
snapshot('greeting', 'Ann', 2);
snapshot('extended', 'ab');
?>
--EXPECT--
greeting => 'hi Ann 2'
b0():
  Guard(!HasType Bits32+88) frame, 0 [Value]
  Guard(!HasType Bits32+104) frame, 0 [Value]
  Body
  Poll [Interrupt]
  v0 = Load(Word+80) frame
  v1 = Load(Bits32+88) frame
  Guard(HasType) v1, 6 [Type]
  v2 = Load(Word+96) frame
  Guard(HasType Bits32+104) frame, 4 [Type: v0]
  Store(Word+0) frame, <opline 5 of greeting>
  v3 = Call(IntToString) v2
  v4 = Load(Bits32+4) v3
  v5 = Select(AnyBits) v4, 64, 6, 262
  Store(Word+0) <Scratch>, <"hi ">
  Store(Word+8) <Scratch>, v0
  Store(Word+16) <Scratch>, <" ">
  Store(Word+24) <Scratch>, v3
  Store(Word+0) frame, <opline 5 of greeting>
  v6 = Call(Join) 4
  ReleaseString v3, v5
  v7 = Load(Word+16) frame
  Branch(!Equal) v7, 0 -> b1, b2
b1():
  Store(Word+0) v7, v6
  Store(Bits32+8) v7, 262
  Jump -> b3
b2() cold:
  ReleaseString v6, 262
  Jump -> b3
b3():
  ReleaseString v0, v1
  Return(false)

extended => 'a'
b0():
  Guard(!HasType Bits32+88) frame, 0 [Value]
  Body
  Poll [Interrupt]
  v0 = Load(Word+80) frame
  Guard(HasType Bits32+88) frame, 6 [Type]
  Store(Word+0) frame, <opline 1 of extended>
  v1 = Call(Extend) v0, <"!">
  v2 = Load(Bits32+4) v1
  v3 = Select(AnyBits) v2, 64, 6, 262
  Store(Word+80) frame, v1
  Store(Bits32+88) frame, v3
  v4 = Load(Word+16) v1
  Guard(Below) 0, v4 [Element]
  v5 = Load(Byte+24) v1
  v6 = Element(3) <SingleByteStrings>, v5
  v7 = Load(Word+0) v6
  v8 = Load(Word+16) frame
  Branch(!Equal) v8, 0 -> b1, b2
b1():
  AddRef v7, 6
  Store(Word+0) v8, v7
  Store(Bits32+8) v8, 6
  Jump -> b3
b2():
  Jump -> b3
b3():
  ReleaseString v1, v3
  Return(false)
