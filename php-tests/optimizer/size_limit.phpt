--TEST--
A function past the size limit is skipped and counted, and still calls its optimized neighbours
--INI--
tusk.jit=off
memory_limit=-1
--FILE--
<?php
$file = tempnam(sys_get_temp_dir(), 'tusk');
$steps = fn(int $count) => str_repeat('$n++;', $count);
file_put_contents($file, "<?php function below(\$n) { {$steps(249_000)} return \$n; } function above(\$n) { {$steps(250_000)} return below(\$n); }");
$before = tusk_status()['optimizer'];
require $file;
unlink($file);
$after = tusk_status()['optimizer'];
var_dump(above(0), $after['skipped'] - $before['skipped'], $after['functions'] - $before['functions']);
?>
--EXPECT--
int(499000)
int(1)
int(2)
