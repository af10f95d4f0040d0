"""Debuggers, profilers and observers see what they would have seen without tusk, or tusk stands aside."""

import json
import subprocess
import unittest
from pathlib import Path

from support import NEIGHBOURS_ROOT, PHP, TUSK, UNOPTIMIZED, CommandLineCase, build_extension

NEIGHBOURS = NEIGHBOURS_ROOT / PHP.extension_dir.relative_to("/")
OWN_PHPDBG = Path(PHP.binary).with_name(Path(PHP.binary).name.replace("php", "phpdbg"))
PHPDBG = OWN_PHPDBG if OWN_PHPDBG.exists() else NEIGHBOURS_ROOT / OWN_PHPDBG.relative_to("/")
MODES = [{}, {"opcache.enable": "0"}, {"tusk.jit": "function", "tusk.jit_trigger": "load"}]

# Every kind of call that tusk would otherwise fold, inline or replace by instructions.
CALLS = """<?php
function answer() { return 42; }
function twice($n) { return 2 * $n; }
function depth($n) { return $n ? depth($n - 1) + 1 : 0; }
function fails($n) { if ($n % 50 === 49) throw new Exception; return $n; }
function items() { yield 1; yield 2; }
class Point {
    public function __construct(public $x) {}
    public function x() { return $this->x; }
    public static function of($x) { return new Point($x); }
}
function run() {
    $words = ['a', 'b'];
    for ($sum = $i = 0; $i < 200; $i++) {
        $sum += answer() + twice($i) + depth(2) + Point::of($i)->x() + (fn () => $i)();
        $sum += abs(-$i) + max($i, 3) + min(1, 2) + ord(strtoupper('a')) + in_array("$i", $words, true) + (int) sqrt($i);
        $sum += array_sum(array_map('twice', [1]));
        foreach (items() as $item) $sum += $item;
        try { $sum += fails($i); } catch (Exception) { $sum--; }
    }
    return $sum;
}
"""
NATIVE = "echo extension_loaded('tusk') && tusk_status()['jit']['native_entries'] ? 'native' : 'interpreted', \"\\n\";"


def needs_extension(name):
    return unittest.skipUnless((NEIGHBOURS / f"{name}.so").exists(), f"needs {name}")


class Neighbours(CommandLineCase):
    def assert_stands_aside(self, answer, name):
        self.assertEqual((answer["enabled"], answer["optimized"], answer["native"]), (False, False, False))
        self.assertIn(name, answer["notes"][0])

    def assert_sees_the_same(self, extension, source, **environment):
        """Returns the lines that it printed without tusk."""
        (self.folder / "watched.php").write_text(source + NATIVE)

        def lines(ini):
            flags = ("-d", f"extension={extension}", *PHP.flags(ini, bundled=False))
            return self.php(*flags, "watched.php", **environment).splitlines()

        expected = lines(UNOPTIMIZED)
        for mode in MODES:
            actual = lines(TUSK | mode)
            actual[actual.index("native")] = "interpreted"
            first = next((n for n, pair in enumerate(zip(expected, actual, strict=False)) if pair[0] != pair[1]), -5)
            self.assertEqual((actual[first:][:5], len(actual)), (expected[first:][:5], len(expected)), mode)
        return expected

    @needs_extension("xdebug")
    def test_stands_aside_for_xdebug_unless_that_is_off(self):
        load = ("work.php", "-d", f"zend_extension={NEIGHBOURS}/xdebug.so")
        self.assert_stands_aside(self.work(TUSK, *load, XDEBUG_MODE="coverage"), "Xdebug")
        self.assertTrue(self.work(TUSK | {"xdebug.mode": "off"}, *load, XDEBUG_MODE="")["native"])

    @needs_extension("pcov")
    def test_stands_aside_for_pcov_unless_that_is_off(self):
        load = ("work.php", "-d", f"extension={NEIGHBOURS}/pcov.so")
        self.assert_stands_aside(self.work(TUSK | {"pcov.enabled": "1"}, *load), "pcov")
        self.assertTrue(self.work(TUSK | {"pcov.enabled": "0"}, *load)["native"])

    @unittest.skipUnless(PHPDBG.exists(), "needs phpdbg")
    def test_stands_aside_for_phpdbg(self):
        command = [PHPDBG, *PHP.flags(TUSK), "-qrr", "work.php"]
        output = subprocess.check_output(command, cwd=self.folder, stdin=subprocess.DEVNULL, timeout=60)
        self.assert_stands_aside(json.loads(output), "phpdbg")

    def test_an_observer_sees_every_call_and_no_hook_is_left(self):
        observer = build_extension("observer", self.folder)
        lines = self.assert_sees_the_same(observer, CALLS + 'echo run(), "\\n";')
        self.assertEqual((lines.count("begin twice with 1"), lines[-1]), (400, "no hooks left"))

    def test_opcode_handlers_run_as_often_as_in_the_interpreter(self):
        hooks = build_extension("opcode_hooks", self.folder)
        for opcodes in (
            "NEW",
            "DO_FCALL DO_ICALL DO_UCALL",
            "RETURN RECV",
            "JMPZ JMPNZ JMP ADD",
            "FETCH_OBJ_R YIELD THROW",
        ):
            lines = self.assert_sees_the_same(hooks, CALLS + 'echo run(), "\\n";', HOOKED_OPCODES=f" {opcodes} ")
            self.assertTrue(any(line.startswith(f"ZEND_{opcodes.split()[0]} ") for line in lines), lines)

    @needs_extension("uopz")
    def test_stands_aside_for_uopz_unless_that_is_off(self):
        load = ("work.php", "-d", f"extension={NEIGHBOURS}/uopz.so")
        self.assert_stands_aside(self.work(TUSK, *load), "uopz")
        self.assertTrue(self.work(TUSK | {"uopz.disable": "1"}, *load)["native"])

    @needs_extension("tideways_xhprof")
    def test_tideways_counts_every_call(self):
        profile = """tideways_xhprof_enable();
            run();
            foreach (tideways_xhprof_disable() as $edge => $figures) $counts[] = "$edge {$figures['ct']}\\n";
            sort($counts);
            echo implode($counts);"""
        self.assertIn("run==>twice 200", self.assert_sees_the_same(NEIGHBOURS / "tideways_xhprof.so", CALLS + profile))

    @needs_extension("excimer")
    def test_excimer_samples_the_frames_of_inlined_functions(self):
        source = """<?php
            function inner() { for ($sum = $i = 0; $i < 100000; $i++) $sum ^= $i; return $sum; }
            function outer() { return inner() + 1; }
            $profiler = new ExcimerProfiler;
            $profiler->setEventType(EXCIMER_CPU);
            $profiler->setPeriod(0.001);
            $profiler->start();
            while (count($profiler->getLog()) < 50) for ($i = 0; $i < 100; $i++) outer();
            $profiler->stop();
            foreach ($profiler->getLog() as $entry) {
                $frames = array_map(fn ($frame) => ($frame['function'] ?? '') . ":{$frame['line']}", $entry->getTrace());
                $stacks[] = implode(' ', $frames);
            }
            // Excimer's timer thread crashes PHP if it is still running when the extension is unloaded.
            unset($profiler, $entry);
            usleep(200000);
            $counts = array_count_values($stacks);
            echo array_search(max($counts), $counts), "\\n";"""
        self.assertEqual(self.assert_sees_the_same(NEIGHBOURS / "excimer.so", source)[0], "inner:2 outer:3 :8")
