--TEST--
Neighbouring oplines are fused
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="negated,inverted,joined,notANumber,closedResource"
--FILE--
<?php
function negated($a) { if (!$a) echo 'no'; }
function inverted($a, $b) { return !($a === $b); }
function joined($a) { return $a . 'x' . 'y'; }
function notANumber($a, $b) { return !($a < $b); }
function closedResource($a) { return !is_resource($a); }
var_dump(inverted(1, 1), joined('w'), notANumber(NAN, 1));
?>
--EXPECTF--
negated:
     ; (lines=4, args=1, vars=1, tmps=0)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 JMPNZ CV0($a) 0003
0002 ECHO string("no")
0003 RETURN null

inverted:
     ; (lines=4, args=2, vars=2, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 CV1($b) = RECV 2
0002 T2 = IS_NOT_IDENTICAL CV0($a) CV1($b)
0003 RETURN T2

joined:
     ; (lines=3, args=1, vars=1, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 T1 = FAST_CONCAT CV0($a) string("xy")
0002 RETURN T1

notANumber:
     ; (lines=5, args=2, vars=2, tmps=2)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 CV1($b) = RECV 2
0002 T2 = IS_SMALLER CV0($a) CV1($b)
0003 T3 = BOOL_NOT T2
0004 RETURN T3

closedResource:
     ; (lines=4, args=1, vars=1, tmps=2)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 T1 = TYPE_CHECK (resource) CV0($a)
0002 T2 = BOOL_NOT T1
0003 RETURN T2
bool(false)
string(3) "wxy"
bool(true)
