--TEST--
Objects and arrays that were never allocated exist after an exit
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
final class Point { function __construct(public $x, public $y) {} function plus($other) { return new Point($this->x + $other->x, $this->y + $other->y); } }
function walk($step, $escapeAt) {
    $position = new Point(0, 0);
    for ($i = 0; $i < 6; $i++) {
        $alias = $position = $position->plus(new Point($step, $i));
        $pair = [$position, fresh('tag')];
        if ($i === $escapeAt) return [(array) $position, $alias === $pair[0], $pair[1]];
    }
    return $position->x + $position->y;
}
guard('walk', [1, -1], [1, 3], [0.5, -1], [PHP_INT_MAX >> 1, -1]);
?>
--EXPECT--
walk(1, -1) => 21 native
walk(1, 3) => [['x': 4, 'y': 6], true, 'tag'] native, exited
walk(0.5, -1) => 18.0 native, exited
walk(4611686018427387903, -1) => 2.7670116110564327E+19 native, exited
