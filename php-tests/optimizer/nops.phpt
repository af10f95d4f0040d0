--TEST--
Removing oplines keeps jumps, tables, try regions, live ranges and smart branches right
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="shifted"
--FILE--
<?php
function shifted($key, $list) {
    foreach ($list as $item) {
        try {
            if (!($item < 3)) throw new Exception;
            switch ($key) { case 'a': echo 'A'; break; case 'b': echo 'B'; break; default: echo '?'; }
        } catch (Exception) {
            echo '!';
        } finally {
            echo ',';
        }
    }
}
echo "\n";
shifted('b', [1, 5]);
shifted('c', [2]);
?>
--EXPECTF--
shifted:
     ; (lines=29, args=2, vars=3, tmps=3)
     ; (after optimizer)
     ; %s
0000 CV0($key) = RECV 1
0001 CV1($list) = RECV 2
0002 V3 = FE_RESET_R CV1($list) 0027
0003 FE_FETCH_R V3 CV2($item) 0027
0004 T4 = IS_SMALLER CV2($item) int(3)
0005 JMPNZ T4 0009
0006 V4 = NEW 0 string("Exception")
0007 DO_FCALL
0008 THROW V4
0009 SWITCH_STRING CV0($key) "a": 0015, "b": 0017, default: 0019
0010 T4 = IS_EQUAL CV0($key) string("a")
0011 JMPNZ T4 0015
0012 T4 = IS_EQUAL CV0($key) string("b")
0013 JMPNZ T4 0017
0014 JMP 0019
0015 ECHO string("A")
0016 JMP 0023
0017 ECHO string("B")
0018 JMP 0023
0019 ECHO string("?")
0020 JMP 0023
0021 CATCH string("Exception")
0022 ECHO string("!")
0023 T5 = FAST_CALL 0025
0024 JMP 0003
0025 ECHO string(",")
0026 FAST_RET T5
0027 FE_FREE V3
0028 RETURN null
LIVE RANGES:
     3: 0003 - 0027 (loop)
     4: 0007 - 0008 (new)
EXCEPTION TABLE:
     0004, 0021, 0025, 0026%wB,!,?,
