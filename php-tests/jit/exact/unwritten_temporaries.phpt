--TEST--
Recording a foreach that destructures by reference reads no stale temporary
--INI--
tusk.jit=tracing
tusk.jit_hot_func=40
tusk.jit_hot_loop=40
tusk.jit_exclude=steady.inc
--FILE--
<?php
require __DIR__ . '/steady.inc';
function bump($rows, $size) {
    $grid = array_fill(0, $size, null); $grid[0][1][2] = 1;
    $grid = null;
    foreach ($rows as [&$x]) $x++;
    note($rows);
}
steady('bump', [[1]], 200000);
?>
--EXPECT--
bump: [[2]]
