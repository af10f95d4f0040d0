<?php
// Prepended to each test, which would otherwise pass just as well in the interpreter.

register_shutdown_function(function (): void {
    $driver = ['heat', 'attempt', 'note', 's'];
    $jitIsOff = tusk_status()['jit']['mode'] === 'off';
    foreach (array_diff(get_defined_functions()['user'], $driver) as $function) {
        ['optimizer' => $optimizer, 'jit' => $jit] = tusk_explain($function);
        if ($jitIsOff ? $optimizer['optimized'] : $jit['compiled'] || $jit['inlined']) {
            echo "tusk compiled the test's own code\n";
            return;
        }
    }
});
