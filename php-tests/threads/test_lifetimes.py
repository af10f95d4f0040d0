"""Threads that start and end while a command runs, as those of the parallel extension do."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness.php import NO_OPCACHE, OPCACHE
from threaded import EARLY, PHP

TASK = """<?php
const TOTAL = 'for ($sum = $i = 0; $i < $n; $i++) $sum += $i; return $sum;';
function total($n) { for ($sum = $i = 0; $i < $n; $i++) $sum += $i; return $sum; }
$own = eval('return function ($n) {' . TOTAL . '};');
ini_set('tusk.jit', 'function');
for ($i = 0; $i < 5; $i++) if (total(1000) + $own(100) !== 504450) echo 'wrong';
"""

ROUNDS = """<?php
function state() {
    preg_match('/RssAnon:\\s*(\\d+)/', file_get_contents('/proc/self/status'), $memory);
    return ['kilobytes' => (int) $memory[1], 'mappings' => count(file('/proc/self/maps'))] + tusk_status()['jit'];
}
for ($round = 0; $round < 60; $round++) {
    if ($round === 20) $early = state();
    spawn(__DIR__ . '/task.php', 8);
}
echo json_encode([$early, state(), tusk_status()['notes']]);
"""

# Each thread keeps its request open until all have private code.
CROWD = """<?php
require __DIR__ . '/task.php';
// Another thread's code may share its counter, and clear it.
for ($i = 0; $i < 100; $i++) $own(100);
$explained = tusk_explain($own)['jit']['entries'] ? 'n' : 'i';
file_put_contents(__DIR__ . '/arrived', $explained, FILE_APPEND | LOCK_EX);
while (strlen(file_get_contents(__DIR__ . '/arrived')) < 140) usleep(20000);
"""


class Lifetimes(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="tusk-threads-")))
        (self.folder / "task.php").write_text(TASK)

    def php(self, ini, source, module="spawn"):
        includes = subprocess.check_output([os.environ["PHP_CONFIG"], "--includes"], text=True).split()
        library, main = self.folder / "spawn.so", self.folder / "main.php"
        flags = ["-shared", "-fPIC", "-D_GNU_SOURCE", f'-DNAME="{module}"', *includes]
        subprocess.run(["cc", *flags, Path(__file__).with_name("spawn.c"), "-o", library], check=True)
        main.write_text(source)
        command = [PHP.binary, *PHP.flags(EARLY | ini), "-d", f"extension={library}", main]
        run = subprocess.run(command, capture_output=True, text=True, timeout=300)
        self.assertEqual((run.returncode, run.stderr, "wrong" in run.stdout), (0, "", False), run.stderr)
        return run.stdout

    def test_threads_leave_nothing_behind(self):
        """PHP itself loses a little with each thread, so that is what tusk is compared with."""
        early, late, _ = json.loads(self.php(OPCACHE | {"tusk.enable": "0", "opcache.jit": "off"}, ROUNDS))
        lost_by_php = late["kilobytes"] - early["kilobytes"]
        for ini in (OPCACHE, NO_OPCACHE, OPCACHE | {"tusk.report": "on"}, {"tusk.cache": str(self.folder / "cache")}):
            with self.subTest(ini=ini):
                early, late, notes = json.loads(self.php(ini, ROUNDS))
                self.assertEqual((notes, late["mode"]), ([], "tracing"))
                self.assertGreaterEqual(late["compiled"] - early["compiled"], 320)
                self.assertLess(late["kilobytes"] - early["kilobytes"], max(lost_by_php, 0) + 8000)
                self.assertLess(late["mappings"] - early["mappings"], 150)
                self.assertLess(late["buffer_used"] - early["buffer_used"], 100_000)

    def test_a_threads_timer_ends_with_it(self):
        """Timers count against the limit on pending signals."""
        used = "(int) explode('SigQ:', file_get_contents('/proc/self/status'))[1]"
        source = f"<?php $before = {used}; for ($i = 0; $i < 40; $i++) spawn(__DIR__ . '/task.php', 8); echo {used} - $before;"
        self.assertLess(int(self.php(OPCACHE | {"tusk.report": "on"}, source)), 100)

    def test_threads_beyond_the_private_spaces_are_interpreted(self):
        (self.folder / "crowd.php").write_text(CROWD)
        self.php(OPCACHE, "<?php spawn(__DIR__ . '/crowd.php', 140);")
        arrived = (self.folder / "arrived").read_text()
        self.assertEqual((arrived.count("n"), arrived.count("i")), (129, 11))

    def test_functions_that_parallel_would_copy_stay_interpreted(self):
        source = """<?php require __DIR__ . '/task.php';
            echo json_encode([(bool) tusk_explain('total')['jit']['entries'], (bool) tusk_explain($own)['jit']['entries'], tusk_status()['notes']]);"""
        shared, private, notes = json.loads(self.php(OPCACHE, source, module="parallel"))
        self.assertEqual((shared, private), (True, False))
        self.assertRegex("".join(notes), "parallel copies their functions")
