--TEST--
Property hooks are optimized, and an override's #[\Deprecated] is still reported
--SKIPIF--
<?php if (PHP_VERSION_ID < 80400) die('skip needs property hooks'); ?>
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="*::get"
--FILE--
<?php
class Box {
    public int $area { get { $side = 3; return $side * $side; } }
    public function old() { return 1; }
    public function callsOld() { return $this->old(); }
}
class Crate extends Box {
    #[\Deprecated]
    public function old() { return 2; }
}
var_dump((new Box)->area, (new Crate)->callsOld());
?>
--EXPECTF--
Box::$area::get:
     ; (lines=1, args=0, vars=0, tmps=0)
     ; (after optimizer)
     ; %s
0000 RETURN int(9)

Deprecated: Method Crate::old() is deprecated in %s on line 5
int(9)
int(2)
