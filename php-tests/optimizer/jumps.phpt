--TEST--
Jumps are threaded through jumps, known conditions and returns
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="both,value,skips,returns,between,orNull"
--FILE--
<?php
function both($a, $b, $c) { if ($a && !$b || $c) echo 'yes'; }
function value($a, $b) { return $a && $b; }
function skips($list) { foreach ($list as $item) { if ($item) continue; echo 'empty'; } }
function returns($a, $b) { return $a ? $b : $a + 1; }
function between($a) { return $a > 0 && $a < 9 && $a !== 5; }
function orNull($a) { return $a[0] ?? null; }
var_dump(value(1, 0), returns(0, 1), between(0), between(9), between(4), orNull([]), orNull([7]));
?>
--EXPECTF--
both:
     ; (lines=8, args=3, vars=3, tmps=0)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 CV1($b) = RECV 2
0002 CV2($c) = RECV 3
0003 JMPZ CV0($a) 0005
0004 JMPZ CV1($b) 0006
0005 JMPZ CV2($c) 0007
0006 ECHO string("yes")
0007 RETURN null

value:
     ; (lines=5, args=2, vars=2, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 CV1($b) = RECV 2
0002 T2 = JMPZ_EX CV0($a) 0004
0003 T2 = BOOL CV1($b)
0004 RETURN T2

skips:
     ; (lines=8, args=1, vars=2, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($list) = RECV 1
0001 V2 = FE_RESET_R CV0($list) 0006
0002 FE_FETCH_R V2 CV1($item) 0006
0003 JMPNZ CV1($item) 0002
0004 ECHO string("empty")
0005 JMP 0002
0006 FE_FREE V2
0007 RETURN null
LIVE RANGES:
     2: 0002 - 0006 (loop)

returns:
     ; (lines=6, args=2, vars=2, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 CV1($b) = RECV 2
0002 JMPZ CV0($a) 0004
0003 RETURN CV1($b)
0004 T2 = ADD CV0($a) int(1)
0005 RETURN T2

between:
     ; (lines=8, args=1, vars=1, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 T1 = IS_SMALLER int(0) CV0($a)
0002 JMPZ T1 0007
0003 T1 = IS_SMALLER CV0($a) int(9)
0004 JMPZ T1 0007
0005 T1 = IS_NOT_IDENTICAL CV0($a) int(5)
0006 RETURN T1
0007 RETURN bool(false)

orNull:
     ; (lines=3, args=1, vars=1, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 T1 = FETCH_DIM_IS CV0($a) int(0)
0002 RETURN T1
bool(false)
int(1)
bool(false)
bool(false)
bool(true)
NULL
int(7)
