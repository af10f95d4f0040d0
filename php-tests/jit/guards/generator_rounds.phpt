--TEST--
foreach resumes a generator directly, whatever that yields, delegates to or throws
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
function leaves($tree) { foreach ($tree as $key => $node) { if (is_array($node)) yield from leaves($node); elseif ($node === 0) throw new Exception(note(frames(debug_backtrace())) ?? ''); else yield $key => $node; } }
function &referring($list) { foreach ($list as &$each) yield $each; }
function spliced($list) { yield from $list; yield from new ArrayIterator($list); }
function walked($make, $input) { $all = []; foreach ($make($input) as $key => $value) $all[] = [$key, $value]; return $all; }
function meddling($list, $at) { $all = []; foreach ($generator = leaves($list) as $value) { $all[] = $value; if ($value === $at) $generator->next(); } return $all; }
survives('walked', ['leaves', [1, [2, [3]], 4]], ['leaves', []], ['leaves', ['k' => fresh('a'), 1.5]], ['leaves', [1, [0]]], ['referring', [1, 2]], ['spliced', [1, 2]], [fn ($list) => new ArrayIterator($list), [1]]);
survives('meddling', [[1, 2, 3], -1], [[1, 2, 3], 1], [[1, [2], 3], 3]);
?>
--EXPECT--
walked('leaves', [1, [2, [3]], 4]) => [[0, 1], [0, 2], [0, 3], [2, 4]] native
  left to the engine: FE_FREE, FE_RESET_R, GENERATOR_CREATE, GENERATOR_RETURN, YIELD_FROM
walked('leaves', []) => [] native
walked('leaves', ['k': 'a', 0: 1.5]) => [['k', 'a'], [0, 1.5]] native
walked('leaves', [1, [0]]) => Exception at 3 {leaves[[0]]:3 < leaves[[1, [0]]]:6 < walked['leaves', [1, [0]]]} native
walked('referring', [1, 2]) => [[0, 1], [1, 2]] native
walked('spliced', [1, 2]) => [[0, 1], [1, 2], [0, 1], [1, 2]] native
walked(Closure, [1]) => [[0, 1]] native
meddling([1, 2, 3], -1) => [1, 2, 3] native
  left to the engine: FE_FREE, FE_RESET_R, GENERATOR_CREATE, GENERATOR_RETURN
meddling([1, 2, 3], 1) => [1, 3] native
meddling([1, [2], 3], 3) => [1, 2, 3] native
