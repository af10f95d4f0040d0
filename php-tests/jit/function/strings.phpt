--TEST--
Concatenation, interpolation, offsets and lengths
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=function
tusk.jit_trigger=load
tusk.jit_exclude=harness.inc
tusk.jit_hot_side_exit=30
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
final class Label { function __toString() { return 'label'; } }
function concatenate($a, $b) { return $a . $b; }
function extend($a, $b) { $copy = $a; $a .= $b; $a .= $a; return [$a, $copy]; }
function interpolate($a, $b) { return "<$a|$b>"; }
function offset($text, $at) { return $text[$at]; }
function replace($text, $at, $by) { $copy = $text; $text[$at] = $by; return [$text, $copy]; }
function length($text) { return strlen($text); }
foreach (['concatenate', 'extend', 'interpolate'] as $function) {
    paths($function, ['a', 'b'], [fresh('ab'), ''], ['', fresh('cd')], [1, -0.0], [null, new Label], ['a', []], ['a', new stdClass]);
}
paths('offset', ['abc', 0], ['abc', -1], ['abc', 3], ['abc', -4], ['abc', '1'], ['abc', 'x']);
paths('replace', ['abc', 1, 'X'], [fresh('ab'), 4, 'X'], ['abc', 0, 'XY'], ['abc', 0, '']);
paths('length', ['abc'], [''], [1234], [null], [[]]);
?>
--EXPECT--
concatenate('a', 'b') => 'ab' native
concatenate('ab', '') => 'ab' native
concatenate('', 'cd') => 'cd' native
concatenate(1, -0.0) => '1-0' native
  left to the engine: CONCAT
concatenate(NULL, Label) => 'label' native
  left to the engine: CONCAT
concatenate('a', []) => 'aArray' {warning at 4} native
  left to the engine: CONCAT
concatenate('a', stdClass) => Error at 4 native
  left to the engine: CONCAT
extend('a', 'b') => ['abab', 'a'] native
extend('ab', '') => ['abab', 'ab'] native
extend('', 'cd') => ['cdcd', ''] native
extend(1, -0.0) => ['1-01-0', 1] native
  left to the engine: ASSIGN_OP
extend(NULL, Label) => ['labellabel', NULL] native
  left to the engine: ASSIGN_OP
extend('a', []) => ['aArrayaArray', 'a'] {warning at 5} native
  left to the engine: ASSIGN_OP
extend('a', stdClass) => Error at 5 native
  left to the engine: ASSIGN_OP
interpolate('a', 'b') => '<a|b>' native
interpolate('ab', '') => '<ab|>' native
interpolate('', 'cd') => '<|cd>' native
interpolate(1, -0.0) => '<1|-0>' native
  left to the engine: ROPE_ADD
interpolate(NULL, Label) => '<|label>' native
  left to the engine: ROPE_ADD
interpolate('a', []) => '<a|Array>' {warning at 6} native
  left to the engine: ROPE_ADD
interpolate('a', stdClass) => Error at 6 native
  left to the engine: ROPE_ADD
offset('abc', 0) => 'a' native
offset('abc', -1) => 'c' native
  left to the engine: an exit
offset('abc', 3) => '' {warning at 7} native
  left to the engine: an exit
offset('abc', -4) => '' {warning at 7} native
  left to the engine: an exit
offset('abc', '1') => 'b' native
  left to the engine: an exit
offset('abc', 'x') => TypeError at 7 native
  left to the engine: an exit
replace('abc', 1, 'X') => ['aXc', 'abc'] native
  left to the engine: ASSIGN_DIM
replace('ab', 4, 'X') => ['ab  X', 'ab'] native
  left to the engine: ASSIGN_DIM
replace('abc', 0, 'XY') => ['Xbc', 'abc'] {warning at 8} native
  left to the engine: ASSIGN_DIM
replace('abc', 0, '') => Error at 8 native
  left to the engine: ASSIGN_DIM
length('abc') => 3 native
length('') => 0 native
length(1234) => 4 native
  left to the engine: an exit
length(NULL) => 0 {deprecated at 9} native
  left to the engine: an exit
length([]) => TypeError at 9 native
  left to the engine: an exit
