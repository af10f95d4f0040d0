--TEST--
Lazy ghosts and proxies reach code that was compiled for eager objects of their class
--SKIPIF--
<?php if (PHP_VERSION_ID < 80400) die('skip needs PHP 8.4'); ?>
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
class Counter { public int $count = 5; public $label = 'eager'; function next() { return $this->count + 1; } }
function ghost() { return new ReflectionClass(Counter::class)->newLazyGhost(function ($object) { note('initialised'); $object->count = 10; }); }
function proxy() { return new ReflectionClass(Counter::class)->newLazyProxy(function () { note('initialised'); return new Counter; }); }
function read($counter) { return $counter->next(); }
function write($counter) { $counter->label = 'written'; return $counter->label; }
function probe($counter) { return isset($counter->label); }
guard('read', [new Counter], [ghost()], [proxy()]);
survives('write', [new Counter], [ghost()], [proxy()]);
survives('probe', [new Counter], [ghost()], [proxy()]);
?>
--EXPECT--
read(Counter) => 6 native
read(Counter) => 11 {initialised} native, exited
read(Counter) => 6 {initialised} native, exited
write(Counter) => 'written' native
write(Counter) => 'written' {initialised} native
write(Counter) => 'written' {initialised} native
probe(Counter) => true native
probe(Counter) => true {initialised} native
probe(Counter) => true {initialised} native
