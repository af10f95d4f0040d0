--TEST--
A region past the budget of steps, and a tangle of gotos, stay interpreted for good; smaller ones of their shapes are compiled
--INI--
tusk.jit=function
tusk.jit_hot_func=2
tusk.jit_hot_loop=2
tusk.verify=1
--FILE--
<?php
function table(int $arms): string
{
    $cases = array_map(fn ($arm) => "case $arm: \$sum = (\$sum * $arm + 1) & 0xffff; break;", range(1, $arms));
    eval("function table$arms(\$n) { \$sum = 1; for (\$i = 0; \$i < \$n; \$i++) switch (\$i) { " . implode($cases) . ' } return $sum; }');
    return "table$arms";
}
function machine(int $states): string
{
    $step = fn ($state) => "s$state: if (--\$n < 0) return \$sum; \$sum += $state; if (\$n & 1) goto s" . ($state * 7 + 3) % $states . ';';
    eval("function machine$states(\$n) { \$sum = 0; " . implode(array_map($step, range(0, $states - 1))) . ' goto s0; }');
    return "machine$states";
}
foreach ([table(20), table(8000), machine(4), machine(200)] as $function) {
    $results = array_unique(array_map($function, array_fill(0, 10, 500)));
    $loops = array_filter(tusk_explain($function)['jit']['entries'], fn ($entry) => $entry['kind'] === 'loop');
    $failures = array_unique(array_filter(array_column($loops, 'failure')));
    echo $function, ': ', implode(',', $results), ' ', implode($failures) ?: var_export(tusk_explain($function)['jit']['compiled'], true), "\n";
}
?>
--EXPECT--
table20: 11393 true
table8000: 19328 too large
machine4: 750 true
machine200: 20126 too large
