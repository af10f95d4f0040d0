--TEST--
Class constants are folded unless a subclass, a rebinding or an error could tell
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="hidden,persistent,userDefined,Limits::*,*closure*"
--FILE--
<?php
class Limits {
    function late() { return self::MAX; }
    function fixed() { return static::SEALED; }
    function overridable() { return static::MAX; }
    function rebindable() { return fn() => self::MAX; }
    const MAX = 10;
    final const SEALED = 'sealed';
    private const SECRET = 1;
}
function hidden() { return Limits::SECRET; }
function persistent() { return defined('PHP_EOL'); }
function userDefined() { return LATER; }
const LATER = 1;
var_dump((new Limits)->late(), persistent(), userDefined());
try { hidden(); } catch (Error $error) { echo $error->getMessage(), "\n"; }
?>
--EXPECTF--
hidden:
     ; (lines=2, args=0, vars=0, tmps=1)
     ; (after optimizer)
     ; %s
0000 T0 = FETCH_CLASS_CONSTANT string("Limits") string("SECRET")
0001 RETURN T0

persistent:
     ; (lines=1, args=0, vars=0, tmps=0)
     ; (after optimizer)
     ; %s
0000 RETURN bool(true)

userDefined:
     ; (lines=2, args=0, vars=0, tmps=1)
     ; (after optimizer)
     ; %s
0000 T0 = FETCH_CONSTANT string("LATER")
0001 RETURN T0

Limits::late:
     ; (lines=1, args=0, vars=0, tmps=0)
     ; (after optimizer)
     ; %s
0000 RETURN int(10)

Limits::fixed:
     ; (lines=1, args=0, vars=0, tmps=0)
     ; (after optimizer)
     ; %s
0000 RETURN string("sealed")

Limits::overridable:
     ; (lines=2, args=0, vars=0, tmps=1)
     ; (after optimizer)
     ; %s
0000 T0 = FETCH_CLASS_CONSTANT (static) (exception) string("MAX")
0001 RETURN T0

Limits::rebindable:
     ; (lines=2, args=0, vars=0, tmps=1)
     ; (after optimizer)
     ; %s
0000 T0 = DECLARE_LAMBDA_FUNCTION 0
0001 RETURN T0

%S{closure%S}:
     ; (lines=2, args=0, vars=0, tmps=1)
     ; (after optimizer)
     ; %s
0000 T0 = FETCH_CLASS_CONSTANT (self) (exception) string("MAX")
0001 RETURN T0
int(10)
bool(true)
int(1)
Cannot access private constant Limits::SECRET
