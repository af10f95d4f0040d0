--TEST--
Temporaries, variables and literals are shared or dropped
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="crowded,namedLocals"
--FILE--
<?php
function crowded($a, $b) {
    $gone = 1;
    echo $a[0] + $a[1], $b['1'] + $b[1], "<$a[0]|$a[1]|$b[1]>";
}
function namedLocals() { $kept = 1; return get_defined_vars(); }
crowded([1, 2], [3, 4]);
var_dump(namedLocals());
echo "literals: ", tusk_status()['optimizer']['passes']['literals'] >= 5 ? 'merged' : 'kept', "\n";
?>
--EXPECTF--
crowded:
     ; (lines=22, args=2, vars=2, tmps=7)
     ; (after optimizer)
     ; %s
0000 CV0($a) = RECV 1
0001 CV1($b) = RECV 2
0002 T2 = FETCH_DIM_R CV0($a) int(0)
0003 T3 = FETCH_DIM_R CV0($a) int(1)
0004 T4 = ADD T2 T3
0005 ECHO T4
0006 T4 = FETCH_DIM_R CV1($b) int(1)
0007 T3 = FETCH_DIM_R CV1($b) int(1)
0008 T2 = ADD T4 T3
0009 ECHO T2
0010 T5 = ROPE_INIT 7 string("<")
0011 T2 = FETCH_DIM_R CV0($a) int(0)
0012 T5 = ROPE_ADD 1 T5 T2
0013 T5 = ROPE_ADD 2 T5 string("|")
0014 T2 = FETCH_DIM_R CV0($a) int(1)
0015 T5 = ROPE_ADD 3 T5 T2
0016 T5 = ROPE_ADD 4 T5 string("|")
0017 T2 = FETCH_DIM_R CV1($b) int(1)
0018 T5 = ROPE_ADD 5 T5 T2
0019 T2 = ROPE_END 6 T5 string(">")
0020 ECHO T2
0021 RETURN null
LIVE RANGES:
     2: 0003 - 0004 (tmp/var)
     4: 0007 - 0008 (tmp/var)
     5: 0010 - 0019 (rope)

namedLocals:
     ; (lines=4, args=0, vars=1, tmps=1)
     ; (after optimizer)
     ; %s
0000 ASSIGN CV0($kept) int(1)
0001 INIT_FCALL 0 %d string("get_defined_vars")
0002 V1 = DO_ICALL
0003 RETURN V1
38<1|2|4>array(1) {
  ["kept"]=>
  int(1)
}
literals: merged
