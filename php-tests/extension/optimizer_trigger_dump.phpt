--TEST--
Asking for the optimizer's dumps has files optimized though they are not cached
--INI--
opcache.enable=0
tusk.optimizer_trigger=auto
tusk.dump=after
tusk.dump_filter=folded
--FILE--
<?php
function folded() { $n = 2; return $n * 21; }
?>
--EXPECTF--
folded:%A
0000 RETURN int(42)
