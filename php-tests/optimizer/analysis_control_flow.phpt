--TEST--
Blocks, dominators, nested and irreducible loops, handlers and liveness
--INI--
tusk.jit=off
tusk.dump=ssa
tusk.dump_filter="nested,irreducible,guarded"
--FILE--
<?php
function nested($rows, $unused) {
    foreach ($rows as $row) {
        while ($row) {
            $row = $row[0];
        }
    }
}
function irreducible($enter, $more) {
    if ($enter) goto second;
    first: echo 1;
    second: echo 2;
    if ($more) goto first;
}
function guarded($task) {
    $steady = 1;
    $changed = 1;
    try {
        $changed = 2;
        $task->run();
    } catch (Exception) {
        return $steady + $changed;
    }
}
?>
--EXPECTF--
nested: ; (ssa)
b0: to b1 b6, live $rows $unused $row
  RECV -> $rows.4: any
  RECV -> $unused.5: any
  FE_RESET_R $rows.4 -> T.6: ref|any
b1: to b2 b6, below b0, in loop b1, live $row
  phi $row.7 $row.3 -> $row.0: undef|null|false|int|float|string|array|object|resource of int|string => any
  FE_FETCH_R T.6 $row.0 -> $row.8: any
b2: to b4, below b1, in loop b1, live $row
  JMP
b3: to b4, below b4, in loop b4 b1, live $row
  pi $row.2 -> $row.1: true|int|float|string|array|object|resource of int|string => any
  FETCH_DIM_R $row.1 0 -> T.9: any
  ASSIGN $row.1 T.9 -> $row.10: any
b4: to b5 b3, below b2, in loop b4 b1, live $row
  phi $row.8 $row.10 -> $row.2: any
  JMPNZ $row.2
b5: to b1, below b4, in loop b1, live $row
  pi $row.2 -> $row.3: null|false|int|float|string|array|object|resource of int|string => any
  JMP
b6: below b0
  FE_FREE T.6
  RETURN null
returns null

irreducible: ; (ssa)
b0: to b1 b2, live $enter $more
  RECV -> $enter.0: any
  RECV -> $more.1: any
  JMPNZ $enter.0
b1: to b2, below b0, live $more
  ECHO 1
b2: to b3 b1, below b0, live $more
  ECHO 2
  JMPNZ $more.1
b3: below b2
  RETURN null
returns null

guarded: ; (ssa)
b0: to b1, live $task
  RECV -> $task.1: any
  ASSIGN $steady.2 1 -> $steady.3: int = 1
  ASSIGN $changed.4 1 -> $changed.5: int = 1
b1: to b4, handler b2, below b0, live $task $steady $changed
  ASSIGN $changed.5 2 -> $changed.6: int = 2
  INIT_METHOD_CALL $task.1 "run"
  DO_FCALL
  JMP
b2: to b3, below b1, live $steady $changed
  unknown -> $changed.0: undef|any
  CATCH "Exception"
b3: below b2, live $steady $changed
  ADD $steady.3 $changed.0 -> T.7: any
  RETURN T.7
b4: below b1
  RETURN null
returns any
