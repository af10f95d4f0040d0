--TEST--
A get hook is inlined without a frame
--SKIPIF--
<?php if (PHP_VERSION_ID < 80400) die('skip needs PHP 8.4'); ?>
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=trace,ir,counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
final class Square { public int $side = 3; public int $area { get => $this->side * $this->side; } }
function area($square) { return $square->area + 1; }
remains('area', [new Square]);
?>
--EXPECT--
area(Square) => 10 native
  inlined from lines: 3; left: nothing
