--TEST--
After a builtin, its arguments are released, then its unused result, and then its object
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Noisy { function __construct(public $name) {} function __destruct() { note($this->name); strlen(str_repeat('nested', 2)); } }
class Throwing { function __destruct() { throw new Exception; } }
class Holder extends ArrayObject { function __destruct() { note('holder'); } }
function arguments($kept) { array_diff_key([$kept], $kept, [new Noisy('first')], $kept, [new Noisy('second')]); note('after'); }
function unused() { array_merge([new Noisy('result')], []); note('after'); }
function ordered() { (new Holder([new Noisy('result')]))->exchangeArray([]); note('after'); }
function converted($number) { str_pad($number, 20); return $number; }
function thrown($throws) { array_merge([$throws ? new Throwing : 1], []); array_flip([]); return 'finished'; }
function anything($function) { $function([new Noisy('result')], []); note('after'); }
warm('arguments', [[fresh('a')]]);
warm('unused', []);
warm('ordered', []);
warm('converted', [123456]);
survives('thrown', [false], [true], [false]);
survives('anything', ['array_merge'], ['array_replace'], ['max']);
?>
--EXPECT--
arguments(['a']) => NULL {first; second; after} native
unused() => NULL {result; after} native
ordered() => NULL {result; holder; after} native
converted(123456) => 123456 native
thrown(false) => 'finished' native
thrown(true) => Exception at 4 native
thrown(false) => 'finished' native
anything('array_merge') => NULL {result; after} native
anything('array_replace') => NULL {result; after} native
anything('max') => NULL {result; after} native
