<?php
// Prints the IR that the region builder and the passes make of a function.

require __DIR__ . '/../harness.inc';

/** Values and blocks are numbered as they come, so that a change elsewhere in a function does not renumber them all. */
function snapshot(string $function, mixed ...$arguments): void
{
    dumped();
    for ($call = 0; $call < 100; $call++) {
        $result = $function(...$arguments);
    }
    $numbers = [];
    $renumber = function (array $name) use (&$numbers): string {
        return $name[1] . ($numbers[$name[1]][$name[0]] ??= count($numbers[$name[1]] ?? []));
    };
    $ir = rtrim(strstr(section(dumped(), 'ir', $function), "\n"));
    // The globals' offsets and a reference's tag differ between PHP's versions.
    $ir = preg_replace(['/\+\d+(?=\) <Globals>)/', '/, (266|778)$/m'], ['+field', ', reference'], $ir);
    echo "$function => ", show($result), preg_replace_callback('/\b([vb])\d+\b/', $renumber, $ir), "\n\n";
}
