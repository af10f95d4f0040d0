--TEST--
A constant haystack becomes a lookup only where the result is exactly PHP's
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="lookup*"
--FILE--
<?php
function lookupStrict($needle) { $set = [1, '1', 'a']; return in_array($needle, $set, true) ? 'y' : 'n'; }
function lookupLoose(string|int|bool|null $needle) { $set = ['a', '']; return in_array($needle, $set) ? 'y' : 'n'; }
function numeric($needle) { $set = ['1', 'a']; return in_array($needle, $set); }
function floats($needle) { $set = [1.0]; return in_array($needle, $set, true); }
function anyNeedle($needle) { $set = ['a']; return in_array($needle, $set); }
anyNeedle(new class { function __toString() { echo debug_backtrace()[1]['function'], "\n"; return 'a'; } });
echo json_encode([array_map('lookupStrict', [1, '1', 1.0, true]), array_map('lookupLoose', [null, 0, true, 'b'])]), "\n";
echo json_encode([numeric('01'), floats(1.0)]), "\n";
echo "changes: ", tusk_status()['optimizer']['passes']['in_array'], "\n";
?>
--EXPECTF--
lookupStrict:
     ; (lines=5, args=1, vars=1, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($needle) = RECV 1
0001 T1 = IN_ARRAY 1 CV0($needle) array(...)
0002 JMPZ T1 0004
0003 RETURN string("y")
0004 RETURN string("n")

lookupLoose:
     ; (lines=5, args=1, vars=1, tmps=1)
     ; (after optimizer)
     ; %s
0000 CV0($needle) = RECV 1
0001 T1 = IN_ARRAY 0 CV0($needle) array(...)
0002 JMPZ T1 0004
0003 RETURN string("y")
0004 RETURN string("n")
in_array
[["y","y","n","n"],["y","n","y","n"]]
[true,true]
changes: 2
