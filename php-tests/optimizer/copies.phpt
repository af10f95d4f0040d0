--TEST--
Copies are read at their source, unless that changes or its lifetime could show
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="copied,tested,originalChanges,keepsAlive"
--FILE--
<?php
function copied(int $n) { $copy = $n; return $copy * $copy; }
function tested($source) { if (($row = $source->next()) === null) return 0; return $row; }
function originalChanges(int $n) { $copy = $n; $n++; return $copy * $n; }
function keepsAlive($object) { $copy = $object; return $copy->id; }
var_dump(copied(3), originalChanges(3));
?>
--EXPECTF--
copied:
     ; (lines=3, args=1, vars=1, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($n) = RECV 1
0001 T1 = MUL CV0($n) CV0($n)
0002 RETURN T1

tested:
     ; (lines=8, args=1, vars=2, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($source) = RECV 1
0001 INIT_METHOD_CALL 0 CV0($source) string("next")
0002 V2 = DO_FCALL
0003 CV1($row) = QM_ASSIGN V2
0004 T2 = TYPE_CHECK (null) CV1($row)
0005 JMPZ T2 0007
0006 RETURN int(0)
0007 RETURN CV1($row)

originalChanges:
     ; (lines=5, args=1, vars=2, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($n) = RECV 1
0001 CV1($copy) = QM_ASSIGN CV0($n)
0002 PRE_INC CV0($n)
0003 T2 = MUL CV1($copy) CV0($n)
0004 RETURN T2

keepsAlive:
     ; (lines=4, args=1, vars=2, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($object) = RECV 1
0001 CV1($copy) = QM_ASSIGN CV0($object)
0002 T2 = FETCH_OBJ_R CV1($copy) string("id")
0003 RETURN T2
int(9)
int(12)
