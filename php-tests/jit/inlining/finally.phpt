--TEST--
A finally block runs in native code, once for each way into it
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=trace,ir,counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
dumped();
class Noisy { function __construct(public $name) {} function __destruct() { note($this->name); } }

function counted($n, &$tries) { try { return 12 % $n; } catch (DivisionByZeroError) { return -1; } finally { $tries++; } }
function calling($n) { $tries = 0; return [counted($n, $tries), $tries]; }
function pure($n) { try { return $n + 1; } finally { $n = 0; } }
function inlined($n) { return pure($n) * 2; }
function looping($list) { $log = ''; foreach ($list as $each) { try { if ($each === 0) continue; if ($each < 0) break; $log .= $each; } finally { $log .= ';'; } } return $log; }
function nested($n) { $log = []; try { try { return [$log[] = 'value', $n]; } finally { $log[] = 'inner'; if ($n === 0) throw new Exception; } } finally { note($log); } }
function replacing($n) { try { return new Noisy('first'); } finally { if ($n === 0) return 'second'; note('finally'); } }
function retyping($list) { $sum = 0; foreach ($list as $each) { try { $sum += 1; } finally { $sum = $sum * $each; } } return $sum; }
survives('calling', [5], [0], ['x']);
remains('inlined', [5]);
survives('inlined', [5], [PHP_INT_MAX], [[]]);
survives('looping', [[1, 0, 2, -1, 3]], [[]], [[1, [], 2]]);
survives('nested', [1], [0]);
survives('replacing', [1], [0]);
survives('retyping', [[1, 2, 3]], [[1, 0.5, 2]]);
?>
--EXPECT--
calling(5) => [2, 1] native
calling(0) => [-1, 1] native
calling('x') => TypeError at 6 native
inlined(5) => 12 native
  inlined from lines: 8; left: nothing
inlined(5) => 12 native
inlined(9223372036854775807) => 1.8446744073709552E+19 native
inlined([]) => TypeError at 8 native
looping([1, 0, 2, -1, 3]) => '1;;2;;' native
looping([]) => '' native
looping([1, [], 2]) => '1;Array;2;' {warning at 10} native
nested(1) => ['value', 1] {['value', 'inner']} native
nested(0) => Exception at 11 {['value', 'inner']} native
replacing(1) => Noisy {finally; first} native
replacing(0) => 'second' {first} native
retyping([1, 2, 3]) => 15 native
retyping([1, 0.5, 2]) => 4.0 native
