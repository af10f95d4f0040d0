--TEST--
Properties and globals that are missing, and classes that are named relatively
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.jit_hot_side_exit=30
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
#[AllowDynamicProperties] class Post { private $hidden = 1; public $title = 't'; }
class Magic { function __isset($name) { return true; } function __get($name) { return 'magic'; } }
class Shape { function kin($other) { return [static::class, self::class, $other instanceof static, $other::class]; } function bound() { return fn () => $this; } }
class Square extends Shape { function above() { return parent::class; } }
function absent($object) { return [isset($object->extra), empty($object->hidden), $object->extra ?? 'none']; }
function globals() { return [$GLOBALS['known'], isset($GLOBALS['later']), $GLOBALS['later'] ?? 'none']; }
function kin($shape, $other) { return [$shape->kin($other), $shape->bound()()]; }
function built($n, $escapes) { $row = new stdClass; $row->a = $n; $row->b = fresh('b'); $row->a = $row->a + 1; return $escapes ? (array) $row : [$row->a, $row->c ?? $row->b]; }
function ids($rounds) { for ($all = [], $row = (object) ['a' => 0]; $rounds--;) { $row = new stdClass; $row->a = $rounds; if ($rounds % 3 === 0) $all[] = spl_object_id($row); } return array_map(fn ($id) => $id <=> $all[0], $all); }
$extended = new Post;
$extended->extra = 'dynamic';
survives('absent', [new Post], [$extended], [new Magic], [(object) ['extra' => 1]], [null]);
$known = 1;
warm('globals', []);
$later = &$known;
warm('globals', []);
unset($known);
warm('globals', []);
survives('kin', [new Square, new Shape], [new Shape, new Square], [new Square, 1]);
survives('built', [1, false], [1, true], [PHP_INT_MAX, false], [[], false]);
warm('ids', [10]);
?>
--EXPECT--
absent(Post) => [false, true, 'none'] native
absent(Post) => [true, true, 'dynamic'] native
absent(Magic) => [true, false, 'magic'] native
absent(stdClass) => [true, true, 1] native
absent(NULL) => [false, true, 'none'] native
globals() => [1, false, 'none'] native
globals() => [1, true, 1] native
globals() => [NULL, true, 1] {warning at 8} native
  left to the engine: FETCH_R, an exit
kin(Square, Shape) => [['Square', 'Shape', false, 'Shape'], Square] native
kin(Shape, Square) => [['Shape', 'Shape', true, 'Square'], Shape] native
kin(Square, 1) => TypeError at 5 native
built(1, false) => [2, 'b'] native
built(1, true) => ['a': 2, 'b': 'b'] native
built(9223372036854775807, false) => [9.223372036854776E+18, 'b'] native
built([], false) => TypeError at 10 native
ids(10) => [0, -1, 0, -1] native
  left to the engine: CAST
