--TEST--
A region that is too large for the thorough tier is compiled by the quick one
--INI--
tusk.jit=function
tusk.jit_hot_func=2
tusk.jit_hot_loop=2
tusk.jit_very_hot=1
tusk.verify=1
--FILE--
<?php
foreach ([20, 1200] as $arms) {
    $cases = array_map(fn ($arm) => "case $arm: \$sum = (\$sum * $arm + 1) & 0xffff; break;", range(1, $arms));
    eval("function table$arms(\$n) { \$sum = 1; for (\$i = 0; \$i < \$n; \$i++) switch (\$i) { " . implode($cases) . ' } return $sum; }');
    $results = array_unique(array_map("table$arms", array_fill(0, 10, 500)));
    echo $arms, ': ', implode(',', $results), ' ', array_column(tusk_explain("table$arms")['jit']['entries'], 'tier', 'kind')['loop'], "\n";
}
?>
--EXPECT--
20: 11393 thorough
1200: 19328 quick
