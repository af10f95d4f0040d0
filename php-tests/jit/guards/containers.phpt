--TEST--
SPL's lists, fixed arrays and maps of objects need no frame until they would throw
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
class Noisy { function __construct(public $name) {} function __destruct() { note($this->name); } }

class Endless extends SplQueue { function count(): int { note('asked'); return 1; } }
function queued($queue, $value, $takes) { $queue->enqueue($value); for ($all = [$queue->count()]; $takes--;) $all[] = $queue->dequeue(); return [$all, $queue->isEmpty()]; }
function stacked($value) { $stack = new SplStack; $stack->push($value); $stack->unshift(1); $value[] = 2; return [$stack->top(), $stack->bottom(), $stack->pop(), $value]; }
function fixed($array, $index, $value) { try { $array[$index] = $value; } catch (RuntimeException) { return 'outside'; } note('written'); return $array[$index]; }
function resized($size) { $array = new SplFixedArray(3); for ($i = 0; $i < 3; $i++) { try { $array[$i] = $i; } catch (RuntimeException) { break; } if ($i === 1) $array->setSize($size); } return $array->toArray(); }
function mapped($map, $key, $value) { $old = $map[$key] ?? 'none'; $map[$key] = $value; note('written'); return [$old, isset($map[$key]), $map[$key], isset($map[new stdClass])]; }
function weakly($map, $key, $value) { $map[$key] = "$value!"; $old = $map[$key]; $map[$key] = [$value]; $map[$key] = 1; return [$old, $map[$map] ?? 'none']; }
function missing($map, $key) { return $map[$key]; }
function replaced($map, $key, $isNoisy) { $map[$key] = $isNoisy ? new Noisy('old') : 0; $map[$key] = 1; note('written'); }
class Hashed extends SplObjectStorage { function getHash($object): string { note('hashed'); return ''; } }
survives('queued', [new SplQueue, fresh('a'), 1], [new SplQueue, 1, 2], [new Endless, 1, 1]);
warm('stacked', [[1]]);
$noisy = fn () => SplFixedArray::fromArray([new Noisy('old')]);
survives('fixed', [new SplFixedArray(2), 1, fresh('a')], [new SplFixedArray(2), 2, 1], [new SplFixedArray(2), -1, 1], [new SplFixedArray(2), '1', 1], [$noisy(), 0, 1], [new ArrayObject, 0, 1]);
survives('resized', [4], [9], [2], [0]);
[$key, $filled] = [new stdClass, new SplObjectStorage];
$filled[$key] = 1;
survives('mapped', [new SplObjectStorage, $key, fresh('a')], [new SplObjectStorage, $key, [1]], [new SplObjectStorage, 1, 1], [new Hashed, $key, 1], [new WeakMap, $key, null]);
warm('weakly', [new WeakMap, $key, 5]);
survives('missing', [$filled, $key], [$filled, $filled]);
survives('replaced', [new WeakMap, $key, false], [new WeakMap, $key, true]);
class Key { function __construct(public $held) {} }
function holding($value) { $map = new SplObjectStorage; $map[$value] = 1; return $map; }
function fleeting($map) { $map[new Key(new Noisy('key'))] = new Noisy('value'); return isset(holding(new Noisy('map'))[new Noisy('other key')]); }
// Every call has one order: those before it is compiled, those that exit, and those of each later version.
$outcomes = array_map(fn () => attempt('fleeting', [new WeakMap]), range(1, 300));
echo implode("\n", array_unique(preg_replace('/ \w+$/', '', $outcomes))), "\n";
var_dump(count(preg_grep('/ native$/', $outcomes)) > 100);
?>
--EXPECT--
queued(SplQueue, 'a', 1) => [[1, 'a'], true] native
queued(SplQueue, 1, 2) => RuntimeException at 6 native
queued(Endless, 1, 1) => [[1, 1], false] {asked; asked} native
stacked([1]) => [[1], 1, [1], [1, 2]] native
  left to the engine: NEW
fixed(SplFixedArray, 1, 'a') => 'a' {written} native
fixed(SplFixedArray, 2, 1) => 'outside' native
fixed(SplFixedArray, -1, 1) => 'outside' native
fixed(SplFixedArray, '1', 1) => 1 {written} native
fixed(SplFixedArray, 0, 1) => 1 {old; written} native
fixed(ArrayObject, 0, 1) => 1 {written} native
resized(4) => [0, 1, 2, NULL] native
  left to the engine: NEW
resized(9) => [0, 1, 2, NULL, NULL, NULL, NULL, NULL, NULL] native
resized(2) => [0, 1] native
resized(0) => [] native
mapped(SplObjectStorage, stdClass, 'a') => ['a', true, 'a', false] {written} native
mapped(SplObjectStorage, stdClass, [1]) => ['none', true, [1], false] {written} native
mapped(SplObjectStorage, 1, 1) => TypeError at 10 native
mapped(Hashed, stdClass, 1) => ['none', true, 1, true] {hashed; hashed; written; hashed; hashed; hashed} native
mapped(WeakMap, stdClass, NULL) => ['none', false, NULL, false] {written} native
weakly(WeakMap, stdClass, 5) => ['5!', 'none'] native
  left to the engine: an exit
missing(SplObjectStorage, stdClass) => 1 native
missing(SplObjectStorage, SplObjectStorage) => UnexpectedValueException at 12 native
replaced(WeakMap, stdClass, false) => NULL {written} native
replaced(WeakMap, stdClass, true) => NULL {old; written} native
false {value; key; other key; map}
bool(true)
