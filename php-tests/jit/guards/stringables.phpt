--TEST--
A __toString() that is inlined into a concatenation runs once, in its turn
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.jit_hot_side_exit=30
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Label { public $reads = 0; function __construct(public $text) {} function __toString() { $this->reads++; return $this->text; } }
class Noisy extends Label { function __destruct() { note('freed'); } }
class Tracing { function __toString() { note(frames(debug_backtrace())); return 'traced'; } }
function joined($label, $other) { $label->reads = 0; return [$other . $label, $label . $other, $label . '!', "<$label|$other|$label>", "$label|$other|$label", $label->reads]; }
function dying($text) { return '<' . new Noisy($text) . "|{$text}" . (note('after') ?? '>'); }
function aliased($text) { $label = new Label($text); $text = &$label->reads; return $text . $label; }
survives('joined', [new Label(fresh('ab')), 'x'], [new Label(5), 'x'], [new Label('a'), 7], [new Label([]), 'x'], [new Label('a'), new Tracing]);
survives('dying', ['a'], [5]);
warm('aliased', ['a']);
?>
--EXPECT--
joined(Label, 'x') => ['xab', 'abx', 'ab!', '<ab|x|ab>', 'ab|x|ab', 7] native
joined(Label, 'x') => ['x5', '5x', '5!', '<5|x|5>', '5|x|5', 7] native
joined(Label, 7) => ['7a', 'a7', 'a!', '<a|7|a>', 'a|7|a', 7] native
joined(Label, 'x') => TypeError at 3 native
joined(Label, Tracing) => ['traceda', 'atraced', 'a!', '<a|traced|a>', 'a|traced|a', 7] {Tracing->__toString[]:6 < joined[Label, Tracing]; Tracing->__toString[]:6 < joined[Label, Tracing]; Tracing->__toString[]:6 < joined[Label, Tracing]; Tracing->__toString[]:6 < joined[Label, Tracing]} native
dying('a') => '<a|a>' {freed; after} native
  left to the engine: an exit
dying(5) => '<5|5>' {freed; after} native
aliased('a') => '0a' native
  left to the engine: CONCAT, PRE_INC_OBJ
