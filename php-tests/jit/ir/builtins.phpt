--TEST--
The IR of builtins: as instructions, quiet, and with a frame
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
function lowered($text) { return strlen($text) + ord($text); }
function quiet($text) { return strrev($text); }
function framed($text) { return str_rot13($text); }
snapshot('lowered', 'a');
snapshot('quiet', 'ab');
snapshot('framed', 'ab');
?>
--EXPECT--
lowered => 98
b0():
  Guard(!HasType Bits32+88) frame, 0 [Value]
  Body
  Poll [Interrupt]
  v0 = Load(Word+80) frame
  v1 = Load(Bits32+88) frame
  Guard(HasType) v1, 6 [Type]
  v2 = Load(Word+16) v0
  Guard(Equal) v2, 1 [Value: v2, v0]
  v3 = Load(Byte+24) v0
  v4 = Int(Add) v2, v3
  v5 = Load(Word+16) frame
  Branch(!Equal) v5, 0 -> b1, b2
b1():
  Store(Word+0) v5, v4
  Store(Bits32+8) v5, 4
  Jump -> b3
b2():
  Jump -> b3
b3():
  ReleaseString v0, v1
  Return(false)

quiet => 'ba'
b0():
  Guard(!HasType Bits32+88) frame, 0 [Value]
  Body
  Poll [Interrupt]
  v0 = Load(Word+80) frame
  v1 = Load(Bits32+88) frame
  Guard(HasType) v1, 6 [Type]
  Store(Word+80) <BuiltinFrame>, v0
  Store(Bits32+88) <BuiltinFrame>, v1
  Store(Word+24) <BuiltinFrame>, <function strrev>
  Store(Bits32+44) <BuiltinFrame>, 1
  Store(Word+0) frame, <opline 3 of quiet>
  CallQuietly <builtin strrev>
  v2 = Load(Word+0) <BuiltinResult>
  v3 = Load(Bits32+8) <BuiltinResult>
  v4 = Load(Word+16) frame
  Branch(!Equal) v4, 0 -> b1, b2
b1():
  Store(Word+0) v4, v2
  Store(Bits32+8) v4, v3
  Jump -> b3
b2() cold:
  ReleaseString v2, v3
  Jump -> b3
b3():
  ReleaseString v0, v1
  Return(false)

framed => 'no'
b0():
  Guard(!HasType Bits32+88) frame, 0 [Value]
  Body
  Poll [Interrupt]
  v0 = Load(Word+80) frame
  v1 = Load(Bits32+88) frame
  Guard(HasType) v1, 6 [Type]
  AddRef v0, v1
  v2 = PushFrame 96, 0x100000000, <opline 3 of framed>
  Store(Word+24) v2, <function str_rot13>
  Store(Word+32) v2, 0
  Store(Word+80) v2, v0
  Store(Bits32+88) v2, v1
  Store(Word+0) frame, <opline 3 of framed>
  v3 = Int(Add) frame, 96
  CallBuiltin v2, v3
  v4 = Load(Word+96) frame
  v5 = Load(Bits32+104) frame
  Guard(HasType) v5, 6 [Type]
  v6 = Load(Word+16) frame
  Branch(!Equal) v6, 0 -> b1, b2
b1():
  Store(Word+0) v6, v4
  Store(Bits32+8) v6, v5
  Jump -> b3
b2() cold:
  ReleaseString v4, v5
  Jump -> b3
b3():
  v7 = Load(Word+80) frame
  v8 = Load(Bits32+88) frame
  ReleaseString v7, v8
  Return(false)
