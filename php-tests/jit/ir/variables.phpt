--TEST--
The IR of variables and references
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
function copied($list) { $copy = $list; unset($list); return isset($copy); }
function bound($n) { $other = &$n; $other = 2; return $n; }
snapshot('copied', [1]);
snapshot('bound', 1);
?>
--EXPECT--
copied => true
b0():
  Guard(!HasType Bits32+88) frame, 0 [Value]
  Body
  Poll [Interrupt]
  v0 = Load(Word+80) frame
  v1 = Load(Bits32+88) frame
  Guard(HasType) v1, 7 [Type]
  AddRef v0, v1
  Store(Word+96) frame, v0
  Store(Bits32+104) frame, v1
  Store(Bits32+88) frame, 0
  Release(Root) v0, v1 [Destructor]
  v2 = Load(Word+16) frame
  Branch(!Equal) v2, 0 -> b1, b2
b1():
  Store(Bits32+8) v2, 3
  Jump -> b3
b2():
  Jump -> b3
b3():
  v3 = Load(Word+48) frame
  Store(Word+field) <Globals>, v3
  ReleaseInPlace(Root) v0, v1
  Return(true)

bound => 2
b0():
  Guard(!HasType Bits32+88) frame, 0 [Value]
  Body
  Poll [Interrupt]
  v0 = Load(Word+80) frame
  v1 = Load(Bits32+88) frame
  Store(Word+0) frame, <opline 1 of bound>
  v2 = Call(NewReference) v0, v1
  Store(Word+80) frame, v2
  Store(Bits32+88) frame, reference
  AddRef v2, reference
  Store(Word+96) frame, v2
  Store(Bits32+104) frame, reference
  Guard(HasType Bits32+16) v2, 4 [Element]
  Store(Word+8) v2, 2
  v3 = Load(Word+16) frame
  Branch(!Equal) v3, 0 -> b1, b2
b1():
  Store(Word+0) v3, 2
  Store(Bits32+8) v3, 4
  Jump -> b3
b2():
  Jump -> b3
b3():
  v4 = Load(Word+48) frame
  Store(Word+field) <Globals>, v4
  ReleaseVariable(80)
  ReleaseVariable(96)
  Return(true)
