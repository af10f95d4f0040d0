--TEST--
Return checks and casts go only where they can neither fail nor convert
--INI--
tusk.jit=off
tusk.dump=after
tusk.dump_filter="converts,sameType,Node::*"
--FILE--
<?php
class Node implements Countable {
    private ?Node $next = null;
    function count(): int { return 1; }
    function same(): static { return $this; }
    function asInterface(): Countable { return $this; }
    function next(): ?self { return $this->next; }
    function mayFail(): self { return $this->next; }
}
function converts(int $n): float { return $n; }
function sameType(string $text): string { return (string) $text; }
var_dump(converts(1));
try { (new Node)->mayFail(); } catch (TypeError) { echo "failed\n"; }
?>
--EXPECTF--
converts:
     ; (lines=3, args=1, vars=1, tmps=0)
     ; (after optimizer)
     ; %s
0000 CV0($n) = RECV 1
0001 VERIFY_RETURN_TYPE CV0($n)
0002 RETURN CV0($n)

sameType:
     ; (lines=2, args=1, vars=1, tmps=0)
     ; (after optimizer)
     ; %s
0000 CV0($text) = RECV 1
0001 RETURN CV0($text)

Node::count:
     ; (lines=1, args=0, vars=0, tmps=0)
     ; (after optimizer)
     ; %s
0000 RETURN int(1)

Node::same:
     ; (lines=2, args=0, vars=0, tmps=1)
     ; (after optimizer)
     ; %s
0000 T0 = FETCH_THIS
0001 RETURN T0

Node::asInterface:
     ; (lines=2, args=0, vars=0, tmps=1)
     ; (after optimizer)
     ; %s
0000 T0 = FETCH_THIS
0001 RETURN T0

Node::next:
     ; (lines=3, args=0, vars=0, tmps=1)
     ; (after optimizer)
     ; %s
0000 T0 = FETCH_OBJ_R THIS string("next")
0001 VERIFY_RETURN_TYPE T0
0002 RETURN T0
LIVE RANGES:
     0: 0001 - 0002 (tmp/var)

Node::mayFail:
     ; (lines=3, args=0, vars=0, tmps=1)
     ; (after optimizer)
     ; %s
0000 T0 = FETCH_OBJ_R THIS string("next")
0001 VERIFY_RETURN_TYPE T0
0002 RETURN T0
LIVE RANGES:
     0: 0001 - 0002 (tmp/var)
float(1)
failed
