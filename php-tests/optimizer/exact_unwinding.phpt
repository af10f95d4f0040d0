--TEST--
Exceptions free temporaries, calls and loop subjects at the same points as unoptimized PHP
--INI--
tusk.jit=off
zend.exception_ignore_args=1
--FILE--
<?php
class Held { function __construct(public string $name) {} function __destruct() { echo "~$this->name "; } function take(...$arguments) { return $this; } }
function fail() { throw new Exception; }
function inArguments($flag) { (new Held('receiver'))->take(new Held('first'), $flag ? strlen(throw new Exception) : 1, new Held('second'), fail()); }
function decidedByConstant() { $yes = true; return [new Held('element'), $yes ? throw new Exception : 1]; }
function lastArmThrows($value) { return [new Held('outer'), $value ?? throw new Exception((string) strlen(new Held('inner') ? 'a' : 'b'))]; }
function everyArmThrows($key) { return [new Held('before'), match (new Held('subject') ? $key : 0) { 1 => throw new Exception, default => throw new Exception }]; }
function inRope($name) { return "a{$name}b{$name->take(throw new Exception)}c"; }
function silenced() { $level = error_reporting(); try { @strlen(throw new Exception); } catch (Exception) { echo $level === error_reporting() ? 'restored ' : 'lost '; } }
function loopNeverEnds() { foreach ([new Held('item')] as $key => $unused) { unset($unused); fail(); return 1; } }
function switchNeverEnds() { switch ([new Held('switched')]) { case 1: return 1; default: throw new Exception; } }
function coalescingAssignment() { $table = []; $table[(new Held('key'))->name . 'x'] ??= throw new Exception; }
function throughFinally() { foreach ([1] as $item) { try { return new Held('returned'); } finally { $local = [new Held('local')][0]->name . $item; fail(); } } }
function abandoned() { $generator = (function () { try { yield from [new Held('pending'), yield 1]; } finally { echo 'finally '; } })(); $generator->current(); }
function handlersNeverReached() { $key = 9; for (;;) { new Held(strlen(new Held('held') ? 'a' : 'b') - match ($key) { 0, 1, 2, 3, 5 => 1 }); try { try { return 1; } finally { $key++; } } catch (Error) {} } }
function eitherBranchBefore($flag) { (new Held('stale'))->take(); return ($flag ? 1 : new Held('branch')) !== throw new Exception; }
function decidedBranchBefore() { $key = 9; (new Held('stale'))->take(); return (1 ?: 2) !== match ($key) { 0, 1, 2, 3, 5 => 1 }; }
$calls = [['inArguments', true], ['inArguments', false], ['decidedByConstant'], ['lastArmThrows', null], ['lastArmThrows', 1], ['everyArmThrows', 1],
    ['everyArmThrows', 2], ['silenced'], ['loopNeverEnds'], ['switchNeverEnds'], ['coalescingAssignment'], ['throughFinally'], ['abandoned'],
    ['handlersNeverReached'], ['eitherBranchBefore', true], ['eitherBranchBefore', false], ['decidedBranchBefore']];
foreach ($calls as $call) {
    echo $function = array_shift($call), ': ';
    try { $function(...$call); } catch (Exception | UnhandledMatchError) { echo 'caught'; }
    echo ".\n";
}
echo tusk_status()['optimizer']['oplines_after'] < tusk_status()['optimizer']['oplines_before'] ? "optimized\n" : "untouched\n";
?>
--EXPECT--
inArguments: ~first ~receiver caught.
inArguments: ~first ~second ~receiver caught.
decidedByConstant: ~element caught.
lastArmThrows: ~inner ~outer caught.
lastArmThrows: ~outer .
everyArmThrows: ~subject ~before caught.
everyArmThrows: ~subject ~before caught.
silenced: restored .
loopNeverEnds: ~item caught.
switchNeverEnds: ~switched caught.
coalescingAssignment: ~key caught.
throughFinally: ~local ~returned caught.
abandoned: ~pending finally .
handlersNeverReached: ~held caught.
eitherBranchBefore: ~stale caught.
eitherBranchBefore: ~stale ~branch caught.
decidedBranchBefore: ~stale caught.
optimized
