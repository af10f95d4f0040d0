--TEST--
The check of a result's type unwraps a reference where the engine does
--INI--
tusk.jit=tracing
tusk.jit_hot_func=40
tusk.jit_hot_loop=40
tusk.jit_exclude=steady.inc
--FILE--
<?php
require __DIR__ . '/steady.inc';
function number(&$x): int { foreach ([new Noisy('n', function () use (&$x) { $x = 2; })] as $_) { unset($_); return $x; } }
function box(&$x): Box { foreach ([new Noisy('b', function () use (&$x) { $x = 2; })] as $_) { unset($_); return $x; } }
function widened(&$x): float { return $x; }
// Whether a value that is in the type's mask stays behind its reference differs even between patch releases.
$five = 5;
define('INTERPRETED', number($five));
function scalar() { $x = 5; note(number($x) === INTERPRETED); }
function instance() { $x = new Box; note(box($x) instanceof Box); }
function converted() { $x = 5; note([is_float(widened($x)), is_int($x)]); }
steady('scalar');
steady('instance');
steady('converted');
?>
--EXPECT--
scalar: ~n, ~n done, true
instance: ~b, ~b done, true
converted: [true,true]
