--TEST--
A hooked or interface property can hold more than its declared type
--EXTENSIONS--
simplexml
--SKIPIF--
<?php if (PHP_VERSION_ID < 80400) die('skip needs property hooks'); ?>
--FILE--
<?php
// A set-only property is contravariant.
abstract class A { abstract public int $x { set; } function next() { return $this->x + 1; } }
class B extends A { public int|float $x = 1.5; }
var_dump((new B)->next());
// A child narrows a get-only property, and inherits the hook.
class C { public int|float $x { get => 1.5; } }
class D extends C { public int $x = 1; function next() { return $this->x + 1; } }
var_dump((new D)->next());
// An interface says nothing of its implementer's handlers.
interface HasId { public int $id { get; } }
class N extends SimpleXMLElement implements HasId { public int $id = 1; }
function isInt(HasId $o) { return is_int($o->id); }
var_dump(isInt(new N('<a><id>5</id></a>')));
?>
--EXPECT--
float(2.5)
float(2.5)
bool(false)
