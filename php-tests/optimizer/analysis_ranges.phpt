--TEST--
Ranges are widened, narrowed, and never assume that an integer cannot overflow
--INI--
tusk.jit=off
tusk.dump=ssa
tusk.dump_filter="narrowedAgain,bounded,mayOverflow"
--FILE--
<?php
function narrowedAgain() {
    $i = 0;
    do { $i++; } while ($i < 100);
    return $i;
}
function bounded(int $limit) {
    for ($i = 0; $i < $limit; $i++) {}
    return $i & 255;
}
function mayOverflow(int $limit) {
    for ($i = 0; $i <= $limit; $i++) {}
    return $i;
}
?>
--EXPECTF--
narrowedAgain: ; (ssa)
b0: to b1
  ASSIGN $i.2 0 -> $i.3: int = 0
b1: to b2 b1, below b0, in loop b1, live $i
  phi $i.3 $i.4 -> $i.0: int 0..99
  PRE_INC $i.0 -> $i.4: int 1..100
  IS_SMALLER $i.4 100 -> T.5: bool
  JMPNZ T.5
b2: below b1, live $i
  pi $i.4 -> $i.1: int 100..100
  RETURN $i.1
returns int

bounded: ; (ssa)
b0: to b2, live $limit
  RECV -> $limit.4: int
  ASSIGN $i.5 0 -> $i.6: int = 0
  JMP
b1: to b2, below b2, in loop b2, live $limit $i
  pi $limit.4 -> $limit.0: int 1..max
  pi $i.2 -> $i.1: int 0..9223372036854775806
  PRE_INC $i.1 -> $i.9: int 1..max
b2: to b3 b1, below b0, in loop b2, live $limit $i
  phi $i.6 $i.9 -> $i.2: int 0..max
  IS_SMALLER $i.2 $limit.4 -> T.7: bool
  JMPNZ T.7
b3: below b2, live $i
  pi $i.2 -> $i.3: int 0..max
  BW_AND $i.3 255 -> T.8: int 0..255
  RETURN T.8
returns int

mayOverflow: ; (ssa)
b0: to b2, live $limit
  RECV -> $limit.4: int
  ASSIGN $i.5 0 -> $i.6: int = 0
  JMP
b1: to b2, below b2, in loop b2, live $limit $i
  pi $limit.4 -> $limit.0: int
  pi $i.2 -> $i.1: int|float 0..max
  PRE_INC $i.1 -> $i.8: int|float 1..max
b2: to b3 b1, below b0, in loop b2, live $limit $i
  phi $i.6 $i.8 -> $i.2: int|float 0..max
  IS_SMALLER_OR_EQUAL $i.2 $limit.4 -> T.7: bool
  JMPNZ T.7
b3: below b2, live $i
  pi $i.2 -> $i.3: int|float 0..max
  RETURN $i.3
returns int|float
