--TEST--
Unused work goes; warnings, destructors and what a backtrace or a catch can see stay
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="unused,mayWarn,holdsObject,parameter,caught"
--FILE--
<?php
function unused(int $n) { $square = $n * $n; $list = []; $list['key'] = $square; for ($i = 0, $count = 0; $i < $n; $i++) $count++; }
function mayWarn($n) { $square = $n * $n; }
function holdsObject($object) { $lock = $object; }
function parameter(int $n) { $n = 5; return func_get_args(); }
function caught($task) { try { $step = 1; $task(); $step = 2; } catch (Error) { return $step; } }
var_dump(parameter(1), caught('missing'));
?>
--EXPECTF--
unused:
     ; (lines=7, args=1, vars=2, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($n) = RECV 1
0001 CV1($i) = QM_ASSIGN int(0)
0002 JMP 0004
0003 PRE_INC CV1($i)
0004 T2 = IS_SMALLER CV1($i) CV0($n)
0005 JMPNZ T2 0003
0006 RETURN null

mayWarn:
     ; (lines=3, args=1, vars=2, tmps=0)
     ; (after optimizer)
     ; %s
0000 CV0($n) = RECV 1
0001 CV1($square) = MUL CV0($n) CV0($n)
0002 RETURN null

holdsObject:
     ; (lines=3, args=1, vars=2, tmps=0)
     ; (after optimizer)
     ; %s
0000 CV0($object) = RECV 1
0001 CV1($lock) = QM_ASSIGN CV0($object)
0002 RETURN null

parameter:
     ; (lines=4, args=1, vars=1, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($n) = RECV 1
0001 CV0($n) = QM_ASSIGN int(5)
0002 T1 = FUNC_GET_ARGS
0003 RETURN T1

caught:
     ; (lines=9, args=1, vars=2, tmps=0)
     ; (after optimizer)
     ; %s
0000 CV0($task) = RECV 1
0001 CV1($step) = QM_ASSIGN int(1)
0002 INIT_DYNAMIC_CALL 0 CV0($task)
0003 DO_FCALL
0004 CV1($step) = QM_ASSIGN int(2)
0005 JMP 0008
0006 CATCH string("Error")
0007 RETURN CV1($step)
0008 RETURN null
EXCEPTION TABLE:
     0001, 0006, -, -
array(1) {
  [0]=>
  int(5)
}
int(1)
