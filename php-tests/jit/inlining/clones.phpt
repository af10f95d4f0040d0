--TEST--
A clone borrows its properties, and is only allocated if it escapes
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
class Message { public int $status = 200; public $body = ['a']; function with($status) { $new = clone $this; $new->status = $status; return $new; } }
class Counting extends Message { function __clone() { note('cloned'); } }
function status($message) { return $message->with(404)->with(500)->status + $message->status; }
function copied($message) { $copy = clone $message; $copy->body[] = 'b'; return [get_object_vars($copy), $message->body]; }
remains('status', [new Message]);
[$unset, $bound, $dynamic] = [new Message, new Message, new Message];
unset($unset->status);
$body = &$bound->body;
@$dynamic->extra = 1;
survives('copied', [new Message], [$unset], [$bound], [$dynamic], [new Counting]);
?>
--EXPECT--
status(Message) => 700 native
  inlined from lines: 4; left: nothing
copied(Message) => [['status': 200, 'body': ['a', 'b']], ['a']] native
copied(Message) => [['body': ['a', 'b']], ['a']] native
copied(Message) => [['status': 200, 'body': ['a', 'b']], ['a', 'b']] native
copied(Message) => [['status': 200, 'body': ['a', 'b'], 'extra': 1], ['a']] native
copied(Counting) => [['status': 200, 'body': ['a', 'b']], ['a']] {cloned} native
