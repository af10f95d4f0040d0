--TEST--
Each quiet builtin keeps quiet for the arguments of its row, returns what that says, and is called without a frame
--INI--
tusk.jit=tracing
tusk.jit_hot_func=5
tusk.verify=1
tusk.dump=ir
tusk.dump_filter=*calls_*
tusk.jit_exclude=harness.inc,rows.inc,quiet.php,*plain_*
--FILE--
<?php
require __DIR__ . '/rows.inc';
const LITERALS = ['Characters' => " \ta", 'Utf8' => 'UTF-8', 'Of(8)' => true];
/** The values that the row allows, and those of the same types that it does not. */
function values(string $kind): array
{
    return match ($kind) {
        'NonEmpty' => [['a', ','], ['']],
        'NonNegative' => [[2, 0, 99], [-1]],
        'Offset' => [[0], [1, -1, 99]],
        'Texts' => [[['a', fresh('b'), 3], [], ['k' => 'a']], [[1.5], [[2]], [null, true]]],
        'Characters', 'Utf8' => [[LITERALS[$kind]], []],
        default => [samples((int) substr($kind, 3)), []],
    };
}
$count = 0;
foreach (rows('quiet') as $name => $details) {
    [$needed, $kinds, $returns] = explode(':', $details);
    foreach (range($needed, substr_count($kinds, ',') + 1) as $given) {
        $used = array_slice(explode(',', $kinds), 0, $given);
        $allowed = combinations(array_map(fn ($kind) => values($kind)[0], $used));
        foreach ($allowed as $arguments) {
            type_bit($name(...$arguments)) & $returns or print $name . show($arguments) . " returns another type\n";
        }
        $caller = caller($name, $given, array_filter(array_map(fn ($kind) => LITERALS[$kind] ?? null, $used)));
        $calls = calls_in($caller, $allowed[0]);
        $calls === ['CallQuietly'] or print "$name with $given arguments has " . show($calls) . "\n";
        compare_with_engine($caller, $name, combinations(array_map(fn ($kind) => array_merge(...values($kind)), $used)));
    }
    $count++;
}
var_dump($count > 60);
?>
--EXPECT--
bool(true)
