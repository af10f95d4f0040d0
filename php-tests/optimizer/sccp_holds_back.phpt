--TEST--
Nothing is folded that warns, throws or depends on a setting
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="dividesByZero,needsPrecision,warns,missingKey,builtinThrows,signedZero"
--FILE--
<?php
function dividesByZero() { $zero = 0; return 1 % $zero; }
function needsPrecision() { $third = 1 / 3; return 'x' . $third; }
function warns() { $text = '5 apples'; return $text + 1; }
function missingKey() { $list = [1]; return $list[1]; }
function builtinThrows() { return str_repeat('x', -1); }
function signedZero($flag) { $zero = $flag ? 0.0 : -0.0; return $zero; }
ini_set('precision', '3');
var_dump(needsPrecision(), @warns(), @missingKey(), signedZero(false));
foreach (['dividesByZero', 'builtinThrows'] as $function) {
    try { $function(); } catch (Error $error) { echo $error::class, "\n"; }
}
?>
--EXPECTF--
dividesByZero:
     ; (lines=3, args=0, vars=1, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($zero) = QM_ASSIGN int(0)
0001 T1 = MOD int(1) CV0($zero)
0002 RETURN T1

needsPrecision:
     ; (lines=3, args=0, vars=1, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($third) = QM_ASSIGN float(0.333333)
0001 T1 = FAST_CONCAT string("x") CV0($third)
0002 RETURN T1

warns:
     ; (lines=3, args=0, vars=1, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($text) = QM_ASSIGN string("5 apples")
0001 T1 = ADD CV0($text) int(1)
0002 RETURN T1

missingKey:
     ; (lines=2, args=0, vars=0, tmps=1)
     ; (after optimizer)
     ; %s
0000 T0 = FETCH_DIM_R array(...) int(1)
0001 RETURN null

builtinThrows:
     ; (lines=5, args=0, vars=0, tmps=1)
     ; (after optimizer)
     ; %s
0000 INIT_FCALL 2 %d string("str_repeat")
0001 SEND_VAL string("x") 1
0002 SEND_VAL int(-1) 2
0003 V0 = DO_ICALL
0004 RETURN V0

signedZero:
     ; (lines=6, args=1, vars=2, tmps=0)
     ; (after optimizer)
     ; %s
0000 CV0($flag) = RECV 1
0001 JMPZ CV0($flag) 0004
0002 CV1($zero) = QM_ASSIGN float(0)
0003 JMP 0005
0004 CV1($zero) = QM_ASSIGN float(-0)
0005 RETURN CV1($zero)
string(6) "x0.333"
int(6)
NULL
float(-0)
DivisionByZeroError
ValueError
