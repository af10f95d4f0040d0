"""The report, as Chromium shows it."""

import html
import os
import re
import subprocess
import tempfile
import unittest
from contextlib import contextmanager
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


# Each function is compiled, and none runs for long.
MANY = "<?php\n" + "".join(
    f"function hot{n:04}() {{ for ($i = 0; $i < 99; $i++); }} hot{n:04}();\n" for n in range(1010)
)
MANY += "function never_called() {}"

needs_server = unittest.skipUnless(PHP.fpm.exists() or PHP.cgi.exists(), "needs php-fpm or php-cgi")


def text_of(page, pattern):
    """The text of each match's first group, in a report's overview."""
    matches = re.findall(pattern, page.partition("<article")[0])
    return [html.unescape(re.sub("<.*?>", " ", match)).split() for match in matches]


@contextmanager
def busy_core(server):
    """The server's workers share one core with a process that never waits."""
    core = {min(os.sched_getaffinity(0))}
    for process in (server.master.pid, *server.workers()):
        os.sched_setaffinity(process, core)
    with subprocess.Popen([PHP.binary, "-n", "-r", "for (;;);"]) as neighbour:
        try:
            os.sched_setaffinity(neighbour.pid, core)
            yield
        finally:
            neighbour.kill()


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

    def test_says_why_there_is_nothing_to_show(self):
        cases = [
            ("<?php\nif (", {}, "the script ended with an error: Unclosed '(' in {script}:2"),
            ("<?php throw new Error('<b>');", {}, "ended with an error: Uncaught Error: <b> in {script}:1<"),
            (SPIN, {"tusk.enable": "0"}, "Nothing was recorded, because tusk is off"),
        ]
        for source, ini, cause in cases:
            with self.subTest(cause):
                self.php(source, ini)
                page, script = html.unescape(self.report.read_text()), self.folder / "main.php"
                self.assertIn(cause.format(script=script), page)
                self.assertIn(f'<p class="subtitle">{script}, from ', page)
                self.assertNotIn("Nothing ran long enough", page)

    def test_preloaded_code_has_its_source(self):
        ini = OPCACHE | {"opcache.preload": str(self.folder / "total.php"), "opcache.preload_user": "root"}
        self.php("<?php total(0, 1000); total(0.5, 9);", ini)
        self.assertIn("<code>$total += square($i % 100);</code>", self.report.read_text())

    def test_an_exit_names_its_cause_and_what_to_change(self):
        cases = {
            "max(...$b)": ("[1, 2]", "[1, 2, 3]", "$b is spread, and has a new length", "branch of its own"),
            "7 % $b": ("2", "-1", "7 % $b divides by 0 or -1", "branch of its own"),
            "1 << $b": ("2", "64", "1 << $b shifts by less than 0 or more than 63", "branch of its own"),
            "(int) $b": ("'1'", "'1 kg'", "$b is a string of more than digits", "branch of its own"),
            "chr($b)": ("65", "@-1", "chr() got a number outside 0 to 255", "branch of its own"),
            "$o->list ? 1 : 2": (
                "1",
                "sort($o->list)",
                "$o->list was a plain value when recorded and is now a reference",
                "sort()",
            ),
        }
        if PHP.version.startswith("8.2"):
            cases["$o->list = $b"] = (
                "[$i]",
                "[]",
                "the assignment to $o->list replaces an object or array",
                "of its own",
            )
        for code, (usual, rare, reason, advice) in cases.items():
            with self.subTest(code):
                source = f"""<?php class Box {{ public $list = ['', '']; function one() {{ return 1; }} }}
                    function f($o, $b) {{ $a = {code}; return [$a]; }}
                    for ($o = new Box, $name = 'one', $i = 0; $i < 200; $i++) f($o, {usual});
                    f($o, {rare});"""
                self.php(source, {"tusk.jit_exclude": '"{main}"'})
                [row] = text_of(self.report.read_text(), '<td class="why">(.*?)</td>')
                self.assertRegex(" ".join(row), f"^{re.escape(reason)}.*{re.escape(advice)}")


@needs_server
class Servers(unittest.TestCase):
    def test_an_edit_replaces_the_findings(self):
        def source(step, comment=""):
            return f"""<?php {comment}
                function sum($n) {{ for ($total = $i = 0; $i < 300; $i++) $total -= $n {step}; return $total; }}"""

        edits = {
            "a number": source("/ 4.0").replace("$total = $i = 0", "$total = 0.0, $i = 0"),
            "a moved line": source("* 4", "\n"),
            "only a string": source("/ '1'"),
        }
        files = {
            "work.php": "<?php require 'sum.php'; foreach ([8, 10, 10, 10] as $n) sum($n);",
            "report.php": "<?php echo tusk_report();",
        }
        for cached in "01":
            ini = OPCACHE | EARLY | {"opcache.enable": cached, "tusk.report": "on", "opcache.revalidate_freq": "0"}
            ini["tusk.jit_hot_side_exit"] = "1"
            with Server(PHP, ini, files, workers=2, requests_per_worker=2) as server:

                def report_on(text, server=server):
                    server.deploy("sum.php", text)
                    for _ in range(5):
                        server.get("work.php")
                    return server.get("report.php")

                for edit, text in edits.items():
                    with self.subTest(edit, cached=cached):
                        self.assertIn("Mixed types", report_on(source("/ '4'" if "string" in edit else "/ 4")))
                        page = report_on(text)
                        self.assertNotRegex(page, "Mixed types|is now a float")
                        self.assertIn(text.splitlines()[-1].strip(), html.unescape(page))
                        self.assertEqual(
                            [name[0] for name in text_of(page, '<td class="name">(.*?)</td>')].count("sum"), 1
                        )
                        self.assertRegex(page, r"Left out: \d+ functions from earlier versions")

    def test_short_and_long_requests_get_their_shares_on_a_busy_host(self):
        """Each spins until it has had its CPU time, and says how much that was."""
        spin = """<?php
            function used() {{ $u = getrusage(); return $u['ru_utime.tv_usec'] + $u['ru_stime.tv_usec'] + 1e6 * ($u['ru_utime.tv_sec'] + $u['ru_stime.tv_sec']); }}
            function {name}() {{
                for ($start = used(), $n = 1; used() < $start + {time};) for ($i = 0; $i < 20000; $i++) $n = $n * 3 % 1001;
                return used() - $start;
            }}
            echo {name}();"""
        times = {"brief": 700, "lengthy": 70_000}
        files = {f"{name}.php": spin.format(name=name, time=time) for name, time in times.items()}
        files["report.php"] = "<?php echo tusk_report();"
        used = dict.fromkeys(times, 0)
        with Server(PHP, OPCACHE | {"tusk.report": "on"}, files, workers=2, requests_per_worker=100) as server:
            with busy_core(server):
                for name in (["lengthy"] + ["brief"] * 100) * 6:
                    used[name] += float(server.get(f"{name}.php"))
            page = server.get("report.php")
        shares = {row[1]: float(row[0].rstrip("%")) for row in text_of(page, '<tr class="item" data.*?>(.*?)</tr>')}
        for name, time in used.items():
            self.assertAlmostEqual(shares[name], 100 * time / sum(used.values()), delta=10, msg=(shares, used))
        date = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"
        self.assertRegex(page, f"all 606 requests of this server, from {date} to {date} UTC")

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
        self.browser.resize()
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

    def focused(self):
        return self.browser.evaluate("document.activeElement.textContent")

    def test_a_narrow_window_stacks_the_panes(self):
        page = self.browser
        self.php("<?php require 'total.php'; total(0, 1000); total(0.5, 9);")
        page.resize(400, 700)
        page.open(self.report)
        self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), 400)
        page.click("#exits a")
        self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), 400)
        panes, tabs = page.boxes(".pane"), page.boxes("nav button")
        self.assertEqual([pane["width"] > 340 for pane in panes], [True] * 3)
        self.assertTrue(all(upper["bottom"] <= lower["top"] for upper, lower in zip(panes, panes[1:], strict=False)))
        self.assertEqual([tab["right"] <= panes[0]["right"] for tab in tabs], [True] * 4)

    def test_the_keyboard_alone_selects_lines(self):
        page = self.browser
        self.php("<?php require 'total.php'; total(0, 1000); total(0.5, 9);")
        page.open(self.report)

        def tab_to(selector):
            for _ in range(20):
                page.press("Tab")
                if page.evaluate(f"document.activeElement.matches('{selector}')"):
                    return
            self.fail(f"Tab does not reach {selector}")

        tab_to("#exits a")
        page.press("Enter", "ArrowDown", "ArrowDown")
        self.assertEqual([self.focused()], page.texts(".source .selected"))
        self.assertIn("RETURN $total", " ".join(page.texts(".tab .selected")))
        tab_to(".tab .row")
        page.press("ArrowUp")
        self.assertEqual(page.texts(".source .selected"), ["4    for ($i = 0; $i < $count; $i++) {"])

    def test_every_function_can_be_found_and_every_link_leads_somewhere(self):
        page = self.browser
        self.php(MANY, {"tusk.jit_very_hot": "800"})
        page.open(self.report)
        self.assertEqual(len([name for name in page.texts("#hot .name") if name.startswith("hot")]), 1010)
        self.assertIn("Only the first 1,000 have a view.", page.texts(".omitted"))
        listed = "[...document.querySelectorAll('#hot a')].map(it => it.hash.slice(1)).sort().join()"
        self.assertTrue(
            page.evaluate(f"{listed} === [...document.querySelectorAll('.function')].map(it => it.id).sort().join()")
        )
        for words, found in ((" HOT050 ", 10), ("never main.php", 1), ("nothing", 0)):
            page.type("#filter", words)
            self.assertEqual(
                (len(page.texts("#hot .item")), page.texts("#matches")), (found, [f"{found} of 1,012 functions"])
            )

        def anchor_of(name):
            page.open(self.report)
            return "#" + page.evaluate(
                f"[...document.querySelectorAll('.item')].find(it => /{name}/.test(it.textContent)).dataset.function"
            )

        beyond_listings = page.evaluate("document.querySelectorAll('#hot td a')[500].textContent")
        page.open(self.report, anchor_of(beyond_listings))
        self.assertEqual((page.texts("h1"), page.texts(".tab")), ([beyond_listings], []))
        self.assertIn("only for the 40 hottest", page.texts("nav")[0])
        for anchor, word in (
            (anchor_of("never_called"), "never_called main.php:1012 has no view"),
            (anchor_of(beyond_listings) + ":5000", "Line 5000 is not shown"),
            ("#f123", "not in this report"),
        ):
            page.open(self.report, anchor)
            self.assertIn(word, page.texts("#missing")[0])

    def test_going_back_leads_to_the_same_row(self):
        page = self.browser
        self.php(MANY, {"tusk.jit_very_hot": "800"})
        page.resize(1400, 400)
        page.open(self.report)
        link = "document.querySelectorAll('#hot td a')[300]"
        name = page.evaluate(f"{link}.scrollIntoView({{block: 'center'}}), {link}.textContent")
        place = f"[scrollY, {link}.getBoundingClientRect().top, document.activeElement === {link}]"
        top, offset, _ = page.evaluate(place)
        self.assertGreater(top, 0)
        for go_back in (page.back, lambda: page.click(".back")):
            page.click("#hot a", name)
            self.assertEqual(page.texts("h1"), [name])
            go_back()
            self.assertEqual(page.evaluate(place), [top, offset, True])

    def test_an_exit_far_into_a_function_has_its_line(self):
        page = self.browser
        source = (
            "<?php function f($n) {" + "\n" * 3500 + "return $n + 1;\n}\nfor ($i = 0; $i < 200; $i++) f($i); f(0.5);"
        )
        self.php(source, {"tusk.jit_exclude": '"{main}"'})
        page.open(self.report)
        page.click("#exits a")
        self.assertEqual(page.texts(".source .selected"), ["3501return $n + 1;"])
        self.assertEqual(page.texts(".source .empty"), ["… 500 more, not listed", "… 1 more, not listed"])
        self.assertTrue(0 < page.boxes(".source .selected")[0]["top"] < 800)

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
        self.assertNotRegex(" ".join(page.texts("#exits b")), "unusual|unexpected|outside the fast path")
        self.assertEqual(
            len([advice for advice in page.texts("#exits .advice") if advice]), len(page.texts("#exits b"))
        )
        # Its file is deleted before the script ends.
        page.type("#filter", "dodisplay")
        page.click("#hot a", "::doDisplay")
        self.assertIn("function doDisplay", page.texts(".source .row")[0])
        page.click("nav button", "Machine code")
        self.assertGreater(len(page.texts(".tab .row")), 20)
