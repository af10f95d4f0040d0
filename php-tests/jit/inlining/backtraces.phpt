--TEST--
Backtraces, exceptions and func_get_args() see inlined frames with their arguments
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
zend.exception_ignore_args=0
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Service { function handle($n, $label) { $n += 1; return check($n, $label); } static function start($n) { return (new self)->handle($n, fresh('label'), 'extra'); } }
function check($n, $label) {
    if ($n === 11) return frames(debug_backtrace());
    if ($n === 21) throw new Exception;
    if ($n === 31) return func_get_args();
    return $n;
}
function run($n) { $through = fn ($m) => Service::start($m); try { return $through($n); } catch (Exception $error) { return frames($error->getTrace()); } }
function always($n) { return always2($n + 1, 'b'); }
function always2($n) { $n *= 2; return [func_get_args(), frames(debug_backtrace())]; }
guard('run', [1], [10], [20], [30]);
survives('always', [1]);
?>
--EXPECT--
run(1) => 2 native
run(10) => 'check[11, 'label']:3 < Service->handle[11, 'label', 'extra']:3 < Service::start[10]:10 < closure[10]:10 < run[10]' native, exited
run(20) => 'check[21, 'label']:3 < Service->handle[21, 'label', 'extra']:3 < Service::start[20]:10 < closure[20]:10 < run[20]' native, exited
run(30) => [31, 'label'] native, exited
always(1) => [[4, 'b'], 'always2[4, 'b']:11 < always[1]'] native
