--TEST--
Return types pass through the file's calls, recursion and builtins' arginfo
--INI--
tusk.jit=off
tusk.dump=ssa
tusk.dump_filter="caller,even,odd,builtin,unknown"
--FILE--
<?php
function caller($n) { return even($n); }
function even($n) { return $n ? odd($n) : true; }
function odd($n) { return $n ? even($n) : null; }
function builtin($text) { return strrev($text); }
function unknown() { return declaredElsewhere(); }
?>
--EXPECTF--
even: ; (ssa)
b0: to b1 b2, live $n
  RECV -> $n.1: any
  JMPZ $n.1
b1: below b0, live $n
  pi $n.1 -> $n.0: true|int|float|string|array|object|resource of int|string => any
  INIT_FCALL "odd"
  SEND_VAR $n.0
  DO_UCALL -> T.2: null|true
  RETURN T.2
b2: below b0
  RETURN true
returns null|true

odd: ; (ssa)
b0: to b1 b2, live $n
  RECV -> $n.1: any
  JMPZ $n.1
b1: below b0, live $n
  pi $n.1 -> $n.0: true|int|float|string|array|object|resource of int|string => any
  INIT_FCALL "even"
  SEND_VAR $n.0
  DO_UCALL -> T.2: null|true
  RETURN T.2
b2: below b0
  RETURN null
returns null|true

caller: ; (ssa)
b0: live $n
  RECV -> $n.0: any
  INIT_FCALL "even"
  SEND_VAR $n.0
  DO_UCALL -> T.1: null|true
  RETURN T.1
returns null|true

builtin: ; (ssa)
b0: live $text
  RECV -> $text.0: any
  INIT_FCALL "strrev"
  SEND_VAR $text.0
  DO_ICALL -> T.1: string
  RETURN T.1
returns string

unknown: ; (ssa)
b0:
  INIT_FCALL_BY_NAME "declaredElsewhere"
  DO_FCALL_BY_NAME -> T.0: ref|any
  RETURN T.0
returns any
