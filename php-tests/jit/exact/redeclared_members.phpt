--TEST--
Redeclaring a protected property can hide it from the other descendants
--INI--
tusk.jit=tracing
tusk.jit_hot_func=40
tusk.jit_hot_loop=40
tusk.jit_exclude=steady.inc
--FILE--
<?php
require __DIR__ . '/steady.inc';
class Base { protected $x = 1; }
class Again extends Base { protected $x = 2; }
class Plain extends Base {}
class Cousin extends Base {
    function peek(Base $other) { return $other->x; }
    function poke(Base $other) { return $other->x = 3; }
}
function attempt($method, $other) { try { return (new Cousin)->$method($other); } catch (Error) { return 'hidden'; } }
function interpreted($method, $other) { try { return Closure::bind(eval("return fn () => \$other->x" . ($method === 'poke' ? ' = 3;' : ';')), null, Cousin::class)(); } catch (Error) { return 'hidden'; } }
function related() { foreach (['peek', 'poke'] as $method) note([attempt($method, new Base), attempt($method, new Plain)]); }
function redeclared() { foreach (['peek', 'poke'] as $method) note(attempt($method, new Again) === interpreted($method, new Again)); }
steady('related');
steady('redeclared');
?>
--EXPECT--
related: [1,1], [3,3]
redeclared: true, true
