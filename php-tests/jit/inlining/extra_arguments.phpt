--TEST--
Variadic calls, surplus arguments and spread lists are inlined, and a backtrace still has them all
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

function total(int ...$sizes) { return $sizes[0] + count($sizes); }
function box($width, $height = 1) { return $width * $height; }
function surplus($first) { $first++; return func_get_args(); }
function watched($first, ...$rest) { if ($first === 0) note(frames(debug_backtrace())); return $rest; }
function bump(&$first, $second) { $first++; }
function spreading($a, $b) { $pair = [$a, $b]; return total(...$pair) + box(...$pair) + count([...$pair, 1]); }
function stored($list) { return box(...$list); }
function listed($a) { return surplus($a, $a + 1, 'c')[1]; }
function traced($first) { return watched($first, fresh('x'), [$first]); }
function ordered($n) { watched($n, new Noisy('a'), new Noisy('b')); note('after'); }
function referring($list) { bump(...$list); return $list; }
function joined($list) { return [0, ...$list, ...$list]; }
function sliced($list, $most) { return call_user_func_array('surplus', array_slice($list, 1, $most)); }
remains('spreading', [3, 4]);
survives('spreading', [3, 4], ['3', 4], [3.5, 4], [[], 4]);
remains('stored', [[3, 4]]);
$three = 3;
survives('stored', [[3, 4]], [[3]], [[]], [[&$three, 4]], [['height' => 2, 'width' => 5]], [[1 => 3, 2 => 4]], [new ArrayIterator([2, 3])]);
remains('listed', [1]);
survives('traced', [1], [0]);
// Whether a destructor still makes it exit depends on how often it has been compiled.
foreach ([1, 0] as $first) report('ordered', [$first], array_unique(array_slice(array_map(fn () => attempt('ordered', [$first]), range(1, 200)), 150)));
warm('referring', [[1, 2]]);
survives('joined', [[1, fresh('b')]], [[]], [['k' => 1, 2]], [[&$three, 4]]);
survives('sliced', [[0, 1, 2, 3], 2], [[0, 1], 2], [[0, 1, 2, 3], -1], [[0, 1, 2], null], [['a' => 0, 'b' => 1, 'c' => 2], 2]);
?>
--EXPECT--
spreading(3, 4) => 20 native
  inlined from lines: 6, 7; left: nothing
spreading(3, 4) => 20 native
spreading('3', 4) => 20 native
spreading(3.5, 4) => 22.0 {deprecated at 6} native
spreading([], 4) => TypeError at 6 native
stored([3, 4]) => 12 native
  inlined from lines: 7; left: PushFrame, Step
stored([3, 4]) => 12 native
stored([3]) => 3 native
stored([]) => ArgumentCountError at 7 native
stored([3, 4]) => 12 native
stored(['height': 2, 'width': 5]) => 10 native
stored([1: 3, 2: 4]) => 12 native
stored(ArrayIterator) => 6 native
listed(1) => 2 native
  inlined from lines: 8; left: nothing
traced(1) => ['x', [1]] native
traced(0) => ['x', [0]] {watched[0, 'x', [0]]:14 < traced[0]} native
ordered(1) => NULL {a; b; after} native
ordered(0) => NULL {watched[0, Noisy, Noisy]:15 < ordered[0]; a; b; after} native
referring([1, 2]) => [2, 2] native
  left to the engine: CHECK_UNDEF_ARGS, SEND_UNPACK
joined([1, 'b']) => [0, 1, 'b', 1, 'b'] native
joined([]) => [0] native
joined(['k': 1, 0: 2]) => [0: 0, 'k': 1, 1: 2, 2: 2] native
joined([3, 4]) => [0, 3, 4, 3, 4] native
sliced([0, 1, 2, 3], 2) => [2, 2] native
sliced([0, 1], 2) => [2] native
sliced([0, 1, 2, 3], -1) => [2, 2] native
sliced([0, 1, 2], NULL) => [2, 2] native
sliced(['a': 0, 'b': 1, 'c': 2], 2) => [2, 2] native
