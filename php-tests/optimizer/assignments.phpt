--TEST--
Results go straight to variables that hold nothing to release
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="counted,arms,appended,releases,seenByCatch"
--FILE--
<?php
function counted(int $a, int $b) { $sum = $a & $b; $sum = $sum + 1; $sum *= 2; $sum++; return $sum; }
function arms($flag, float $a) { $pick = $flag ? $a * 2 : 0.5; return [$pick]; }
function appended(string $text, $more) { $all = $text . '-'; $all = $all . $more; return $all; }
function releases($a) { $held = Box::$first; $held = Box::$second; return $held; }
function seenByCatch($a) { $n = 1; try { $n = $a % 0; } catch (Error) {} return $n; }
var_dump(counted(3, 6), appended('a', 'b'), seenByCatch(1));
?>
--EXPECTF--
counted:
     ; (lines=7, args=2, vars=3, tmps=0)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 CV1($b) = RECV 2
0002 CV2($sum) = BW_AND CV0($a) CV1($b)
0003 CV2($sum) = ADD CV2($sum) int(1)
0004 CV2($sum) = MUL CV2($sum) int(2)
0005 PRE_INC CV2($sum)
0006 RETURN CV2($sum)

arms:
     ; (lines=8, args=2, vars=3, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($flag) = RECV 1
0001 CV1($a) = RECV 2
0002 JMPZ CV0($flag) 0005
0003 CV2($pick) = MUL CV1($a) int(2)
0004 JMP 0006
0005 CV2($pick) = QM_ASSIGN float(0.5)
0006 T3 = INIT_ARRAY 1 (packed) CV2($pick) NEXT
0007 RETURN T3

appended:
     ; (lines=5, args=2, vars=3, tmps=0)
     ; (after optimizer)
     ; %s
0000 CV0($text) = RECV 1
0001 CV1($more) = RECV 2
0002 CV2($all) = FAST_CONCAT CV0($text) string("-")
0003 ASSIGN_OP (CONCAT) CV2($all) CV1($more)
0004 RETURN CV2($all)

releases:
     ; (lines=5, args=1, vars=2, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 CV1($held) = FETCH_STATIC_PROP_R string("first") string("Box")
0002 T2 = FETCH_STATIC_PROP_R string("second") string("Box")
0003 ASSIGN CV1($held) T2
0004 RETURN CV1($held)

seenByCatch:
     ; (lines=7, args=1, vars=2, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 CV1($n) = QM_ASSIGN int(1)
0002 T2 = MOD CV0($a) int(0)
0003 CV1($n) = QM_ASSIGN T2
0004 JMP 0006
0005 CATCH string("Error")
0006 RETURN CV1($n)
EXCEPTION TABLE:
     0002, 0005, -, -
int(7)
string(3) "a-b"
int(1)
