--TEST--
tusk.dump=counts lists slow paths and exits by frequency at the end of the request
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.dump=counts
--CAPTURE_STDIO--
STDOUT STDERR
--FILE--
<?php
function differ($bit) { return $bit xor 1; }
function next_of($n) { return $n + 1; }
array_map('differ', range(1, 1000));
array_map('next_of', [...range(1, 1000), 1.5]);
?>
--EXPECTF--
--- counts
%r[1-9]\d{3}%r oplines ran in native code, %r9\d\d%r of them (2%f%) in the engine's handlers
handlers by opcode:
         %r9\d\d%r BOOL_XOR
handlers by place:
         %r9\d\d%r BOOL_XOR in differ (%s:2)
exits:
           1 ADD in next_of (%s:3): a value has another type
