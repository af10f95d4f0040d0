--TEST--
A warning in an inlined frame has its line, and its handler sees the frames and may throw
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
function element($list, $key) {
    return $list[$key];
}
function pair($a, $b) { return [$a, $b]; }
function wrapper($key) { return pair(fresh('pending'), element(['a' => 1], $key)); }
function traced($key) {
    set_error_handler(function ($level, $message, $file, $line) { note("$line " . frames(array_slice(debug_backtrace(), 1))); });
    try { return wrapper($key); } finally { restore_error_handler(); }
}
function thrown($key) {
    set_error_handler(fn () => throw new DomainException);
    try { return wrapper($key); } catch (DomainException) { return 'caught'; } finally { restore_error_handler(); }
}
function typed(int $n): int { return $n > 9 ? 'many' : $n; }
function callsTyped($n) { return typed($n); }
guard('wrapper', ['a'], ['b']);
survives('traced', ['a'], ['b']);
survives('thrown', ['a'], ['b']);
guard('callsTyped', [1], ['x'], [10]);
?>
--EXPECT--
wrapper('a') => ['pending', 1] native
wrapper('b') => ['pending', NULL] {warning at 4} native, exited
traced('a') => ['pending', 1] native
traced('b') => ['pending', NULL] {4 element[['a': 1], 'b']:7 < wrapper['b']:10 < traced['b']} native
thrown('a') => ['pending', 1] native
thrown('b') => 'caught' native
callsTyped(1) => 1 native
callsTyped('x') => TypeError at 16 native, exited
callsTyped(10) => TypeError at 16 native, exited
