"""Recursion through C goes at least nine tenths as deep as it does without tusk."""

import subprocess

from support import EARLY, PHP, CommandLineCase

RECURSION = """<?php
function callback($n) { return $n ? 1 + array_map('callback', [$n - 1])[0] : 0; }
class Magic {
    function __construct(public $n) {}
    function __get($name) { return $this->n ? 1 + (new Magic($this->n - 1))->x : 0; }
}
function getter($n) { return (new Magic($n))->x; }
function items($n) { if ($n) foreach (items($n - 1) as $item) yield $item + 1; else yield 0; }
function generator($n) { foreach (items($n) as $item) return $item; }
class Doomed { function __construct(public $n) {} function __destruct() { if ($this->n) new Doomed($this->n - 1); } }
function destructor($n) { new Doomed($n); }
function nested($n) { for ($list = [], $i = 0; $i < $n; $i++) $list = [$list]; $list = null; }
function between($n, $k = 50) { return $n ? ($k ? between($n, $k - 1) : array_map('between', [$n - 1])[0]) : 0; }
[, $shape, $depth, $place] = $argv;
array_map($shape, array_fill(0, 600, 3));
$place === 'fiber' ? (new Fiber($shape))->start((int) $depth) : $shape((int) $depth);
echo extension_loaded('tusk') && tusk_explain($shape)['jit']['compiled'] ? 'native' : 'interpreted';
"""
LIMITS = {"memory_limit": "-1", "fiber.stack_size": "128K", "opcache.enable": "0"}


class Stack(CommandLineCase):
    def outcome(self, ini, *arguments):
        limited = ["prlimit", f"--stack={1 << 20}", "--core=0"]
        command = [*limited, PHP.binary, *PHP.flags(ini, bundled=False), "recursion.php", *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=60).stdout

    def deepest_without_tusk(self, shape, place):
        low, high = 1, 1 << 17
        while high > low * 1.02 + 1:
            middle = int((low * high) ** 0.5) + 1
            fits = self.outcome(LIMITS, shape, middle, place) == "interpreted"
            low, high = (middle, high) if fits else (low, middle)
        return low

    def test_depth(self):
        (self.folder / "recursion.php").write_text(RECURSION)
        for shape in ("callback", "getter", "generator", "destructor", "nested", "between"):
            for place in ("main", "fiber"):
                with self.subTest(shape=shape, place=place):
                    depth = self.deepest_without_tusk(shape, place) * 9 // 10
                    self.assertGreater(depth, 50)
                    self.assertEqual(self.outcome(LIMITS | EARLY, shape, depth, place), "native")
