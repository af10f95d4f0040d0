--TEST--
Variables, properties and elements that are references only sometimes, and arguments by reference
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=ir,counts
tusk.dump_filter=variable
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Holder { public array $list = []; public int $number = 0; public readonly array $fixed; function __construct() { $this->fixed = []; } }
function variable() { static $turn = 0; $list = [1]; if ($turn++ & 1) $alias = &$list; $copy = $list; $list[0]++; return [$copy, $list]; }
function property($holders) { foreach ($holders as $holder) { $holder->list = []; $holder->list[] = 1; } return [$holders[0]->list, $holders[1]->list]; }
function argument($holder, $grid) { put($holder->number, 1); put($grid[0][1], $holder->number); return $grid; }
function wrongType($holder, $value) { put($holder->number, $value); return $holder->number; }
function fixed($holder, $touches) { if ($touches) put($holder->fixed, []); return 1; }
function interrupted($grid, $divisor) { put($grid[intdiv(1, $divisor)], $grid[0]); return $grid; }
// Declared late, so that the compiler cannot tell how it takes its arguments.
if (true) { function put(&$place, $value) { $place = $value; } }
$holders = [new Holder, new Holder];
$alias = &$holders[1]->list;
dumped();
warm('variable', []);
warm('property', [$holders]);
survives('argument', [new Holder, [[0]]], [new Holder, null], [new Holder, 'text']);
survives('wrongType', [new Holder, 1], [new Holder, '2'], [new Holder, 'x']);
survives('fixed', [new Holder, false], [new Holder, true]);
survives('interrupted', [[5], 1], [[5], 0], [[5], '1']);
echo preg_match_all('/\b(Step|Handler)\b/', section(dumped(), 'ir', 'variable')), " handlers for the variable\n";
?>
--EXPECT--
variable() => [[1], [2]] native
property([Holder, Holder]) => [[1], [1]] native
  left to the engine: ASSIGN_OBJ
argument(Holder, [[0]]) => [[0, 1]] native
  left to the engine: ASSIGN
argument(Holder, NULL) => [[1: 1]] native
argument(Holder, 'text') => Error at 6 native
wrongType(Holder, 1) => 1 native
  left to the engine: ASSIGN
wrongType(Holder, '2') => 2 native
wrongType(Holder, 'x') => TypeError at 11 native
fixed(Holder, false) => 1 native
fixed(Holder, true) => Error at 8 native
interrupted([5], 1) => [5, 5] native
interrupted([5], 0) => DivisionByZeroError at 9 native
interrupted([5], '1') => [5, 5] native
0 handlers for the variable
