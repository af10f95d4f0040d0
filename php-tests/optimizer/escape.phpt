--TEST--
Arrays and objects that never leave their function become variables
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="record,pair,converted,holdsAnything,wouldGrow,hasDestructor"
--FILE--
<?php
final class Point { public int $x = 0; public $y; }
final class Noisy { public $x; function __destruct() { echo "destroyed\n"; } }
function record(int $a) { $p = new Point; $p->x = $a; $p->y = 2; return $p->x + $p->y; }
function pair(int $a, int $b, bool $swap) { $p = [$a, $b]; if ($swap) $p = [$p[1], $p[0]]; return $p[0]; }
function converted(string $a) { $p = new Point; $p->x = $a; return $p->x; }
function holdsAnything($a) { $p = [$a]; return $p[0]; }
function wouldGrow(string $a, $k) { $p = [$a, $a, $a, $a, $a]; if ($k) $p = [$a, $a, $a, $a, 'e']; return $p[4]; }
function hasDestructor() { $p = new Noisy; $p->x = 1; return $p->x; }
var_dump(record(1), pair(1, 2, true), converted('5'), hasDestructor());
?>
--EXPECTF--
record:
     ; (lines=3, args=1, vars=1, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 T1 = ADD CV0($a) int(2)
0002 RETURN T1

pair:
     ; (lines=10, args=3, vars=5, tmps=2)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 CV1($b) = RECV 2
0002 CV2($swap) = RECV 3
0003 T5 = QM_ASSIGN CV0($a)
0004 T6 = QM_ASSIGN CV1($b)
0005 CV4($p.0) = QM_ASSIGN T5
0006 CV3($p.1) = QM_ASSIGN T6
0007 JMPZ CV2($swap) 0009
0008 CV4($p.0) = QM_ASSIGN CV3($p.1)
0009 RETURN CV4($p.0)
LIVE RANGES:
     5: 0004 - 0005 (tmp/var)
     6: 0005 - 0006 (tmp/var)

converted:
     ; (lines=8, args=1, vars=2, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 V2 = NEW 0 string("Point")
0002 DO_FCALL
0003 CV1($p) = QM_ASSIGN V2
0004 ASSIGN_OBJ CV1($p) string("x")
0005 OP_DATA CV0($a)
0006 T2 = FETCH_OBJ_R CV1($p) string("x")
0007 RETURN T2
LIVE RANGES:
     2: 0002 - 0003 (new)

holdsAnything:
     ; (lines=5, args=1, vars=2, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 T2 = INIT_ARRAY 1 (packed) CV0($a) NEXT
0002 CV1($p) = QM_ASSIGN T2
0003 T2 = FETCH_DIM_R CV1($p) int(0)
0004 RETURN T2

wouldGrow:
     ; (lines=17, args=2, vars=3, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 CV1($k) = RECV 2
0002 T3 = INIT_ARRAY 5 (packed) CV0($a) NEXT
0003 T3 = ADD_ARRAY_ELEMENT CV0($a) NEXT
0004 T3 = ADD_ARRAY_ELEMENT CV0($a) NEXT
0005 T3 = ADD_ARRAY_ELEMENT CV0($a) NEXT
0006 T3 = ADD_ARRAY_ELEMENT CV0($a) NEXT
0007 CV2($p) = QM_ASSIGN T3
0008 JMPZ CV1($k) 0015
0009 T3 = INIT_ARRAY 5 (packed) CV0($a) NEXT
0010 T3 = ADD_ARRAY_ELEMENT CV0($a) NEXT
0011 T3 = ADD_ARRAY_ELEMENT CV0($a) NEXT
0012 T3 = ADD_ARRAY_ELEMENT CV0($a) NEXT
0013 T3 = ADD_ARRAY_ELEMENT string("e") NEXT
0014 ASSIGN CV2($p) T3
0015 T3 = FETCH_DIM_R CV2($p) int(4)
0016 RETURN T3
LIVE RANGES:
     3: 0003 - 0007 (tmp/var)
     3: 0010 - 0014 (tmp/var)

hasDestructor:
     ; (lines=7, args=0, vars=1, tmps=1)
     ; (after optimizer)
     ; %s
0000 V1 = NEW 0 string("Noisy")
0001 DO_FCALL
0002 CV0($p) = QM_ASSIGN V1
0003 ASSIGN_OBJ CV0($p) string("x")
0004 OP_DATA int(1)
0005 T1 = FETCH_OBJ_R CV0($p) string("x")
0006 RETURN T1
LIVE RANGES:
     1: 0001 - 0002 (new)
destroyed
int(3)
int(2)
int(5)
int(1)
