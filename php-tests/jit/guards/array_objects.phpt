--TEST--
An ArrayObject or an ArrayIterator is read as the array in it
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
class Own extends ArrayIterator { function current(): mixed { note('own'); return 0; } function offsetGet($key): mixed { return 'own'; } }
function read($wrapper, $key) { return [$wrapper[$key], $wrapper[$key] ?? 'none', isset($wrapper[$key]), empty($wrapper[$key]), \count($wrapper)]; }
function listed($iterator) { $all = []; foreach ($iterator as $key => $value) $all[] = "$key=$value"; return $all; }
function changed($action) { $iterator = new ArrayIterator([1, 2, 3, 4]); $all = []; foreach ($iterator as $key => $value) { $all[] = [$key, $value]; if ($value === 2) $action($iterator); } return $all; }
function referring($value) { $array = [&$value]; return new ArrayObject($array); }
survives('read', [new ArrayObject([5, 'a' => 6]), 'a'], [new ArrayObject([5]), '0'], [new ArrayObject([null]), 0], [new ArrayObject, 'a'], [referring(null), 0], [new ArrayIterator([0]), 0], [new Own([1]), 0]);
survives('listed', [new ArrayIterator([1, 2, 3])], [new ArrayIterator(['a' => 1, 7 => 2])], [new ArrayIterator([1, 'b', 2.5])], [new ArrayIterator], [new ArrayObject([1, 2])], [referring(4)], [new Own([1])], [new ArrayIterator(array_filter([0, 1, 0, 2]))]);
survives('changed', [fn ($it) => 0], [fn ($it) => $it->next()], [fn ($it) => $it[] = 5], [fn ($it) => $it['k'] = 'v'], [fn ($it) => $it->offsetUnset(2)], [fn ($it) => $it->seek(3)], [fn ($it) => $it->__construct([7, 8, 9])]);
?>
--EXPECT--
read(ArrayObject, 'a') => [6, 6, true, false, 2] native
read(ArrayObject, '0') => [5, 5, true, false, 1] native
read(ArrayObject, 0) => [NULL, 'none', false, true, 1] native
read(ArrayObject, 'a') => [NULL, 'none', false, true, 0] {warning at 4} native
read(ArrayObject, 0) => [NULL, 'none', true, true, 1] native
read(ArrayIterator, 0) => [0, 0, true, true, 1] native
read(Own, 0) => ['own', 'own', true, false, 1] native
listed(ArrayIterator) => ['0=1', '1=2', '2=3'] native
  left to the engine: FE_FREE, FE_RESET_R
listed(ArrayIterator) => ['a=1', '7=2'] native
listed(ArrayIterator) => ['0=1', '1=b', '2=2.5'] native
listed(ArrayIterator) => [] native
listed(ArrayObject) => ['0=1', '1=2'] native
listed(ArrayObject) => ['0=4'] native
listed(Own) => ['0=0'] {own} native
listed(ArrayIterator) => ['1=1', '3=2'] native
changed(Closure) => [[0, 1], [1, 2], [2, 3], [3, 4]] native
  left to the engine: FE_FREE, FE_RESET_R, NEW
changed(Closure) => [[0, 1], [1, 2], [3, 4]] native
changed(Closure) => [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5]] native
changed(Closure) => [[0, 1], [1, 2], [2, 3], [3, 4], ['k', 'v']] native
changed(Closure) => [[0, 1], [1, 2], [3, 4]] native
changed(Closure) => [[0, 1], [1, 2]] native
changed(Closure) => [[0, 1], [1, 2], [1, 8], [2, 9]] native
