--TEST--
The pipe operator, with functions, closures and builtins
--SKIPIF--
<?php if (PHP_VERSION_ID < 80500) die('skip needs PHP 8.5'); ?>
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
function double($n) { return $n * 2; }
function bump(&$n) { return ++$n; }
function piped($n, $last) { return $n |> double(...) |> (fn ($m) => $m - 9) |> abs(...) |> $last; }
guard('piped', [1, double(...)], [1.5, double(...)], [1, strval(...)], [1, bump(...)]);
?>
--EXPECT--
piped(1, Closure) => 14 native
piped(1.5, Closure) => 12.0 native, exited
piped(1, Closure) => '7' native, exited
piped(1, Closure) => Error at 5 native, exited
