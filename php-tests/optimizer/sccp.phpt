--TEST--
Constants, partly known arrays, and branches decided by value, type or range
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="throughBranches,partlyKnown,byType,byRange,table"
--FILE--
<?php
function throughBranches($flag) {
    $a = 3;
    if ($flag) $b = $a * 2; else $b = 6;
    return $b > 5 ? strtoupper('yes') . $b : 'no';
}
function partlyKnown(int $size) { $options = ['mode' => 'fast', 'size' => $size]; echo $options['mode']; return $options; }
function byType(int $n) { return is_string($n) ? 'string' : 'other'; }
function byRange(int $n) { return ($n & 7) < 8 ? 'small' : 'large'; }
function table() { $key = 'b'; return match ($key) { 'a' => 1, 'b' => 2, 'c' => 3 }; }
echo throughBranches(true), ' ', byType(1), ' ', byRange(-1), ' ', table(), "\n";
?>
--EXPECTF--
throughBranches:
     ; (lines=4, args=1, vars=1, tmps=0)
     ; (after optimizer)
     ; %s
0000 CV0($flag) = RECV 1
0001 JMPZ CV0($flag) 0003
0002 RETURN string("YES6")
0003 RETURN string("YES6")

partlyKnown:
     ; (lines=6, args=1, vars=2, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($size) = RECV 1
0001 T2 = INIT_ARRAY 2 string("fast") string("mode")
0002 T2 = ADD_ARRAY_ELEMENT CV0($size) string("size")
0003 CV1($options) = QM_ASSIGN T2
0004 ECHO string("fast")
0005 RETURN CV1($options)
LIVE RANGES:
     2: 0002 - 0003 (tmp/var)

byType:
     ; (lines=2, args=1, vars=1, tmps=0)
     ; (after optimizer)
     ; %s
0000 CV0($n) = RECV 1
0001 RETURN string("other")

byRange:
     ; (lines=2, args=1, vars=1, tmps=0)
     ; (after optimizer)
     ; %s
0000 CV0($n) = RECV 1
0001 RETURN string("small")

table:
     ; (lines=1, args=0, vars=0, tmps=0)
     ; (after optimizer)
     ; %s
0000 RETURN int(2)
YES6 other small 2
