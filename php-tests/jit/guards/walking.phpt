--TEST--
array_walk() follows its array as the callback changes that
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
class Typed { public int $a = 1; public int $unset; public $b = 2; }
function walked($array, $callback) { $copy = $array; $GLOBALS['walked'] = &$array; return [array_walk($array, $callback), $array, $copy]; }
function extra($array, $callback) { array_walk($array, $callback, fresh('extra')); return $array; }
function doubled(&$value) { $value *= 2; }
survives('walked', [[1, 'k' => 2], function (&$value, $key) { $value .= $key; }], [[1, 2], 'doubled'], [[1, 2], fn ($value) => $value++], [[], 'doubled'], [[1], 'strlen'],
    [[1, 2, 3], function ($value) { note($value); unset($GLOBALS['walked'][1]); }],
    [[1, 2], function ($value) { note($value); if ($value === 1) $GLOBALS['walked']['more'] = 3; }],
    [[1, 2], function ($value) { note($value); if ($value === 1) $GLOBALS['walked'] = [5, 6]; }],
    [[1, 2], function ($value) { $GLOBALS['walked'] = 0; }],
    [[0], function (&$value, $key) { note($key); if ($key === 0) $GLOBALS['walked'] = new Typed; else $value = '7'; note($value); }],
    [[1, 2], function (&$value) { $value = new Noisy('element'); $GLOBALS['walked'] = []; return new Noisy('result'); }],
    [[1, 2], function ($value) { note(frames(debug_backtrace())); throw new Exception; }],
    [[1], function (&$value, &$key) {}]);
survives('extra', [[1, 2], fn (&$value, $key, $extra) => $value = "$key$extra"], [[1], fn (&$value, $key, &$extra) => $value = $extra]);
?>
--EXPECT--
walked([0: 1, 'k': 2], Closure) => [true, [0: '10', 'k': '2k'], [0: 1, 'k': 2]] native
  left to the engine: ASSIGN_OP, ASSIGN_REF, FETCH_W
walked([1, 2], 'doubled') => [true, [2, 4], [1, 2]] native
walked([1, 2], Closure) => [true, [1, 2], [1, 2]] native
walked([], 'doubled') => [true, [], []] native
walked([1], 'strlen') => ArgumentCountError at 5 native
walked([1, 2, 3], Closure) => [true, [0: 1, 2: 3], [1, 2, 3]] {1; 3} native
walked([1, 2], Closure) => [true, [0: 1, 1: 2, 'more': 3], [1, 2]] {1; 2; 3} native
walked([1, 2], Closure) => [true, [5, 6], [1, 2]] {1; 5; 6} native
walked([1, 2], Closure) => TypeError at 5 native
walked([0], Closure) => [true, Typed, [0]] {0; 0; a; 7; b; 7} native
walked([1, 2], Closure) => [true, [], [1, 2]] {result; element} native
walked([1, 2], Closure) => Exception at 15 {closure[1, 0] < array_walk[[1, 2], Closure]:5 < walked[[1, 2], Closure]} native
walked([1], Closure) => [true, [1], [1]] {warning at 5} native
extra([1, 2], Closure) => ['0extra', '1extra'] native
extra([1], Closure) => ['extra'] {warning at 6} native
