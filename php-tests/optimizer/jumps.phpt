--TEST--
Jumps are threaded through jumps, known conditions and returns
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="both,value,skips,returns"
--FILE--
<?php
function both($a, $b, $c) { if ($a && !$b || $c) echo 'yes'; }
function value($a, $b) { return $a && $b; }
function skips($list) { foreach ($list as $item) { if ($item) continue; echo 'empty'; } }
function returns($a, $b) { return $a ? $b : $a + 1; }
var_dump(value(1, 0), returns(0, 1));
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
bool(false)
int(1)
