--TEST--
A closure that is only called is never allocated, and an exit gives it all that it would have had
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=trace,ir
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Noisy { function __construct(public $name) {} function __destruct() { note($this->name); } }
class Scaler {
    private $factor = 3;
    static function name() { return static::class; }
    function scaled($list, $offset) { return array_map(fn ($x) => $x * $this->factor + $offset, $list); }
    function nested($x) { return (fn ($y) => (fn () => $this->factor * $x + $y)())(1); }
    static function named($x) { return (static fn () => $x > 0 ? $x : static::name())(); }
}
class Heir extends Scaler {}
function called($x, $y) { $add = fn ($z) => $x + $z; return $add($y) + $add(1); }
function copied($list) { $get = function () use ($list) { return $list[0]; }; $list[0] = 'changed'; return $get(); }
function bound($x) { $total = 0; $add = function ($y) use (&$total) { $total += $y; }; $add($x); $add($x); return $total; }
function counted($x) { $next = function () use ($x) { static $count = 0; return $x + ++$count; }; return $next() + $next(); }
function scaled($scaler, $list, $offset) { return $scaler->scaled($list, $offset); }
function nested($scaler, $x) { return $scaler->nested($x); }
function named($x) { return Heir::named($x); }
function ordered($x) { [$first, $second] = [new Noisy('first'), new Noisy('second')]; $use = function () use ($second, $first, $x) { return $x + 1; }; $first = $second = null; note($use()); $use = null; note('end'); }
function escaping($x) { $get = fn () => $x; return $x > 0 ? $get() : (new ReflectionFunction($get))->getStaticVariables(); }
function changing($list) { $box = new stdClass; $box->sum = 0; array_map(fn ($x) => $box->sum += $x, $list); return $box->sum; }
function closures_made($function, $arguments) { dumped(); warm($function, $arguments); echo '  closures made: ', preg_match_all('/(Allocate|New)Closure/', section(dumped(), 'ir', $function)) ? 'some' : 'none', "\n"; }
$cases = [
    'called' => [[1, 2], [1, 2.5], [PHP_INT_MAX, 1], [[], 1]],
    'copied' => [[[1]], [[]]],
    'bound' => [[1], [1.5]],
    'counted' => [[1], [0.5]],
    'scaled' => [[new Scaler, [1, 2], 1], [new Heir, [1, 2.5], 1], [new Scaler, [1, []], 1]],
    'nested' => [[new Scaler, 2], [new Heir, 2.5]],
    'named' => [[1], [0]],
    'ordered' => [[1], [1.5]],
    'escaping' => [[1], [0]],
    'changing' => [[[1, 2]], [[1, 2, 0.5]]],
];
foreach ($cases as $function => $others) {
    closures_made($function, array_shift($others));
    foreach ($others as $arguments) {
        report($function, $arguments, [attempt($function, $arguments)]);
    }
}
?>
--EXPECT--
called(1, 2) => 5 native
  closures made: none
called(1, 2.5) => 5.5 native
called(9223372036854775807, 1) => 1.8446744073709552E+19 native
called([], 1) => TypeError at 12 native
copied([1]) => 1 native
  closures made: none
copied([]) => NULL {warning at 13} native
bound(1) => 2 native
  closures made: none
bound(1.5) => 3.0 native
counted(1) => 5 native
  closures made: some
counted(0.5) => 4.0 native
scaled(Scaler, [1, 2], 1) => [4, 7] native
  closures made: none
scaled(Heir, [1, 2.5], 1) => [4, 8.5] native
scaled(Scaler, [1, []], 1) => TypeError at 7 native
nested(Scaler, 2) => 7 native
  closures made: none
nested(Heir, 2.5) => 8.5 native
named(1) => 1 native
  closures made: none
named(0) => 'Heir' native
ordered(1) => NULL {2; second; first; end} native
  closures made: some
ordered(1.5) => NULL {2.5; second; first; end} native
escaping(1) => 1 native
  closures made: none
escaping(0) => ['x': 0] native
changing([1, 2]) => 3 native
  closures made: some
changing([1, 2, 0.5]) => 3.5 native
