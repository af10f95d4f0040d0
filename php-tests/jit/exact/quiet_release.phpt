--TEST--
Closures, and objects with dynamic properties or magic accessors, die without an exit unless they hold a destructor
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Quiet { function __construct(public $name) {} function closure() { return fn () => $this; } }
class Noisy extends Quiet { function __destruct() { note("$this->name in " . frames(debug_backtrace())); } }
class Magic { public $held; function __get($name) { return 1; } }
function drop($box) { $box->held = null; }
function made($kind, $class)
{
    [$first, $second, $magic] = [new $class('first'), new $class('second'), new Magic];
    $magic->held = $magic->{fresh('missing')} ? $first : null;
    return (object) ['held' => match ($kind) {
        'captured' => function () use ($second, $first) {},
        'this' => $first->closure(),
        'dynamic' => (object) ['b' => $second, 'a' => $first],
        'magic' => $magic,
    }];
}
function outer($box) { drop($box); return 1; }
array_map(fn () => attempt('outer', [made('captured', 'Quiet')]), range(1, 200));
foreach (['Quiet', 'Noisy'] as $class) {
    foreach (['captured', 'this', 'dynamic', 'magic'] as $kind) {
        echo "$kind, $class: ", attempt('outer', [made($kind, $class)], watchExits: true), "\n";
    }
}
?>
--EXPECT--
captured, Quiet: 1 native
this, Quiet: 1 native, exited
dynamic, Quiet: 1 native
magic, Quiet: 1 native
captured, Noisy: 1 {second in Noisy->__destruct[]:6 < drop[stdClass]:18 < outer[stdClass]; first in Noisy->__destruct[]:6 < drop[stdClass]:18 < outer[stdClass]} native, exited
this, Noisy: 1 {first in Noisy->__destruct[]:6 < drop[stdClass]:18 < outer[stdClass]} native, exited
dynamic, Noisy: 1 {second in Noisy->__destruct[]:6 < drop[stdClass]:18 < outer[stdClass]; first in Noisy->__destruct[]:6 < drop[stdClass]:18 < outer[stdClass]} native, exited
magic, Noisy: 1 {first in Noisy->__destruct[]:6 < drop[stdClass]:18 < outer[stdClass]} native, exited
