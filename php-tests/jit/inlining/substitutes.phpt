--TEST--
Builtins that call back are compiled as their substitutes, and a started generator is asked without a call
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=trace,ir
--FILE--
<?php
require __DIR__ . '/../harness.inc';
function counting() { for ($i = 0;; $i++) yield $i; }
function mapped($list) { return array_map('abs', $list); }
function filtered($list) { return array_filter($list, 'abs'); }
function walked($list) { array_walk($list, function (&$value) { $value++; }); return $list; }
function sorted($list) { usort($list, fn ($left, $right) => $right <=> $left); return $list; }
function resumed($generator) { $generator->next(); return $generator->send(1) > 0; }
function asked($generator) { return $generator->valid() && $generator->key() === $generator->current(); }
$generator = counting();
foreach (['mapped', 'filtered', 'walked', 'sorted', 'resumed', 'asked'] as $function) {
    dumped();
    warm($function, [in_array($function, ['resumed', 'asked']) ? $generator : [-1, 0]]);
    preg_match_all('/CallBuiltin.*?(?:Helper\((\w+)\).*)?$/m', section(dumped(), 'ir', $function), $calls);
    echo '  builtins called: ', implode(', ', array_map(fn ($name) => $name ?: 'its own code', $calls[1])) ?: 'none', "\n";
}
?>
--EXPECT--
mapped([-1, 0]) => [1, 0] native
  builtins called: MapElements
filtered([-1, 0]) => [-1] native
  builtins called: FilterElements
walked([-1, 0]) => [0, 1] native
  builtins called: Walk
sorted([-1, 0]) => [0, -1] native
  builtins called: SortList
resumed(Generator) => true native
  builtins called: NextOfGenerator, SendToGenerator
asked(Generator) => true native
  builtins called: none
