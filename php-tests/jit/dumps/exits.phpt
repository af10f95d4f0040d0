--TEST--
tusk.dump=exits names the guard that failed, with its place
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=exits
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Box { public int $value = 1; }
class Other { public $padding; public $value = 2; }
class Holder { public $held; public $list; }
class Blank { public int $value; function __set($name, $value) { note("set $name"); } }
class Noisy { function __destruct() { note('freed'); } }
class Small { private $size = 1; }
class Large { private $padding; private $size = 9; }
function branch($n) { if ($n < 0) $n = -$n; return $n; }
function sum($a, $b) { return $a + $b; }
function shift($n, $by) { return $n << $by; }
function at($list, $index) { return $list[$index]; }
function write($box) { $box->list[0] = 9; return $box->list; }
function unbox($box) { return $box->value; }
function apply($function) { return $function(); }
function replace($holder, $next) { $holder->held = $next; return 1; }
function imported($removed) { unset($GLOBALS[$removed]); global $count; return $count; }
function initialise($blank) { $copy = clone $blank; return $copy->value = 1; }
function exits(string $function, array $usual, array ...$breaking) {
    warm($function, $usual);
    foreach ($breaking as $arguments) {
        dumped();
        report($function, $arguments, [attempt($function, $arguments, watchExits: true)]);
        echo '  ', preg_replace('/{closure.*}/', '{closure}', str_replace(__FILE__, 'file', strtok(dumped(), "\n"))), "\n";
    }
}
dumped();
$holder = new Holder; $holder->list = range(1, 2);
$sharing = new Holder; $sharing->list = $kept = range(1, 2);
$noisy = new Holder; $noisy->held = new Noisy;
$peek = function () { return $this->size; };
exits('branch', [1], [-1]);
exits('sum', [1, 2], [1.5, 2], [PHP_INT_MAX, 1]);
exits('shift', [1, 2], [1, 64]);
exits('at', [[1, 2], 1], [['a' => 0, 1 => 5], 1], [[1, 2], 2]);
exits('write', [$holder], [$sharing]);
exits('unbox', [new Box], [new Other]);
exits('apply', [$peek->bindTo(new Small, Small::class)], [$peek->bindTo(new Large, Large::class)], [fn () => 2]);
$count = 1;
exits('imported', ['other'], ['count']);
exits('replace', [$holder, $holder->held = new Box], [$noisy, new Box]);
$unset = new Blank; unset($unset->value);
exits('initialise', [new Blank], [$unset]);
echo show($kept), "\n";
?>
--EXPECT--
branch(1) => 1 native
branch(-1) => 1 native, exited
  exit at MUL in branch (file:10): this code had not run
sum(1, 2) => 3 native
sum(1.5, 2) => 3.5 native, exited
  exit at ADD in sum (file:11): a value has another type
sum(9223372036854775807, 1) => 9.223372036854776E+18 native, exited
  exit at ADD in sum (file:11): an integer overflows
shift(1, 2) => 4 native
shift(1, 64) => 0 native, exited
  exit at SL in shift (file:12): an operand is outside the fast path's range
at([1, 2], 1) => 2 native
at(['a': 0, 1: 5], 1) => 5 native, exited
  exit at FETCH_DIM_R in at (file:13): an array has another layout
at([1, 2], 2) => NULL {warning at 13} native, exited
  exit at FETCH_DIM_R in at (file:13): an element is missing or has another type
write(Holder) => [9, 2] native
write(Holder) => [9, 2] native, exited
  exit at ASSIGN_DIM in write (file:14): an array or reference is shared
unbox(Box) => 1 native
unbox(Other) => 2 native, exited
  exit at FETCH_OBJ_R in unbox (file:15): an object has another class
apply(Closure) => 1 native
apply(Closure) => 9 native, exited
  exit at FETCH_OBJ_R in Large::{closure} (file:32): the function runs in another class
apply(Closure) => 2 native, exited
  exit at DO_FCALL in apply (file:16): a name or callable means something else
imported('other') => 1 native
imported('count') => NULL native, exited
  exit at BIND_GLOBAL in imported (file:18): a name is not resolved yet
replace(Holder, Box) => 1 native
replace(Holder, Box) => 1 {freed} native, exited
  exit at ASSIGN_OBJ in replace (file:17): freeing a value runs other code
initialise(Blank) => 1 native
initialise(Blank) => 1 {set value} native, exited
  exit at ASSIGN_OBJ in initialise (file:19): a property is unset, restricted or has another type
[1, 2]
