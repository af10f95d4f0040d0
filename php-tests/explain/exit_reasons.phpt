--TEST--
Each kind of exit is told in a PHP programmer's words, by source line
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit_very_hot=1
tusk.jit_hot_side_exit=1000
tusk.jit_exclude=exits
--FILE--
<?php
class Circle { public $size = 1; function area() { return 3; } }
class Square { public $size = 1; function area() { return 4; } }

function variable($total, $step) { return $total + $step; }
function element($row) { return $row['price'] * 2; }
function nested($rows, $i) { return $rows[$i]['price'] * 2; }
function property($shape) { return $shape->size + 1; }
function iterated($list) { $sum = 0; foreach ($list as $n) $sum += $n; return $sum; }
function overflow($a, $b) { return ($a + 1) * $b; }
function quotient($a, $b) { return $a / $b + 1; }
function layout($table) { return $table[0]; }
function receiver($shape) { return $shape->area(); }
function callback($callback) { return $callback(); }
function branch($rare) { if ($rare) { return strrev('ab'); } return 1; }

function exits($function, array $usual, array $unusual) {
    for ($call = 0; $call < 200; $call++) $function(...$usual);
    for ($call = 0; $call < 3; $call++) @$function(...$unusual);
    foreach (tusk_explain($function)['exits'] as $exit) {
        echo "$function: {$exit['count']} at {$exit['function']}:{$exit['line']}: {$exit['reason']}\n";
    }
}
$wide = new Circle;
$wide->size = 1.5;
exits('variable', [1, 2], [1.5, 2]);
exits('element', [['price' => 1]], [['price' => '1']]);
exits('nested', [[['price' => 1]], 0], [[['cost' => 1]], 0]);
exits('property', [new Circle], [$wide]);
exits('iterated', [[1, 2]], [[1, 2.5]]);
exits('overflow', [1, 2], [1, PHP_INT_MAX]);
exits('quotient', [4, 2], [3, 2]);
exits('layout', [[1]], [['a' => 1, 0 => 2]]);
exits('receiver', [new Circle], [new Square]);
exits('callback', [fn () => 1],
    [fn () => 2]);
exits('branch', [false], [true]);
function gaps($list) { $sum = 0; foreach ($list as $n) $sum += $n; return $sum; }
$holed = [1, 2, 3];
unset($holed[1]);
exits('gaps', [[1, 2, 3]], [$holed]);
?>
--EXPECT--
variable: 3 at variable:5: $total was an int when recorded and is now a float
element: 3 at element:6: $row['price'] was an int when recorded and is now a string
nested: 3 at nested:7: $rows[$i]['price'] was an int when recorded and is now undefined
property: 3 at property:8: $shape->size was an int when recorded and is now a float
iterated: 3 at iterated:9: an element of $list was an int when recorded and is now a float
overflow: 3 at overflow:10: $b * ($a + 1) overflowed an int and became a float
quotient: 3 at quotient:11: $a / $b was an int when recorded and is now a float
layout: 3 at layout:12: $table was a list when recorded and is now an associative array
receiver: 3 at receiver:13: $shape was of class Circle when recorded and is now of class Square
callback: 3 at callback:14: $callback() called the closure on line 35 when recorded and now calls the closure on line 36
branch: 3 at branch:15: this code did not run when its function was recorded
gaps: 3 at gaps:38: $list has gaps where elements were removed
