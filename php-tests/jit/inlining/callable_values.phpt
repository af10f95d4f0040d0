--TEST--
Names and pairs are called without the handlers, and mean what the engine takes them to mean
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=trace,ir,counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
dumped();
function twice($n) { return $n * 2; }
function bump(&$n) { return ++$n; }
class Base { function open($n) { return $n + 1; } private function shut($n) { return -$n; } static function who($n) { return static::class; } function inside($f) { return call_user_func($f, 1); } }
class Child extends Base { function __call($name, $arguments) { return "missing $name"; } }
function direct($f) { return $f(3); }
function forwarded($f) { return call_user_func($f, 3); }
function paired($object) { return [$object, 'open'](3); }
function mixed($all) { foreach ($all as $f) $results[] = call_user_func_array($f, [3]); return $results; }
function within($f) { return (new Child)->inside($f); }
function computed($object, $suffix) { $name = 'op' . $suffix; return method_exists($object, $name) ? $object->$name(3) : null; }
function relative($class, $name) { return [$class::who(1), Base::$name(1)]; }
$others = [['TWICE'], ['\twice'], ['abs'], ['bump'], ['compact'], ['func_get_args'], ['missing'], ['Base::who'], ['Child::who'], ['Base::open'],
    [['Child', 'who']], [[new Base, 'OPEN']], [[new Base, 'shut']], [[new Child, 'shut']], [[new Child, 'who']], [[new Base]], [[1 => 'open', 0 => new Base]], [fn ($n) => $n]];
remains('direct', ['twice']);
survives('direct', ['twice'], ...$others);
survives('forwarded', [[new Base, 'open']], ...$others);
remains('paired', [new Base]);
warm('mixed', [[fresh('twice'), [new Base, 'open'], ['Child', 'who'], fn ($n) => $n]]);
survives('within', ['twice'], ['Base::who'], [['Base', 'who']], [['Base', 'open']], [[new Base, 'shut']]);
survives('computed', [new Base, 'en'], [new Base, 'EN'], [new Child, 'aque'], [fn () => 1, 'en']);
survives('relative', ['Child', fresh('who')], [new Base, 'who'], ['Missing', 'who'], ['Child', 'open']);
?>
--EXPECT--
direct('twice') => 6 native
  inlined from lines: 4; left: nothing
direct('twice') => 6 native
direct('TWICE') => 6 native
direct('\twice') => 6 native
direct('abs') => 3 native
direct('bump') => Error at 8 native
direct('compact') => Error at 8 native
direct('func_get_args') => ArgumentCountError at 8 native
direct('missing') => Error at 8 native
direct('Base::who') => 'Base' native
direct('Child::who') => 'Child' native
direct('Base::open') => Error at 8 native
direct(['Child', 'who']) => 'Child' native
direct([Base, 'OPEN']) => 4 native
direct([Base, 'shut']) => Error at 8 native
direct([Child, 'shut']) => 'missing shut' native
direct([Child, 'who']) => 'Child' native
direct([Base]) => Error at 8 native
direct([1: 'open', 0: Base]) => 4 native
direct(Closure) => 3 native
forwarded([Base, 'open']) => 4 native
forwarded('TWICE') => 6 native
forwarded('\twice') => 6 native
forwarded('abs') => 3 native
forwarded('bump') => 4 {warning at 9} native
forwarded('compact') => Error at 9 native
forwarded('func_get_args') => ArgumentCountError at 9 native
forwarded('missing') => TypeError at 9 native
forwarded('Base::who') => 'Base' native
forwarded('Child::who') => 'Child' native
forwarded('Base::open') => TypeError at 9 native
forwarded(['Child', 'who']) => 'Child' native
forwarded([Base, 'OPEN']) => 4 native
forwarded([Base, 'shut']) => TypeError at 9 native
forwarded([Child, 'shut']) => 'missing shut' native
forwarded([Child, 'who']) => 'Child' native
forwarded([Base]) => TypeError at 9 native
forwarded([1: 'open', 0: Base]) => 4 native
forwarded(Closure) => 3 native
paired(Base) => 4 native
  inlined from lines: 6; left: nothing
mixed(['twice', [Base, 'open'], ['Child', 'who'], Closure]) => [6, 4, 'Child', 3] native
within('twice') => 2 native
within('Base::who') => 'Child' native
within(['Base', 'who']) => 'Child' native
within(['Base', 'open']) => 2 native
within([Base, 'shut']) => -1 native
computed(Base, 'en') => 4 native
computed(Base, 'EN') => 4 native
computed(Child, 'aque') => NULL native
computed(Closure, 'en') => NULL native
relative('Child', 'who') => ['Child', 'Base'] native
relative(Base, 'who') => ['Base', 'Base'] native
relative('Missing', 'who') => Error at 14 native
relative('Child', 'open') => Error at 14 native
