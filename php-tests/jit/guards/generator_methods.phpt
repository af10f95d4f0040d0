--TEST--
A generator's methods, called by hand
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
function summing($hazard) { for ($sum = 0; $sum < 20;) { $sum += yield "k$sum" => $sum; if ($hazard) yield from $hazard($sum); } }
function counting($count) { for ($i = 0; $i < $count; $i++) yield $i; }
function &referring() { $value = 1; yield $value; }
function pending() { for ($i = 0; $i < 3; $i++) note(max($i, yield $i)); }
function traced() { yield 1; note(frames(debug_backtrace())); yield 2; throw new Exception; }
function itself() { global $current; yield 1; $current->next(); }
function sent($hazard) { $generator = summing($hazard); for ($all = [], $i = 0; $i < 5; $i++) $all[] = $generator->send(6); return $all; }
function stepped($make) { $GLOBALS['current'] = $generator = $make(); for ($all = []; $generator->valid(); $generator->next()) $all[] = [$generator->key(), $generator->current()]; return [$all, $generator->current(), $generator->key()]; }
function rewound($steps) { $generator = counting(3); for ($generator->current(); $steps--;) $generator->next(); try { $generator->rewind(); } catch (Exception) { return 'has run'; } }
function started($generator) { $generator->current(); return $generator; }
survives('sent', [null], [fn ($sum) => [$sum, 1]], [fn () => counting(2)], [fn () => started(counting(2))], [fn () => counting(0)], [fn () => throw new Exception]);
survives('stepped', [fn () => counting(3)], ['referring'], ['pending'], ['traced'], ['itself'], [fn () => (function () { yield 0; yield from counting(2); })()]);
survives('rewound', [1], [0], [3]);
?>
--EXPECT--
sent(NULL) => [6, 12, 18, NULL, NULL] native
  left to the engine: GENERATOR_CREATE, GENERATOR_RETURN
sent(Closure) => [6, 1, 6, 12, 1] native
sent(Closure) => [0, 1, 6, 0, 1] native
sent(Closure) => [0, 1, 6, 0, 1] native
sent(Closure) => [6, 12, 18, NULL, NULL] native
sent(Closure) => Exception at 13 native
stepped(Closure) => [[[0, 0], [1, 1], [2, 2]], NULL, NULL] native
  left to the engine: FETCH_W, GENERATOR_CREATE, GENERATOR_RETURN, an exit
stepped('referring') => [[[0, 1]], NULL, NULL] native
stepped('pending') => [[[0, 0], [1, 1], [2, 2]], NULL, NULL] {0; 1; 2} native
stepped('traced') => Exception at 7 {traced[] < Generator->next[]:10 < stepped['traced']} native
stepped('itself') => Error at 8 native
stepped(Closure) => [[[0, 0], [0, 0], [1, 1]], NULL, NULL] native
rewound(1) => 'has run' native
  left to the engine: GENERATOR_CREATE
rewound(0) => NULL native
rewound(3) => 'has run' native
