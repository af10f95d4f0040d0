--TEST--
A returned reference can change after its type was checked
--SKIPIF--
<?php if (PHP_VERSION_ID >= 80300) die('skip later versions may unwrap the reference when they check it'); ?>
--FILE--
<?php
function items(&$state) { try { yield 1; } finally { $state = "done" . mt_rand(1, 1); } }
function first(&$state): int { foreach (items($state) as $_) return $state; return 0; }
function caller(...$x) { $s = 5; $r = call($s); return $r; }
function call(&$s) { $r = first($s); return [$r, is_int($r)]; }
$seen = [];
for ($i = 0; $i < 2000; $i++) $seen[json_encode(caller()[1])] ??= $i;
print_r($seen);
?>
--EXPECT--
Array
(
    [false] => 0
)
