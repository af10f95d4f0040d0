--TEST--
foreach inlines an Iterator's methods, and next() runs once for each round whatever fails after it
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
class Steps implements Iterator
{
    public $at = 0;
    function __construct(public $items) {}
    function rewind(): void { $this->at = 0; }
    function valid(): bool { return $this->at < count($this->items); }
    function current(): mixed { return $this->items[$this->at]; }
    function key(): mixed { return $this->at * 10; }
    function next(): void { $this->at++; }
}
class Noisy { function __construct(public $name) {} function __destruct() { note($this->name); } }
function listed($steps) { $all = []; foreach ($steps as $key => $value) $all[$key] = $value; return $all; }
function dropped($steps) { foreach ($steps as $value) { $steps->items[$steps->at] = $value = null; note('round'); } }
dumped();
warm('listed', [new Steps([1, 2, 3])]);
preg_match_all('/^    +line (\d+) RETURN/m', section(dumped(), 'trace', 'listed'), $returns);
echo 'inlined from lines: ', implode(', ', array_unique($returns[1])), "\n";
survives('listed', [new Steps([1, 2, 3])], [new Steps([1, 2.5, 'a', [4]])], [new Steps([0 => 1, 2 => 3, 3 => 4])], [new ArrayIterator([7, 8])], [[5]]);
for ($call = 0; $call < 200; $call++) attempt('dropped', [new Steps([new stdClass, new stdClass])]);
echo attempt('dropped', [new Steps([new Noisy('first'), new Noisy('second'), new Noisy('third')])]), "\n";
?>
--EXPECT--
listed(Steps) => [0: 1, 10: 2, 20: 3] native
  left to the engine: FE_FETCH_R, FE_FREE, FE_RESET_R
inlined from lines: 12, 9, 10, 11
listed(Steps) => [0: 1, 10: 2, 20: 3] native
  left to the engine: FE_FETCH_R, FE_FREE, FE_RESET_R
listed(Steps) => [0: 1, 10: 2.5, 20: 'a', 30: [4]] native
listed(Steps) => [0: 1, 10: NULL, 20: 3] {warning at 10} native
listed(ArrayIterator) => [7, 8] native
listed([5]) => [5] native
NULL {round; first; round; second; round; third} native
