--TEST--
phpinfo() shows the status and the settings
--INI--
tusk.jit=off
--FILE--
<?php
(new ReflectionExtension('tusk'))->info();
?>
--EXPECTF--
tusk

version => %d.%d.%d
enabled => yes
notes => the JIT is off: tusk.jit is off
optimizer.enabled => yes
optimizer.functions => 1
%a
jit.mode => off
%a
tusk.jit_trigger => counters => counters
%a
