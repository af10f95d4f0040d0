--TEST--
Code that is entered midway allows for dead variables that earlier code never stored
--INI--
tusk.jit=function
tusk.jit_hot_func=2
tusk.jit_hot_loop=2
tusk.jit_exclude=harness.inc
tusk.jit_hot_side_exit=30
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
final class Pair { public function __construct(public readonly int $left, public $right) {} }
function afterFinally($n) {
    $dead = new Pair(1, 0.5);
    $live = new Pair($n, 1.5);
    try {} finally {}
    $dead = $live;
    return $dead->right;
}
function afterCatch($n) {
    $dead = new Pair(1, 0.5);
    $live = new Pair($n, 1.5);
    try { intdiv(1, $n); } catch (Error) {}
    $dead = $live;
    return $dead->right;
}
warm('afterFinally', [1]);
warm('afterCatch', [0]);
?>
--EXPECT--
afterFinally(1) => 1.5 native
afterCatch(0) => 1.5 native
  left to the engine: an exit
