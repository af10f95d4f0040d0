--TEST--
An unused result dies while its function is still current, and past that function's catch
--INI--
tusk.jit=tracing
tusk.jit_hot_func=40
tusk.jit_hot_loop=40
tusk.jit_exclude=steady.inc
--FILE--
<?php
require __DIR__ . '/steady.inc';
class Thrower { function __destruct() { throw new Exception; } }
function make($n) { return new Witness; }
function plain() { make(1); }
function wrapped($n) { return [new Witness]; }
function in_literal() { wrapped(2); }
function guarded() { try { return new Thrower; } catch (Exception) { note('caught by the callee'); } }
function throwing() { try { guarded(); } catch (Exception) { note('caught by the caller'); } }
function replaces($n) { $n = [3]; return new Witness; }
function by_name($name = 'replaces') { $name(0); }
function &referenced() { $witness = new Witness; return $witness; }
function passes_on($n) { return referenced(); }
function through_reference($name = 'passes_on') { $name(4); passes_on(5); }
foreach (['plain', 'in_literal', 'throwing', 'by_name', 'through_reference'] as $function) steady($function);
?>
--EXPECT--
plain: ~ in make[1]:5
in_literal: ~ in wrapped[2]:7
throwing: caught by the caller
by_name: ~ in replaces[[3]]:11
through_reference: ~ in passes_on[4]:14, ~ in passes_on[5]:14
