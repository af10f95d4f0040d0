"""The report, as Chromium shows it."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from browser import CHROMIUM, Browser
from harness.fastcgi import Server
from harness.php import OPCACHE, Php

ROOT = Path(__file__).parents[2]
PHP = Php(os.environ["PHP"], Path(os.environ["TUSK_LIBRARY"]))
EARLY = {"tusk.jit_hot_func": "60", "tusk.jit_hot_loop": "60", "tusk.jit_very_hot": "1", "tusk.verify": "1"}
EARLY |= {"tusk.optimizer_trigger": "load"}
CHANGE = "$total was an int when recorded and is now a float"

TOTAL = """<?php
function square($n) { return $n * $n; }
function total($total, $count) {
    for ($i = 0; $i < $count; $i++) {
        $total += square($i % 100);
    }
    return $total;
}
"""
# Spins for an amount of its own CPU time, so that it is sampled on any machine.
SPIN = """<?php
require __DIR__ . '/total.php';
total(0, 1000);
total(0.5, 1000);
$used = fn () => ($usage = getrusage())['ru_utime.tv_sec'] + $usage['ru_utime.tv_usec'] / 1e6;
for ($end = $used() + 0.5; $used() < $end;) total(0.5, 1000000);
echo 'done';
"""
MARKUP = "<img src=x onerror=window.injected=1>"


class Scripts(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="tusk-report-")))
        self.report = self.folder / "report.html"
        (self.folder / "total.php").write_text(TOTAL)

    def php(self, source, ini=None, name="main.php"):
        (self.folder / name).write_bytes(source.encode("latin-1"))
        command = [PHP.binary, *PHP.flags(EARLY | {"tusk.report": "report.html"} | (ini or {})), name]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120)


class Files(Scripts):
    def test_is_written_however_the_script_ends(self):
        for ending, status in (("", 0), ("exit(3);", 3), ("throw new Exception;", 255), ("chdir('/');", 0)):
            with self.subTest(ending):
                run = self.php(f"<?php require 'total.php'; total(0, 1000); total(0.5, 9); {ending}")
                self.assertEqual(run.returncode, status)
                self.assertIn(CHANGE, self.report.read_text())
                self.report.unlink()

    def test_a_file_that_cannot_be_written_is_named(self):
        run = self.php("<?php echo 'ran';", {"tusk.report": "missing/report.html"})
        self.assertEqual((run.returncode, run.stdout), (0, "ran"))
        self.assertRegex(run.stderr, "^tusk: cannot write the report to .*/missing/report.html: No such file")

    def test_on_writes_no_file(self):
        run = self.php(
            "<?php require 'total.php'; total(0, 1000); total(0.5, 9); echo tusk_report();", {"tusk.report": "On"}
        )
        self.assertIn(CHANGE, run.stdout)
        self.assertEqual(sorted(file.name for file in self.folder.iterdir()), ["main.php", "total.php"])

    def test_says_what_is_off(self):
        self.php(SPIN, {"tusk.jit": "off"})
        self.assertIn("the JIT is off: tusk.jit is off", self.report.read_text())
        self.assertIn(">interpreted<", self.report.read_text())

    @unittest.skipUnless(PHP.fpm.exists() or PHP.cgi.exists(), "needs php-fpm or php-cgi")
    def test_covers_a_pool_whose_workers_come_and_go(self):
        files = {
            "total.php": TOTAL,
            "work.php": "<?php require 'total.php'; echo total(0, 1000) + total(0.5, 3);",
            "report.php": "<?php echo tusk_report();",
        }
        for cached in "01":
            ini = OPCACHE | EARLY | {"opcache.enable": cached, "tusk.report": "on", "tusk.jit_hot_side_exit": "1000"}
            with self.subTest(cached=cached), Server(PHP, ini, files, workers=2, requests_per_worker=2) as server:
                for _ in range(7):
                    self.assertEqual(server.get("work.php"), "3283505.5")
                self.assertIn(f"<b>21 exits: </b>{CHANGE}", server.get("report.php"))


@unittest.skipUnless(CHROMIUM, "needs chromium")
class Page(Scripts):
    @classmethod
    def setUpClass(cls):
        cls.browser = cls.enterClassContext(Browser())

    def tearDown(self):
        self.assertEqual(self.browser.saw("Runtime.exceptionThrown"), [])

    def test_leads_from_an_exit_to_its_line_in_every_view(self):
        page = self.browser
        self.assertEqual(self.php(SPIN).stdout, "done")
        page.open(self.report)
        self.assertEqual(page.texts("#hot a")[0], "total")
        self.assertIn("square", page.texts("#hot a"))
        self.assertIn(CHANGE, page.texts("#exits b"))
        self.assertEqual(page.evaluate("performance.getEntriesByType('resource').length"), 0)

        page.click("#exits a", "total")
        self.assertEqual(page.texts("h1"), ["total"])
        self.assertEqual(page.texts(".source .selected"), ["5        $total += square($i % 100);"])
        for remark in (CHANGE, "$total is an int or a float", "square is inlined"):
            self.assertIn(remark, " ".join(page.texts(".remark")))
        views = {
            "Bytecode": "MOD $i, 100",
            "Control flow": "MOD $i, 100",
            "IR": "square, line 2",
            "Machine code": "imul",
        }
        for view, text in views.items():
            page.click("nav button", view)
            self.assertIn(text, " ".join(page.texts(".tab .selected")), view)

        page.click("nav button", "Bytecode")
        self.assertEqual([title.split()[0] for title in page.texts(".tab h3")], ["Before", "After"])
        page.click(".tab .row", "RETURN $total")
        self.assertEqual(page.texts(".source .selected"), ["7    return $total;"])
        page.click(".back")
        self.assertEqual(page.texts("h1"), ["tusk report"])

    def test_source_names_and_paths_stay_text(self):
        source = f"""<?php\r
            function f($row) {{ /* </div></script>{MARKUP} \xff */\r
                return $row['{MARKUP}'] + 1;\r
            }}
            eval('function g($n) {{ return $n + 1; /* {MARKUP} */ }}');
            for ($i = 0; $i < 200; $i++) array_map('f', [['{MARKUP}' => $i < 190 ? 1 : 1.5]]) && array_map('g', [1]);"""
        self.assertEqual(self.php(source, {"tusk.jit_exclude": '"{main}"'}, f'">{MARKUP}.php').returncode, 0)
        page = self.browser
        page.open(self.report)
        self.assertIn(f'">{MARKUP}.php', page.texts(".subtitle")[0])
        self.assertEqual(page.texts("#exits b"), [f"$row['{MARKUP}'] was an int when recorded and is now a float"])
        page.click("#exits a")
        self.assertEqual(page.texts(".source .selected"), [f"3    return $row['{MARKUP}'] + 1;"])
        page.click(".back")
        page.click("#hot a", "g")
        self.assertIn(MARKUP, page.texts(".source .row")[0])
        self.assertEqual(
            page.evaluate("[document.images.length, document.scripts.length, !!window.injected]"), [0, 1, False]
        )

    @unittest.skipUnless(Path("/usr/share/php/Twig").exists(), "needs php-twig")
    def test_a_real_library(self):
        run = self.php(f"<?php require '{ROOT}/bench/apps/twig.php';", OPCACHE | {"tusk.verify": "0"})
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        page = self.browser
        page.open(self.report)
        self.assertRegex(" ".join(page.texts("#hot a")), "(?i)twig")
        # Its file is deleted before the script ends.
        page.click("#hot input")
        page.click("#hot a", "::doDisplay")
        self.assertIn("function doDisplay", page.texts(".source .row")[0])
        page.click("nav button", "Machine code")
        self.assertGreater(len(page.texts(".tab .row")), 20)
