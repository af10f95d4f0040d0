--TEST--
An exit names the value that changed since compilation, not one that always had several types, and counts for the caller too
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit_very_hot=1
tusk.jit_hot_side_exit=1000
tusk.jit_exclude="{main}"
--FILE--
<?php
function add($either, $steady) {
    return $either + $steady;
}
function caller($a, $b) { return add($a, $b) > 0; }
function bystander($a) { return add($a, 1) > 0; }

for ($i = 0; $i < 400; $i++) { add($i & 1 ? 1 : 1.5, 1); caller($i & 1 ? 1 : 1.5, 1); bystander($i & 1 ? 1 : 1.5); }
// The second of these fails another guard, when the profile has already learnt of the string.
add(1, '2');
add(1.5, '2');
caller(PHP_INT_MAX, 1);
foreach (['add', 'caller', 'bystander'] as $function) {
    echo "$function:\n";
    foreach (tusk_explain($function)['exits'] as $exit) echo "  {$exit['count']} at {$exit['function']}:{$exit['line']}: {$exit['reason']}\n";
}
?>
--EXPECT--
add:
  2 at add:3: $steady was an int when recorded and is now a string
  1 at add:3: $either + $steady overflowed an int and became a float
caller:
  1 at add:3: $either + $steady overflowed an int and became a float
bystander:
