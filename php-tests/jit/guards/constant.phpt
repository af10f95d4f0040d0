--TEST--
The same code meets a constant with another value
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Small { const SIZE = 1; function size() { return static::SIZE * 2; } }
class Large extends Small { const SIZE = 2.5; }
trait Limited { function limit() { return self::LIMIT + 1; } }
class Few { use Limited; const LIMIT = 3; }
class Many { use Limited; const LIMIT = 300; }
function size($object) { return $object->size(); }
function limit($object) { return $object->limit(); }
function late(bool $use) { return $use ? LATE : 0; }
guard('size', [new Small], [new Large]);
guard('limit', [new Few], [new Many]);
guard('late', [false], [true]);
define('LATE', 7);
survives('late', [true]);
?>
--EXPECT--
size(Small) => 2 native
size(Large) => 5.0 native, exited
limit(Few) => 4 native
limit(Many) => 301 native, exited
late(false) => 0 native
late(true) => Error at 10 native, exited
late(true) => 7 native
