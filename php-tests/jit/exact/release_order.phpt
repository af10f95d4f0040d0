--TEST--
Values die in the engine's order, though native code holds no count for copies
--INI--
tusk.jit=tracing
tusk.jit_hot_func=40
tusk.jit_hot_loop=40
tusk.jit_exclude=steady.inc
--FILE--
<?php
require __DIR__ . '/steady.inc';
function keeps($a, $b) { $keep = $a; return $keep->name . $b->name; }
function copied_parameter() { keeps(new Noisy(1), new Noisy(2)); }
function lists($a) { $middle = new Noisy('middle'); $list = [$a]; return count($list); }
function held_by_literal() { foreach ([1] as $_) call_user_func('lists', new Noisy('first')); }
function reads($box) { $middle = new Noisy('middle'); $list = [$box->item]; return count($list); }
function element_in_literal() { call_user_func('reads', filled()); }
function filled() { $box = new Box; $box->item = new Noisy('item'); return $box; }
function takes($first, $second) { return 1; }
function dropped_by_destructor() { $box = filled(); takes(new Noisy('first', fn () => $box->item = null), $box->item); note('end'); }
class Receiver extends Noisy { function take($argument) { return 1; } }
function receiver_dropped() { $box = new Box; $box->item = new Receiver('receiver'); $drop = fn () => $box->item = null; $argument = new Noisy('argument', $drop); $box->item->take([$argument, $argument = null][0]); note('end'); }
function emptier($box) { return new Noisy('left', fn () => $box->item = null); }
function compared() { $box = filled(); note(emptier($box) === $box->item); }
function gives_last() { $first = new Noisy('first'); $list = [new Noisy('second')]; return $list; }
function unwanted_variable() { gives_last(); }
function unwanted_by_name($name = 'gives_last') { $name(); }
foreach (['copied_parameter', 'held_by_literal', 'element_in_literal', 'dropped_by_destructor', 'receiver_dropped', 'compared', 'unwanted_variable', 'unwanted_by_name'] as $function) steady($function);
?>
--EXPECT--
copied_parameter: ~2, ~1
held_by_literal: ~middle, ~first
element_in_literal: ~middle, ~item
dropped_by_destructor: ~first, ~first done, ~item, end
receiver_dropped: ~argument, ~argument done, ~receiver, end
compared: ~left, ~left done, ~item, false
unwanted_variable: ~first, ~second
unwanted_by_name: ~first, ~second
