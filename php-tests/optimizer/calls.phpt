--TEST--
Calls of the file's own functions are specialised, and those of constant functions folded
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="early,later,folded,warns,tooFew,answer"
--FILE--
<?php
function early($list, $other) { later($list[0], $other); return unknown($list[0]); }
function later($value, &$target) { $target = $value; }
function folded($ignored) { return answer($ignored) + 1; }
function warns() { return answer($undefined); }
function tooFew() { return answer(); }
function answer($ignored) { return 42; }
var_dump(folded(1), @warns());
try { tooFew(); } catch (ArgumentCountError) { echo "too few\n"; }
?>
--EXPECTF--
early:
     ; (lines=13, args=2, vars=2, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($list) = RECV 1
0001 CV1($other) = RECV 2
0002 INIT_FCALL 2 %d string("later")
0003 V2 = FETCH_DIM_R CV0($list) int(0)
0004 SEND_VAR V2 1
0005 SEND_REF CV1($other) 2
0006 DO_UCALL
0007 INIT_FCALL_BY_NAME 1 string("unknown")
0008 CHECK_FUNC_ARG 1
0009 V2 = FETCH_DIM_FUNC_ARG CV0($list) int(0)
0010 SEND_FUNC_ARG V2 1
0011 V2 = DO_FCALL_BY_NAME
0012 RETURN V2

later:
     ; (lines=4, args=2, vars=2, tmps=0)
     ; (after optimizer)
     ; %s
0000 CV0($value) = RECV 1
0001 CV1($target) = RECV 2
0002 ASSIGN CV1($target) CV0($value)
0003 RETURN null

folded:
     ; (lines=2, args=1, vars=1, tmps=0)
     ; (after optimizer)
     ; %s
0000 CV0($ignored) = RECV 1
0001 RETURN int(43)

warns:
     ; (lines=4, args=0, vars=1, tmps=0)
     ; (after optimizer)
     ; %s
0000 INIT_FCALL 1 %d string("answer")
0001 SEND_VAR CV0($undefined) 1
0002 DO_UCALL
0003 RETURN int(42)

tooFew:
     ; (lines=3, args=0, vars=0, tmps=0)
     ; (after optimizer)
     ; %s
0000 INIT_FCALL 0 %d string("answer")
0001 DO_UCALL
0002 RETURN int(42)

answer:
     ; (lines=2, args=1, vars=1, tmps=0)
     ; (after optimizer)
     ; %s
0000 CV0($ignored) = RECV 1
0001 RETURN int(42)
int(43)
int(42)
too few
