--TEST--
Strings grow past every size of block, and empty arrays get their first element, without harm to their neighbours
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc,*whole
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
function are_whole($count, ...$texts) { return $texts === array_map(fn ($part) => str_repeat($part, $count), ['a', 'b', 'cdefghi']); }
// Each lookup leaves a hash in the string, which the next byte outdates.
function grown($count, $known) { $a = $b = $c = ''; for ($found = $i = 0; $i < $count; $i++) { $a .= 'a'; $b .= 'b'; $c .= 'cdefghi'; $found += $known[$a] ?? 0; } return [$a, $b, $c, $found]; }
$known = ['aaa' => 1, 'aaaaa' => 10, 'aaaaaaaaaaaa' => 100];
for ($round = 0; $round < 100; $round++) {
    [$a, $b, $c, $found] = grown(3500, $known);
    if ($found !== 111 || !are_whole(3500, $a, $b, $c)) echo "wrong in round $round\n";
}
var_dump(tusk_explain('grown')['jit']['compiled']);

function first($empty, $key) { $list = $map = $empty; $list[] = 1; $list[] = 2; $map[$key] = 3; $map[] = 4; return [$list, $map, $map[$key], $empty]; }
$drained = [5 => 0];
unset($drained[5]);
survives('first', [[], 'name'], [[], fresh('other')], [[], '7'], [$drained, 'name']);
?>
--EXPECT--
bool(true)
first([], 'name') => [[1, 2], ['name': 3, 0: 4], 3, []] native
first([], 'other') => [[1, 2], ['other': 3, 0: 4], 3, []] native
first([], '7') => [[1, 2], [7: 3, 8: 4], 3, []] native
first([], 'name') => [[6: 1, 7: 2], ['name': 3, 6: 4], 3, []] native
