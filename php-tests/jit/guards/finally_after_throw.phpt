--TEST--
A finally block that an exception runs is native code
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
class Noisy { function __construct(public $name) {} function __destruct() { note($this->name); } }
function thrower($throws) { return $throws ? throw new RuntimeException : 1; }
function cleaner($throws, $then, $state = 1) { $local = new Noisy('local'); try { $state *= 2; thrower($throws); $state = 'done'; return [$state]; } finally { note($state); if ($then === 'return') return 'replaced'; if ($then === 'throw') throw new LogicException; } }
function caller($depth, ...$rest) { try { return $depth ? [caller($depth - 1, ...$rest)] : cleaner(...$rest); } catch (LogicException $error) { return get_debug_type($error->getPrevious()); } finally { note($depth); } }
survives('caller', [1, true, ''], [1, false, ''], [1, true, 'return'], [1, true, 'throw'], [1, false, 'throw'], [0, true, '', 0.25]);
function looping($list) { foreach ([...$list] as $each) { try { try { thrower($each); } finally { note("inner $each"); } } finally { note('outer'); } } }
survives('looping', [[0, 1, 0]], [[0]]);
function suspended() { try { yield 1; yield 2; } finally { note('closed'); } }
function abandons($throws) { $generator = suspended(); $generator->current(); return $throws ? $generator->throw(new Error) : 0; }
survives('abandons', [false], [true]);

function light($n) { try { thrower(true); } finally { $n++; } }
function heavy($n) { try { thrower(true); } finally { $n = ((($n * 3 + 1) % 7 * 5 + 2) % 11 * 7 + 3) % 13; $n = ((($n * 3 + 1) % 7 * 5 + 2) % 11 * 7 + 3) % 13; } }
function oplines($function) { warm($function, [1]); $before = tusk_status()['jit']['native_oplines'] ?? null; attempt($function, [1]); return isset($before) ? tusk_status()['jit']['native_oplines'] - $before : null; }
[$heavy, $light] = [oplines('heavy'), oplines('light')];
var_dump(array_column(tusk_explain('heavy')['jit']['entries'], 'native', 'kind')['resume'], !isset($heavy) || $heavy - $light >= 15);
?>
--EXPECT--
caller(1, true, '') => RuntimeException at 4 {2; local; 0; 1} native
  left to the engine: FAST_RET, NEW, THROW
caller(1, false, '') => [['done']] {done; local; 0; 1} native
caller(1, true, 'return') => ['replaced'] {2; local; 0; 1} native
caller(1, true, 'throw') => ['RuntimeException'] {2; local; 0; 1} native
caller(1, false, 'throw') => ['null'] {done; local; 0; 1} native
caller(0, true, '', 0.25) => RuntimeException at 4 {0.5; local; 0} native
looping([0, 1, 0]) => RuntimeException at 4 {inner 0; outer; inner 1; outer} native
  left to the engine: FAST_RET, NEW, THROW
looping([0]) => NULL {inner 0; outer} native
abandons(false) => 0 {closed} native
  left to the engine: FAST_RET, GENERATOR_CREATE
abandons(true) => Error at 11 {closed} native
heavy(1) => RuntimeException at 4 native
  left to the engine: FAST_RET, NEW, THROW
light(1) => RuntimeException at 4 native
  left to the engine: FAST_RET, NEW, THROW
bool(true)
bool(true)
