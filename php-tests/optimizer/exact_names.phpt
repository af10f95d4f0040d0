--TEST--
A name is resolved early only where it cannot come to mean something else
--INI--
tusk.jit=off
--FILE--
<?php
namespace Library;
function twice() {
    $first = strrev('ab') . PHP_EOL;
    eval('namespace Library; function strrev($text) { return "local"; } const PHP_EOL = "|";');
    return $first . strrev('ab') . PHP_EOL;
}
echo twice(), "\n";
class Base {
    const NAME = 'base';
    public int $size = 1;
    function value() { return 1; }
    static function make() { return new static; }
    function viaOverride(): int { return $this->value(); }
    function closure() { return function (): self { return $this; }; }
    function takes($argument) {}
    function sendsExtra() { $local = 1; $this->takes(0, $local); return $local; }
}
class Child extends Base {
    function value() { return '7'; }
    function takes($argument, &$extra = null) { $extra = 'changed'; }
}
var_dump((new Child)->viaOverride(), (new Child)->sendsExtra());
try { \Closure::bind((new Base)->closure(), new \stdClass, Base::class)(); } catch (\TypeError) { echo "not a Base\n"; }
trait Counts { function size(): string { return $this->size; } }
class Text { use Counts; public int $size = 3; }
var_dump((new Text)->size());
echo tusk_status()['optimizer']['oplines_after'] < tusk_status()['optimizer']['oplines_before'] ? "optimized\n" : "untouched\n";
?>
--EXPECT--
ba
local|
int(7)
string(7) "changed"
not a Base
string(1) "3"
optimized
