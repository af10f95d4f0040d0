--TEST--
The IR of elements, array literals and foreach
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
function field($row) { return $row['id']; }
function pair($a, $b) { [$b, $a] = [$a, $b]; return $a - $b; }
function appended($list) { $list[] = 1; return 0; }
function total($list) { $sum = 0; foreach ($list as $n) $sum += $n; return $sum; }
snapshot('field', ['id' => 7]);
snapshot('pair', 1, 5);
snapshot('appended', [1]);
snapshot('total', [1, 2]);
?>
--EXPECT--
field => 7
b0():
  Guard(!HasType Bits32+88) frame, 0 [Value]
  Body
  Poll [Interrupt]
  v0 = Load(Word+80) frame
  v1 = Load(Bits32+88) frame
  Guard(HasType) v1, 7 [Type]
  v2 = Find(Name) v0, <"id">, 0x8000000000597832
  v3 = Load(Word+0) v2
  Guard(HasType Bits32+8) v2, 4 [Element]
  v4 = Load(Word+16) frame
  Branch(!Equal) v4, 0 -> b1, b2
b1():
  Store(Word+0) v4, v3
  Store(Bits32+8) v4, 4
  Jump -> b3
b2():
  Jump -> b3
b3():
  v5 = Load(Word+48) frame
  Store(Word+field) <Globals>, v5
  ReleaseInPlace(Root) v0, v1
  Return(true)

pair => 4
b0():
  Guard(!HasType Bits32+88) frame, 0 [Value]
  Guard(!HasType Bits32+104) frame, 0 [Value]
  Body
  Poll [Interrupt]
  v0 = Load(Word+80) frame
  Guard(HasType Bits32+88) frame, 4 [Type]
  v1 = Load(Word+96) frame
  Guard(HasType Bits32+104) frame, 4 [Type: v0]
  Store(Word+96) frame, v0
  Store(Word+80) frame, v1
  v2 = Checked(Sub) v1, v0 [Overflow]
  v3 = Load(Word+16) frame
  Branch(!Equal) v3, 0 -> b1, b2
b1():
  Store(Word+0) v3, v2
  Store(Bits32+8) v3, 4
  Jump -> b3
b2():
  Jump -> b3
b3():
  Return(false)

appended => 0
b0():
  Guard(!HasType Bits32+88) frame, 0 [Value]
  Body
  Poll [Interrupt]
  v0 = Load(Word+80) frame
  Guard(HasType Bits32+88) frame, 7 [Type]
  Branch(Equal Bits32+0) v0, 1 -> b1, b2
b1():
  Jump v0 -> b3
b2() cold:
  Store(Word+0) frame, <opline 1 of appended>
  v1 = Call(SeparateArray) v0
  Store(Word+80) frame, v1
  Store(Bits32+88) frame, 775
  Jump v1 -> b3
b3(v2):
  v3 = Load(Word+40) v2
  Guard(!Overflows(Add)) v3, 1 [Full]
  Branch(AnyBits Bits32+8) v2, 4 -> b4, b5
b4():
  v4 = Load(Bits32+24) v2
  v5 = Load(Bits32+32) v2
  Branch(Below) v4, v5 -> b6, b7
b6():
  Branch(Equal) v3, v4 -> b8, b9
b8():
  v6 = Load(Bits32+28) v2
  v7 = Load(Word+16) v2
  v8 = Element(4) v7, v4
  v9 = Int(Add) v4, 1
  v10 = Int(Add) v6, 1
  Store(Bits32+28) v2, v10
  Store(Word+40) v2, v9
  Store(Bits32+24) v2, v9
  Jump v8 -> b10
b9() cold:
  Jump -> b11
b7() cold:
  Jump -> b11
b5() cold:
  Jump -> b11
b11() cold:
  Store(Word+0) frame, <opline 1 of appended>
  v11 = Call(Append) v2
  Jump v11 -> b10
b10(v12):
  Store(Word+0) v12, 1
  Store(Bits32+8) v12, 4
  v13 = Load(Word+16) frame
  Branch(!Equal) v13, 0 -> b12, b13
b12():
  Store(Word+0) v13, 0
  Store(Bits32+8) v13, 4
  Jump -> b14
b13():
  Jump -> b14
b14():
  v14 = Load(Word+48) frame
  Store(Word+field) <Globals>, v14
  ReleaseInPlace(Root) v2, 775
  Return(true)

total => 3
b0():
  Guard(!HasType Bits32+88) frame, 0 [Value]
  Body
  Poll [Interrupt]
  Store(Word+96) frame, 0
  Store(Bits32+104) frame, 4
  v0 = Load(Word+80) frame
  v1 = Load(Bits32+88) frame
  Guard(HasType) v1, 7 [Type]
  AddRef v0, v1
  Store(Word+144) frame, v0
  Store(Bits32+152) frame, v1
  v2 = Load(Bits32+24) v0
  Branch(Below) 0, v2 -> b1, b2
b1():
  Guard(AnyBits Bits32+8) v0, 4 [Layout]
  v3 = Load(Word+16) v0
  v4 = Load(Word+0) v3
  Guard(HasType Bits32+8) v3, 4 [Element]
  Store(Word+112) frame, v4
  Store(Bits32+120) frame, 4
  Store(Word+96) frame, v4
  v5 = Copy(Int) 1
  Jump v4, v5 -> b3
b3(v6, v7):
  Branch(Below) v7, v2 -> b4, b5
b4():
  v8 = Element(4) v3, v7
  v9 = Load(Word+0) v8
  Guard(HasType Bits32+8) v8, 4 [Element: v7]
  v10 = Int(Add) v7, 1
  Store(Word+112) frame, v9
  v11 = Checked(Add) v6, v9 [Overflow: v10]
  Store(Word+96) frame, v11
  Poll [Interrupt: v10]
  Jump v11, v10 -> b3
b5():
  Jump v6 -> b6
b2():
  v12 = Copy(Int) 0
  Jump v12 -> b6
b6(v13):
  Release(Ignore) v0, v1 [Destructor]
  v14 = Load(Word+16) frame
  Branch(!Equal) v14, 0 -> b7, b8
b7():
  Store(Word+0) v14, v13
  Store(Bits32+8) v14, 4
  Jump -> b9
b8():
  Jump -> b9
b9():
  v15 = Load(Word+48) frame
  Store(Word+field) <Globals>, v15
  ReleaseInPlace(Root) v0, v1
  Return(true)
