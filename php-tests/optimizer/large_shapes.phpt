--TEST--
Large generated functions stay within the budget of steps, and one that would take quadratic time is left as it is
--INI--
tusk.jit=off
tusk.verify=0
memory_limit=-1
--FILE--
<?php
function check(string $name, string $body, ...$arguments) {
    $before = tusk_status()['optimizer']['skipped'];
    $function = eval("return function (\$n) { $body };");
    $result = $function(...$arguments);
    $result = $result instanceof Generator ? array_sum(iterator_to_array($result)) : $result;
    echo $name, ': ', $result, tusk_status()['optimizer']['skipped'] > $before ? ', skipped' : '', "\n";
}
$each = fn(int $count, callable $text) => implode("\n", array_map($text, range(1, $count)));

$arms = $each(20000, fn($i) => "case $i: \$sum += $i; break;");
check('switch', "for (\$sum = \$i = 0; \$i < \$n; \$i++) switch (\$i) { $arms } return \$sum;", 100);
$states = $each(500, fn($i) => "s$i: if (--\$n < 0) return \$sum; \$sum += $i; if (\$n & 1) goto s" . ($i * 31 % 500 + 1) . ';');
check('goto', "\$sum = 0; $states goto s1;", 3);
check('yields', $each(4000, fn($i) => "if (\$n) yield $i;"), 1);
check('catches', $each(5000, fn($i) => "try { return intdiv($i, \$n++); } catch (Error) {}"), 0);

// A new type moves along by one variable in each round.
$copies = $each(5000, fn($i) => '$v' . ($i - 1) . " = \$v$i;");
check('copies', '$v0 = 0;' . $each(5000, fn($i) => "\$v$i = 0;") . "while (\$n--) { $copies \$v5000 = 0.5; } return \$v0;", 5001);
var_dump(tusk_status()['optimizer']['skips']);
?>
--EXPECT--
switch: 4950
goto: 66
yields: 8002000
catches: 2
copies: 0.5, skipped
array(1) {
  ["over_budget"]=>
  int(1)
}
