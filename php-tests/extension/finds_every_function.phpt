--TEST--
Without opcache, closures, methods, conditional functions and eval'd code are each optimized once
--FILE--
<?php
abstract class Base { function inherited() { return fn () => function () {}; } abstract function missing(); }
class Child extends Base { function missing() {} }
trait Shared { function borrowed() {} }
class User { use Shared; }
function plain() { return new class { function anonymous() {} }; }
if (true) { function conditional() {} }

var_dump(tusk_status()['optimizer']['functions']);
eval('class Late extends Child { function own() {} }');
var_dump(tusk_status()['optimizer']['functions']);
?>
--EXPECT--
int(9)
int(11)
