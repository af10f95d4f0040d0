--TEST--
Native callers stay native when an exception is caught below them
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Noisy { function __construct(public $name, public $throws = false) {} function __destruct() { note($this->name); if ($this->throws) throw new LogicException; } }
function thrower($depth, $kind) { $local = $kind === 'noisy' ? new Noisy("local $depth", $depth === 1) : null; return $depth ? thrower($depth - 1, $kind) + 1 : match ($kind) { 'none' => 0, 'builtin' => intdiv(1, $depth), 'error' => throw new Error, default => throw new RuntimeException }; }
function catcher($kind) { try { return thrower(2, $kind); } catch (LogicException) { return -1; } catch (RuntimeException | DivisionByZeroError $error) { return $error->getLine(); } }
function small($kind) { try { return thrower(0, $kind); } catch (RuntimeException) { return -2; } }
function cleaner($kind) { try { return thrower(1, $kind); } finally { note('finally'); } }
function guarded($kind) { try { return cleaner($kind); } catch (RuntimeException) { return -3; } }
function callers($function, $depth, $kind) { return $depth ? callers($function, $depth - 1, $kind) * 2 + $depth : $function($kind) + small('plain'); }
survives('callers', ['catcher', 3, 'plain'], ['catcher', 3, 'none'], ['catcher', 3, 'noisy'], ['catcher', 3, 'builtin'], ['catcher', 3, 'error'], ['guarded', 3, 'plain'], ['guarded', 3, 'error']);
function deep($depth) { return $depth ? deep($depth - 1) + 1 : catcher('plain'); }
survives('deep', [2], [5000]);
function after($depth) { $value = $depth ? after($depth - 1) : catcher('plain'); return ($value * 3 + $depth) % 1000 * 2 % 999 + $depth - 1; }
function oplines_of_callers($depth) { $before = tusk_status()['jit']['native_oplines'] ?? 0; after($depth); return (tusk_status()['jit']['native_oplines'] ?? $depth * 100) - $before; }
warm('after', [4]);
// Each has about six oplines before its call, and eight after it.
var_dump(oplines_of_callers(110) - oplines_of_callers(10) >= 100 * 12);
?>
--EXPECT--
callers('catcher', 3, 'plain') => 27 native
  left to the engine: NEW, THROW
callers('catcher', 3, 'none') => 11 native
callers('catcher', 3, 'noisy') => -13 {local 0; local 1; local 2} native
callers('catcher', 3, 'builtin') => 27 native
callers('catcher', 3, 'error') => Error at 4 native
callers('guarded', 3, 'plain') => -29 {finally} native
callers('guarded', 3, 'error') => Error at 4 {finally} native
deep(2) => 6 native
  left to the engine: NEW, THROW
deep(5000) => 5004 native
after(4) => 485 native
  left to the engine: NEW, THROW
bool(true)
