--TEST--
Unreachable code goes, but for what the engine needs in order to unwind
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="afterReturn,cutShort,lastArm"
--FILE--
<?php
class Held { function __destruct() { echo "released\n"; } }
function afterReturn() { return 1; echo 'never'; }
function cutShort() { return [new Held, throw new Exception]; }
function lastArm($a) { return $a ?? throw new Exception; }
try { cutShort(); } catch (Exception) { echo "caught\n"; }
try { lastArm(null); } catch (Exception) { echo "caught\n"; }
?>
--EXPECTF--
afterReturn:
     ; (lines=1, args=0, vars=0, tmps=0)
     ; (after optimizer)
     ; %s
0000 RETURN int(1)

cutShort:
     ; (lines=8, args=0, vars=0, tmps=2)
     ; (after optimizer)
     ; %s
0000 V0 = NEW 0 string("Held")
0001 DO_FCALL
0002 T1 = INIT_ARRAY 2 (packed) V0 NEXT
0003 V0 = NEW 0 string("Exception")
0004 DO_FCALL
0005 THROW V0
0006 FREE T1
0007 RETURN null
LIVE RANGES:
     0: 0001 - 0002 (new)
     1: 0003 - 0006 (tmp/var)
     0: 0004 - 0005 (new)

lastArm:
     ; (lines=7, args=1, vars=1, tmps=2)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 T1 = COALESCE CV0($a) 0006
0002 V2 = NEW 0 string("Exception")
0003 DO_FCALL
0004 THROW V2
0005 T1 = QM_ASSIGN null
0006 RETURN T1
LIVE RANGES:
     2: 0003 - 0004 (new)
released
caught
caught
