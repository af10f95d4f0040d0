--TEST--
Creating objects, with and without constructors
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
class Defaults { public $list = [1]; public $late = self::LATE; const LATE = PHP_INT_SIZE * 2; }
class Built { function __construct(public $value = 'default') {} static function make() { return new static(1); } }
class Heir extends Built {}
class Failing { function __construct() { throw new Exception; } function __destruct() { note('must not run'); } }
class Closed { private function __construct() {} }
abstract class Unfinished {}
function defaults() { $object = new Defaults; $object->list[] = 2; return [$object->list, (new Defaults)->list, $object->late]; }
function built($value) { return [(new Built($value))->value, (new Built)->value, Built::make(), Heir::make()]; }
function named($class) { return new $class; }
function ignoresArguments() { return new Defaults(note('evaluated')); }
paths('defaults', []);
paths('built', [1], [fresh('text')]);
paths('named', ['Heir'], ['ArrayObject'], ['Failing'], ['Closed'], ['Unfinished'], ['Unknown']);
paths('ignoresArguments', []);
?>
--EXPECT--
defaults() => [[1, 2], [1], 16] native
built(1) => [1, 'default', Built, Heir] native
  left to the engine: NEW
built('text') => ['text', 'default', Built, Heir] native
  left to the engine: NEW
named('Heir') => Heir native
  left to the engine: NEW
named('ArrayObject') => ArrayObject native
  left to the engine: NEW
named('Failing') => Exception at 6 native
  left to the engine: NEW, THROW
named('Closed') => Error at 11 native
  left to the engine: NEW
named('Unfinished') => Error at 11 native
  left to the engine: NEW
named('Unknown') => Error at 11 native
  left to the engine: FETCH_CLASS
ignoresArguments() => Defaults {evaluated} native
  left to the engine: NEW
