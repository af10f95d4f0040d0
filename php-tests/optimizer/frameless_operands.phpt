--TEST--
Destructors and error handlers see the operands of a frameless call
--SKIPIF--
<?php if (PHP_VERSION_ID < 80400) die('skip needs frameless calls'); ?>
--FILE--
<?php
namespace App;
class Lock {
    function __destruct() { $call = debug_backtrace()[1]; echo $call['function'], ' ', json_encode($call['args']), "\n"; }
}
function needle() { return in_array(new Lock, ['a', 'b'], true); }
function undefined() { return in_array($missing, ['a', 'b'], true); }
function earlier() { $one = 1; return min($one + 1, [new Lock]); }
set_error_handler(function () { echo debug_backtrace()[1]['function'], "\n"; });
needle();
undefined();
earlier();
?>
--EXPECT--
in_array [{},["a","b"],true]
App\undefined
App\earlier []
