--TEST--
A method or a property is reached through another class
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
class Square { public $side = 2; function area() { return $this->side ** 2; } }
class Half extends Square { function area() { return parent::area() / 8; } }
class Circle { public $padding = 100; public $side = 3; function area() { return 3 * $this->side; } }
function area($shape) { return $shape->area() + 1; }
function side($shape) { return $shape->side + 1; }
function areas($shapes) { $total = 0; foreach ($shapes as $shape) $total += $shape->area(); return $total; }
guard('area', [new Square], [new Half], [new Circle], [null]);
guard('side', [new Square], [new Circle], [(object) ['side' => 9]]);
guard('areas', [[new Square, new Circle]], [[new Square, new Half, new Circle]]);
?>
--EXPECT--
area(Square) => 5 native
area(Half) => 1.5 native, exited
area(Circle) => 10 native, exited
area(NULL) => Error at 6 native, exited
side(Square) => 3 native
side(Circle) => 4 native, exited
side(stdClass) => 10 native, exited
areas([Square, Circle]) => 13 native
areas([Square, Half, Circle]) => 13.5 native, exited
