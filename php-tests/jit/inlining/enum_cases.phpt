--TEST--
from() and tryFrom() find a case without a call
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
enum Rank: int { case Less = -1; case None = 0; case Far = 1 << 61; }
enum Tone: string { case Low = 'low'; case One = '1'; }
function rank($value) { return Rank::from($value); }
function maybe($value) { return Rank::tryFrom($value); }
function tone($value) { return Tone::tryFrom($value)?->name; }
function listed($rank) { return in_array($rank, [Rank::Less, Rank::Far], true); }
survives('rank', [0], [1 << 61], [-1], [0], [5], ['-1'], [null]);
survives('maybe', [3], [0], [1 << 62], [1 << 61]);
survives('tone', [fresh('low')], ['1'], ['Low'], [1]);
remains('listed', [Rank::Far]);
survives('listed', [Rank::Far], [Rank::None], [Rank::Less], [0]);
?>
--EXPECT--
rank(0) => Rank::None native
rank(2305843009213693952) => Rank::Far native
rank(-1) => Rank::Less native
rank(0) => Rank::None native
rank(5) => ValueError at 6 native
rank('-1') => Rank::Less native
rank(NULL) => Rank::None {deprecated at 6} native
maybe(3) => NULL native
maybe(0) => Rank::None native
maybe(4611686018427387904) => NULL native
maybe(2305843009213693952) => Rank::Far native
tone('low') => 'Low' native
tone('1') => 'One' native
tone('Low') => NULL native
tone(1) => 'One' native
listed(Rank::Far) => true native
  inlined from lines: nothing; left: nothing
listed(Rank::Far) => true native
listed(Rank::None) => false native
listed(Rank::Less) => true native
listed(0) => false native
