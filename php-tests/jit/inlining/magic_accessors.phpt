--TEST--
__get(), __set() and __isset() are inlined, and what they have counted is taken back where that fails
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
class Model
{
    public $reads = 0;
    private $fields = ['visits' => 1, 'name' => 'ada'];
    function __get($key) { $this->reads++; return $this->fields[$key]; }
    function __set($key, $value) { $this->fields[$key] = $value; }
    function __isset($key) { return isset($this->fields[$key]); }
    function forget($key) { unset($this->fields[$key]); return $this; }
}
class Noisy { function __destruct() { note(frames(debug_backtrace())); } }
class Circular { public $depth = 0; function __get($key) { return $this->depth++ ? 'inner' : again($this); } }
function again($object) { return $object->name; }
function name($user) { $user->reads = 0; return [$user->name, $user->reads]; }
function visit($user, $visits) { $user->visits = $visits; return isset($user->visits); }
remains('name', [new Model]);
guard('name', [new Model], [(new Model)->forget('name')]);
remains('visit', [new Model, 2]);
$holding = new Model;
$holding->visits = new Noisy;
guard('visit', [new Model, 2], [new Model, null], [$holding, 3], [(new Model)->forget('visits'), 4]);
$warm = new Circular;
$warm->depth = 1;
survives('again', [$warm], [new Circular]);
?>
--EXPECT--
name(Model) => ['ada', 1] native
  inlined from lines: 8; left: AllocateList
name(Model) => ['ada', 1] native
name(Model) => [NULL, 1] {warning at 8} native, exited
visit(Model, 2) => true native
  inlined from lines: 9, 10; left: nothing
visit(Model, 2) => true native
visit(Model, NULL) => false native, exited
visit(Model, 3) => true {Noisy->__destruct[]:9 < Model->__set['visits', 3]:17 < visit[Model, 3]} native, exited
visit(Model, 4) => true native, exited
again(Circular) => 'inner' native
again(Circular) => NULL {warning at 15} native
