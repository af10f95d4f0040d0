--TEST--
An integer initialiser becomes a float only where no result can tell
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="hidden,returned,signOfZero"
--FILE--
<?php
function hidden(float $step) { $sum = 0; do { $sum = $sum + $step; } while ($sum < 10.0); return $sum; }
function returned(float $step, bool $runs) { $sum = 0; if ($runs) $sum = $sum + $step; return $sum; }
function signOfZero(bool $runs) { $x = 0; if ($runs) $x = 0.5; return $x * -1 * 1.0; }
var_dump(hidden(4.0), returned(1.0, false), signOfZero(false));
?>
--EXPECTF--
hidden:
     ; (lines=6, args=1, vars=2, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($step) = RECV 1
0001 CV1($sum) = QM_ASSIGN float(0)
0002 CV1($sum) = ADD CV1($sum) CV0($step)
0003 T2 = IS_SMALLER CV1($sum) float(10)
0004 JMPNZ T2 0002
0005 RETURN CV1($sum)

returned:
     ; (lines=6, args=2, vars=3, tmps=0)
     ; (after optimizer)
     ; %s
0000 CV0($step) = RECV 1
0001 CV1($runs) = RECV 2
0002 CV2($sum) = QM_ASSIGN int(0)
0003 JMPZ CV1($runs) 0005
0004 CV2($sum) = ADD int(0) CV0($step)
0005 RETURN CV2($sum)

signOfZero:
     ; (lines=7, args=1, vars=2, tmps=2)
     ; (after optimizer)
     ; %s
0000 CV0($runs) = RECV 1
0001 CV1($x) = QM_ASSIGN int(0)
0002 JMPZ CV0($runs) 0004
0003 CV1($x) = QM_ASSIGN float(0.5)
0004 T2 = MUL CV1($x) int(-1)
0005 T3 = MUL T2 float(1)
0006 RETURN T3
float(12)
int(0)
float(0)
