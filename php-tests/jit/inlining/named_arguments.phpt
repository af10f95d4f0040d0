--TEST--
Named arguments go to their positions, and skipped parameters get their defaults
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
const DEPTH = 3;
function box(int $width, $height = 1, $depth = 2) { return [$width, $height, $depth, func_num_args()]; }
function deep($width, $depth = DEPTH, $hollow = false) { return $depth; }
class Tall { function box($height = 5, $width = 6) { return [$height, $width]; } }
class Wide { function box($width = 7, $height = 8) { return [$height, $width]; } }
function skipping($width, $depth) { return box(depth: $depth + 1, width: $width); }
function evaluated() { return deep(1, hollow: true); }
function missing($height) { return box(height: $height); }
function twice($width) { return box($width, width: 2); }
function either($shapes) { foreach ($shapes as $shape) $all[] = $shape->box(width: 1); return $all; }
remains('skipping', [4, 5]);
survives('skipping', [4, 5], ['4', 5], [[], 5], [4, PHP_INT_MAX]);
warm('evaluated', []);
warm('missing', [1]);
warm('twice', [1]);
warm('either', [[new Tall, new Wide]]);
?>
--EXPECT--
skipping(4, 5) => [4, 1, 6, 3] native
  inlined from lines: 5; left: AllocateList
skipping(4, 5) => [4, 1, 6, 3] native
skipping('4', 5) => [4, 1, 6, 3] native
skipping([], 5) => TypeError at 5 native
skipping(4, 9223372036854775807) => [4, 1, 9.223372036854776E+18, 3] native
evaluated() => 3 native
  left to the engine: CHECK_UNDEF_ARGS
missing(1) => ArgumentCountError at 5 native
  left to the engine: CHECK_UNDEF_ARGS
twice(1) => Error at 12 native
  left to the engine: SEND_VAL
either([Tall, Wide]) => [[5, 1], [8, 1]] native
