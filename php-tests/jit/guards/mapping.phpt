--TEST--
array_map() and array_filter() call what is not inlined as the engine does
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Noisy { function __construct(public $name) {} function __destruct() { note(frames(debug_backtrace())); } }
class Text { static function twice($text) { return $text . $text; } private static function hidden($text) { return 1; } }
function mapped($callback, $array) { $result = array_map($callback, $array); $result[] = 'next'; return $result; }
function filtered($callback, $array) { $result = array_filter($array, $callback); $result[] = 'next'; return $result; }
function referring($value) { return [&$value, 0]; }
function traced($value) { note(frames(debug_backtrace())); return $value ? new Noisy($value) : throw new Exception; }
$others = [['trim', ['k' => ' a', 5 => 7, 3 => ' ']], ['trim', [null]], ['trim', ['a', []]], ['trim', []], ['abs', referring(-1)], [[Text::class, 'twice'], ['a', '']],
    [[Text::class, 'hidden'], [1]], ['traced', [1, 0, 2]], [trim(...), [' a']], ['compact', ['array']], ['intdiv', [1]], ['sort', [[2, 1]]], [null, [0, 1]]];
survives('mapped', ['trim', [fresh(' a '), ' ']], ...$others);
survives('filtered', ['trim', [fresh(' a '), ' ']], ...$others);
?>
--EXPECT--
mapped('trim', [' a ', ' ']) => ['a', '', 'next'] native
mapped('trim', ['k': ' a', 5: 7, 3: ' ']) => ['k': 'a', 5: '7', 3: '', 6: 'next'] native
mapped('trim', [NULL]) => ['', 'next'] {deprecated at 5} native
mapped('trim', ['a', []]) => TypeError at 5 native
mapped('trim', []) => ['next'] native
mapped('abs', [-1, 0]) => [1, 0, 'next'] native
mapped(['Text', 'twice'], ['a', '']) => ['aa', '', 'next'] native
mapped(['Text', 'hidden'], [1]) => TypeError at 5 native
mapped('traced', [1, 0, 2]) => Exception at 8 {traced[1] < array_map['traced', [1, 0, 2]]:5 < mapped['traced', [1, 0, 2]]; traced[0] < array_map['traced', [1, 0, 2]]:5 < mapped['traced', [1, 0, 2]]; Noisy->__destruct[] < array_map['traced', [1, 0, 2]]:5 < mapped['traced', [1, 0, 2]]} native
mapped(Closure, [' a']) => ['a', 'next'] native
mapped('compact', ['array']) => Error at 5 native
mapped('intdiv', [1]) => ArgumentCountError at 5 native
mapped('sort', [[2, 1]]) => [true, 'next'] {warning at 5} native
mapped(NULL, [0, 1]) => [0, 1, 'next'] native
filtered('trim', [' a ', ' ']) => [' a ', 'next'] native
filtered('trim', ['k': ' a', 5: 7, 3: ' ']) => ['k': ' a', 5: 7, 6: 'next'] native
filtered('trim', [NULL]) => ['next'] {deprecated at 6} native
filtered('trim', ['a', []]) => TypeError at 6 native
filtered('trim', []) => ['next'] native
filtered('abs', [-1, 0]) => [-1, 'next'] native
filtered(['Text', 'twice'], ['a', '']) => ['a', 'next'] native
filtered(['Text', 'hidden'], [1]) => TypeError at 6 native
filtered('traced', [1, 0, 2]) => Exception at 8 {traced[1] < array_filter[[1, 0, 2], 'traced']:6 < filtered['traced', [1, 0, 2]]; Noisy->__destruct[] < array_filter[[1, 0, 2], 'traced']:6 < filtered['traced', [1, 0, 2]]; traced[0] < array_filter[[1, 0, 2], 'traced']:6 < filtered['traced', [1, 0, 2]]} native
filtered(Closure, [' a']) => [' a', 'next'] native
filtered('compact', ['array']) => Error at 6 native
filtered('intdiv', [1]) => ArgumentCountError at 6 native
filtered('sort', [[2, 1]]) => [[2, 1], 'next'] {warning at 6} native
filtered(NULL, [0, 1]) => [1: 1, 2: 'next'] native
