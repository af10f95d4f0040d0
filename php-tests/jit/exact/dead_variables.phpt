--TEST--
A variable that is never read again still keeps its object alive
--INI--
tusk.jit=tracing
tusk.jit_hot_func=40
tusk.jit_hot_loop=40
tusk.jit_exclude=steady.inc
--FILE--
<?php
require __DIR__ . '/steady.inc';
function alias($n) { $head = new Box; $cursor = $head; if ($n >= 0) $cursor->item = new Noisy('item'); $cursor = null; note('end'); }
function weakly($n) { $head = new Box; $cursor = $head; if ($n >= 0) $weak = WeakReference::create($cursor); $cursor = null; note($weak->get() ? 'alive' : 'gone'); }
function in_list($n) { $list = [new Box]; $cursor = $list[0]; if ($n >= 0) $cursor->item = new Noisy('item'); $cursor = null; note('end'); }
function in_copied_list($n) { $list = [new Box]; $copy = $list; if ($n >= 0) { $box = $copy[0]; $box->item = new Noisy('item'); } $copy = $box = null; note('end'); }
function fills($n) { $head = new Box; $cursor = $head; if ($n >= 0) $cursor->item = new Noisy('item'); $cursor = null; $GLOBALS['log'][] = 'end'; }
function inlined($n) { fills($n); }
foreach (['alias', 'weakly', 'in_list', 'in_copied_list', 'inlined'] as $function) steady($function, 1);
?>
--EXPECT--
alias: end, ~item
weakly: alive
in_list: end, ~item
in_copied_list: end, ~item
inlined: end, ~item
