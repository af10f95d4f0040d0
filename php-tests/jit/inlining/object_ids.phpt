--TEST--
Objects whose allocation was put off get their ids in the order of their creation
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
class Node { function __construct(public $inner = null) {} }
function order($outer) { return spl_object_id($outer) <=> spl_object_id($outer->inner); }
function outerFirst() { return new Node(new Node); }
function innerFirst() { $inner = new Node; return new Node($inner); }
foreach (['outerFirst', 'innerFirst'] as $function) {
    warm($function, []);
    // With no freed ids to reuse, they only go up.
    $kept[] = array_map(fn () => new stdClass, range(0, 50));
    echo order($kept[] = $function()), "\n";
}
?>
--EXPECT--
outerFirst() => Node native
-1
innerFirst() => Node native
1
