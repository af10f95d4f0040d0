--TEST--
Each call says that it was inlined, or why not
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit_very_hot=1
tusk.jit_exclude=excluded
--FILE--
<?php
function small($n) { return $n + 1; }
function &byReference($n) { return $n; }
function byName($n) { return compact('n')['n']; }
function excluded($n) { return $n + 2; }
function large($n) { return $n*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7*3%7; }
class Box { function size($n) { return $n; } }

function a($n, $box) { return small($n) + $box->size($n) + abs($n); }
function b($n) { return byReference($n); }
function c($n) { return byName($n); }
function d($n) { return large($n); }
function e($n) { return excluded($n); }

foreach (['a', 'b', 'c', 'd', 'e'] as $function) {
    for ($i = 0; $i < 200; $i++) array_map($function, [$i], [new Box]);
    foreach (tusk_explain($function)['calls'] as $call) {
        echo "line {$call['line']} {$call['callee']}: ", $call['inlined'] ? 'inlined' : $call['reason'], "\n";
    }
}
echo tusk_explain('excluded')['jit']['state'], "\n";
?>
--EXPECT--
line 9 small: inlined
line 9 Box::size: inlined
line 10 byReference: it is a generator or returns by reference
line 11 byName: it reaches its variables by name, as compact() and extract() do
line 12 large: it is too large
line 13 excluded: it is excluded from the JIT
interpreted: tusk.jit_exclude or opcache_jit_blacklist() excludes it
