--TEST--
is_*(), instanceof, class-typed parameters and casts
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=function
tusk.jit_trigger=load
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
interface Shape {}
class Square implements Shape {}
class Tile extends Square {}
function kinds($a) { return (int) is_int($a) . (int) is_float($a) . (int) is_string($a) . (int) is_array($a) . (int) is_object($a) . (int) is_bool($a) . (int) is_null($a) . (int) is_resource($a); }
function throughReference($a) { $alias = &$a; return is_int($a); }
function closed() { $stream = fopen('php://memory', 'r'); $open = is_resource($stream); fclose($stream); return [$open, is_resource($stream)]; }
function instances($a) { return [$a instanceof Shape, $a instanceof Square, $a instanceof Tile, $a instanceof Unknown]; }
function typed(Square|string $a) { return $a; } function accepts($a) { return typed($a); }
function casts($a) { return [(int) $a, (float) $a, (bool) $a]; }
paths('kinds', [1], [1.0], ['a'], [[]], [new Tile], [false], [true], [null]);
paths('throughReference', [1], ['1']);
paths('closed', []);
paths('instances', [new Square], [new Tile], [new stdClass], ['Square']);
paths('accepts', [new Square], [new Tile], [5], [new stdClass]);
paths('casts', [7], [-2.9], ['12abc'], [null], [[0]]);
?>
--EXPECT--
kinds(1) => '10000000' native
kinds(1.0) => '01000000' native
kinds('a') => '00100000' native
kinds([]) => '00010000' native
kinds(Tile) => '00001000' native
kinds(false) => '00000100' native
kinds(true) => '00000100' native
kinds(NULL) => '00000010' native
throughReference(1) => true native
throughReference('1') => false native
closed() => [true, false] native
  left to the engine: an exit
instances(Square) => [true, true, false, false] native
instances(Tile) => [true, true, true, false] native
instances(stdClass) => [false, false, false, false] native
instances('Square') => [false, false, false, false] native
accepts(Square) => Square native
accepts(Tile) => Tile native
accepts(5) => '5' native
  left to the engine: an exit
accepts(stdClass) => TypeError at 10 native
  left to the engine: an exit
casts(7) => [7, 7.0, true] native
casts(-2.9) => [-2, -2.9, true] native
casts('12abc') => [12, 12.0, true] native
  left to the engine: CAST
casts(NULL) => [0, 0.0, false] native
  left to the engine: CAST
casts([0]) => [1, 1.0, true] native
  left to the engine: CAST
