--TEST--
A string's byte is written in place, unless the string is shared
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=trace,ir,counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
dumped();
function put($text, $at, $byte) { $before = $text; $text[$at] = $byte; $text[0] = '>'; return [$before, $text]; }
function rehashed($text) { $text = fresh($text); $seen = isset(['ab' => 1][$text]); $text[1] = 'c'; return [$seen, isset(['ac' => 1][$text])]; }
function result($text) { $first = ord($text[0]); return [$text[0] = 'z', $first === 97]; }
survives('put', ['abc', 1, 'x'], [fresh('abc'), 2, 'y'], ['abc', -1, 'x'], ['abc', 4, 'x'], ['abc', 1, 'xy'], ['abc', 1, ''], ['', 0, 'x']);
warm('rehashed', ['ab']);
warm('result', [fresh('ab')]);
?>
--EXPECT--
put('abc', 1, 'x') => ['abc', '>xc'] native
put('abc', 2, 'y') => ['abc', '>by'] native
put('abc', -1, 'x') => ['abc', '>bx'] native
put('abc', 4, 'x') => ['abc', '>bc x'] native
put('abc', 1, 'xy') => ['abc', '>xc'] {warning at 4} native
put('abc', 1, '') => Error at 4 native
put('', 0, 'x') => ['', '>'] native
rehashed('ab') => [true, true] native
result('ab') => ['z', true] native
