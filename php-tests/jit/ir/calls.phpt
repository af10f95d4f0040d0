--TEST--
The IR of calls: inlined with an unallocated object, and made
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
final class Point { function __construct(public $x, public $y) {} function sum() { return $this->x + $this->y; } }
function inlined($n) { return (new Point($n, 1))->sum(); }
function &framed($n, $unused = 0) { return $n; }
function called($n) { return framed($n); }
snapshot('inlined', 2);
snapshot('called', 2);
?>
--EXPECT--
inlined => 3
b0():
  Guard(!HasType Bits32+88) frame, 0 [Value]
  Body
  Poll [Interrupt]
  v0 = Load(Word+80) frame
  Guard(HasType Bits32+88) frame, 4 [Type]
  v1 = Checked(Add) v0, 1 [Overflow: v0, v0]
  v2 = Load(Word+16) frame
  Branch(!Equal) v2, 0 -> b1, b2
b1():
  Store(Word+0) v2, v1
  Store(Bits32+8) v2, 4
  Jump -> b3
b2():
  Jump -> b3
b3():
  Return(false)

called => 2
b0():
  Guard(!HasType Bits32+88) frame, 0 [Value]
  Body
  Poll [Interrupt]
  v0 = Load(Word+80) frame
  Guard(HasType Bits32+88) frame, 4 [Type]
  v1 = PushFrame 112, 0x100000000, <opline 3 of called>
  Store(Word+24) v1, <function framed>
  Store(Word+32) v1, 0
  Store(Word+80) v1, v0
  Store(Bits32+88) v1, 4
  Store(Word+0) frame, <opline 3 of called>
  v2 = Int(Add) frame, 96
  Store(Word+16) v1, v2
  Store(Word+48) v1, frame
  CallPhp(Known(false)) v1, <opline 2 of framed>
  v3 = Load(Word+96) frame
  Guard(HasType Bits32+104) frame, 10 [Type]
  v4 = Load(Word+8) v3
  Guard(HasType Bits32+16) v3, 4 [Element]
  v5 = Load(Word+16) frame
  Guard(!Equal) v5, 0 [Destructor]
  Store(Word+0) v5, v4
  Store(Bits32+8) v5, 4
  v6 = Load(Word+48) frame
  Store(Word+field) <Globals>, v6
  ReleaseInPlace(Ignore) v3, reference
  Return(true)
