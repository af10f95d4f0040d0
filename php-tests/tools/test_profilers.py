"""perf and gdb name the PHP function whose native code is running."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness.fastcgi import Server
from harness.php import OPCACHE, Php

PHP = Php(os.environ["PHP"], Path(os.environ["TUSK_LIBRARY"]))
EARLY = OPCACHE | {"tusk.jit_hot_func": "60", "tusk.jit_hot_loop": "60", "tusk.jit_very_hot": "1"}

SPIN = """<?php
function spin($count) {
    for ($sum = $i = 0; $i < $count; $i++)
        $sum = ($sum + $i * $i) % 1000003;
    return $sum;
}
function later($count) { for ($i = 0; $i < $count; $i++); }
spin(1000);
later(1000);
spin(50000000);
later(1000);
echo getmypid();
"""
# `compact()` keeps the callee from being inlined.
NESTED = """<?php
function inner($n) { return umask() + count(compact("n")); }
function outer($n) { return inner($n) + 1; }
for ($i = 0; $i < 400; $i++) array_map('outer', [$i]);
"""


def perf_can_record():
    command = ["perf", "record", "-q", "-e", "cpu-clock:u", "-o", "-", "true"]
    return shutil.which("perf") and subprocess.run(command, capture_output=True).returncode == 0


def gdb_can_run():
    command = ["gdb", "-nx", "-batch", "-ex", "run", "true"]
    return shutil.which("gdb") and "exited normally" in subprocess.run(command, capture_output=True, text=True).stdout


class Profilers(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="tusk-profilers-")))
        (self.folder / "spin.php").write_text(SPIN)
        (self.folder / "nested.php").write_text(NESTED)

    def output(self, *command):
        environment = os.environ | {"HOME": str(self.folder), "DEBUGINFOD_URLS": ""}
        run = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=240)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return run.stdout

    def remove_files_of(self, pid):
        for pattern in (f"perf-{pid}.map", f"jit-{pid}.dump", f"jitted-{pid}-*.so"):
            for file in Path("/tmp").glob(pattern):
                file.unlink()

    @unittest.skipUnless(perf_can_record(), "needs perf, and the right to use it")
    def test_perf_report(self):
        for kind in ("map", "jitdump"):
            for cached in "01":
                with self.subTest(kind=kind, cached=cached):
                    php = [PHP.binary, *PHP.flags(EARLY | {"tusk.perf": kind, "opcache.enable": cached}), "spin.php"]
                    pid = self.output(*"perf record -q -N -e cpu-clock:u -k mono -o run.data".split(), *php)
                    self.addCleanup(self.remove_files_of, pid)
                    if kind == "jitdump":
                        self.output(*"perf inject --jit -i run.data -o jit.data".split())
                        (self.folder / "jit.data").replace(self.folder / "run.data")
                    report = self.output(*"perf report -q --stdio --sort symbol -i run.data".split())
                    self.assertRegex(report.strip().splitlines()[0], r"spin \(.*spin\.php:\d\)", report)

    @unittest.skipUnless(gdb_can_run(), "needs gdb, and the right to use it")
    def test_gdb_backtrace(self):
        for cached in "01":
            with self.subTest(cached=cached):
                php = [PHP.binary, *PHP.flags(EARLY | {"tusk.gdb": "1", "opcache.enable": cached}), "nested.php"]
                steps = ["set breakpoint pending on", "break umask", "ignore 1 600", "run", "backtrace"]
                output = self.output("gdb", "-nx", "-batch", *(f"-ex={step}" for step in steps), "--args", *php)
                frames = " ".join(re.findall(r"^#\d+ .*", output, re.M))
                expected = r"inner \(\S*nested\.php:2\).* outer \(\S*nested\.php:3\).* execute_ex.* zend_execute "
                self.assertRegex(frames, expected, output)

    @unittest.skipUnless(PHP.fpm.exists() or PHP.cgi.exists(), "needs php-fpm or php-cgi")
    def test_a_worker_names_what_another_compiled(self):
        files = {"spin.php": SPIN.replace("50000000", "1000")}
        with Server(PHP, EARLY | {"tusk.perf": "map"}, files, requests_per_worker=1) as server:
            pids = [server.get("spin.php") for _ in range(3)]
        for pid in pids:
            self.addCleanup(self.remove_files_of, pid)
        self.assertEqual(len(set(pids)), 3)
        first, last = (Path(f"/tmp/perf-{pid}.map").read_text() for pid in (pids[0], pids[-1]))
        self.assertIn(" spin (", first)
        self.assertTrue(last.startswith(first), last)
