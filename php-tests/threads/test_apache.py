"""What the threads of one Apache worker share, and what each keeps to itself."""

import html
import json
import re
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness.fastcgi import wait_until
from threaded import EARLY, apache

COMMON = """<?php
const TOTAL = 'for ($sum = $i = 0; $i < $n; $i++) $sum += $i; return $sum;';
function total($n) { for ($sum = $i = 0; $i < $n; $i++) $sum += $i; return $sum; }
function jit(string $key) { return tusk_status()['jit'][$key]; }
/** Only while no other thread runs native code. */
function runs_natively(callable $total) {
    $before = jit('native_entries');
    return $total(1000) === 499500 ? jit('native_entries') > $before : 'wrong';
}
function pause() {
    touch(__DIR__ . "/{$_GET['name']}.waits");
    while (!file_exists(__DIR__ . "/{$_GET['name']}.go")) usleep(2000);
}
function answer(...$values) { echo json_encode($values); }
"""
# These stay interpreted, so that only the function under test enters native code.
OBSERVERS = {"tusk.jit_exclude": "pause,jit,runs_natively"}


def page(source):
    return f"<?php require 'common.php'; {source}"


PAGES = {
    "common.php": COMMON,
    "work.php": page("answer(runs_natively('total'), jit('compiled'), jit('code_bytes'));"),
    "reset.php": "<?php opcache_reset();",
}


class Threads(unittest.TestCase):
    def serve(self, pages=None, ini=None, **options):
        files = PAGES | {name: page(source) for name, source in (pages or {}).items()}
        self.server = self.enterContext(apache(EARLY | OBSERVERS | (ini or {}), files, **options))
        self.clients = self.enterContext(ThreadPoolExecutor(8))
        self.waiting = []
        self.addCleanup(lambda: [(self.server.site / f"{name}.go").touch() for name in self.waiting])

    def get(self, target):
        body = self.server.get(target)
        self.assertTrue(body.startswith("["), body)
        return json.loads(body)

    def begin(self, script):
        """Runs a request up to its pause(), and gives a function that finishes it."""
        name = str(len(self.waiting))
        self.waiting.append(name)
        answer = self.clients.submit(self.get, f"{script}?name={name}")
        wait_until(lambda: (self.server.site / f"{name}.waits").exists() or answer.done(), "the request pauses")

        def finish():
            (self.server.site / f"{name}.go").touch()
            return answer.result()

        return finish

    def warm_up(self):
        return [self.get("work.php") for _ in range(150)][-1]

    def test_one_thread_compiles_and_all_run_the_code(self):
        thread = "readlink('/proc/thread-self')"
        self.serve({"wait.php": f"pause(); answer(runs_natively('total'), {thread});"})
        compiled = self.warm_up()[1]
        answers = [finish() for finish in [self.begin("wait.php") for _ in range(8)]]
        self.assertEqual([native for native, _ in answers], [True] * 8)
        self.assertEqual(len({thread for _, thread in answers}), 8)
        self.assertEqual(self.get("work.php")[1], compiled)

    def test_a_switch_holds_for_its_own_request(self):
        report = "pause(); answer(runs_natively('total'), jit('mode'), count(tusk_status()['notes']));"
        pages = {"off.php": f"ini_set('tusk.jit', 'off'); {report}", "on.php": report, "folder.php": report}
        pages["private.php"] = f"ini_set('tusk.optimizer', '0'); {report}"
        self.serve(pages, directives="<Files folder.php>\nphp_flag tusk.enable 0\n</Files>")
        self.warm_up()
        finishes = [self.begin(script) for script in ("on.php", "off.php", "folder.php", "private.php", "on.php")]
        expected = [
            [True, "tracing", 0],
            [False, "off", 1],
            [False, "off", 2],
            [True, "tracing", 2],
            [True, "tracing", 0],
        ]
        self.assertEqual([finish() for finish in finishes], expected)

    def test_private_code_outlasts_other_requests_and_their_deaths(self):
        own = "$own = eval('return function ($n) {' . TOTAL . '};'); for ($i = 0; $i < 100; $i++) $own(100);"
        pages = {
            "own.php": f"{own} pause(); $before = jit('compiled'); answer(runs_natively($own), jit('compiled') - $before);",
            "ends.php": f"{own} answer(runs_natively($own));",
            "fatal.php": f"{own} ini_set('memory_limit', '8M'); for ($all = [];;) $all[] = $own(9);",
            "endless.php": f"{own} set_time_limit(1); while (true) $own(100);",
        }
        self.serve(pages)
        finishes = [self.begin("own.php") for _ in range(3)]
        self.assertEqual(self.get("ends.php"), [True])
        self.assertIn("Allowed memory size", self.server.get("fatal.php"))
        self.assertIn("Maximum execution time of 1 second exceeded", self.server.get("endless.php"))
        self.assertEqual([finish() for finish in finishes], [[True, 0]] * 3)

    def test_an_endless_request_runs_what_others_compile_and_keeps_its_memory(self):
        worker = """
            $before = runs_natively(fn ($n) => total(2) * 499500);
            pause();
            $compiled = jit('compiled');
            $after = [runs_natively('total'), jit('compiled') - $compiled];
            function serve($job) {
                $handler = eval('return function ($n) {' . TOTAL . '};');
                return $handler(200 + $job % 2) === total(200 + $job % 2) or exit('wrong');
            }
            // PHP's own heap grows with each eval.
            function memory() { return (int) explode('RssAnon:', file_get_contents('/proc/self/status'))[1] - memory_get_usage() / 1024; }
            for ($job = 0; $job < 12000; $job++) {
                if ($job === 8000) [$memory, $used, $compiled] = [memory(), jit('buffer_used'), jit('compiled')];
                serve($job);
            }
            answer($before, $after, jit('compiled') - $compiled, memory() - $memory, jit('buffer_used') - $used);"""
        self.serve({"worker.php": worker})
        finish = self.begin("worker.php")
        self.warm_up()
        before, after, compiled, kilobytes, used = finish()
        self.assertEqual((before, after), (False, [True, 0]))
        self.assertGreater(compiled, 3900)
        self.assertLess(kilobytes, 1000)
        self.assertLess(used, 50_000)

    def test_a_reset_between_requests_empties_the_buffer(self):
        self.serve(processes=2)
        code_bytes = self.warm_up()[2]
        for _ in range(3):
            self.server.get("reset.php")
            wait_until(lambda: self.get("work.php")[2] < code_bytes, "the old code is dropped")
            native, _, again = self.warm_up()
            self.assertEqual((native, again < 1.5 * code_bytes), (True, True))

    def test_a_restart_of_opcache_leaves_the_code_that_a_thread_may_be_running(self):
        """opcache itself reuses that script's memory, so the request never goes back to it."""
        self.serve({"stays.php": "touch(__DIR__ . '/0.waits'); total(1000); sleep(600);"})
        code_bytes = self.warm_up()[2]
        self.clients.submit(self.server.get, "stays.php")
        self.addCleanup(self.server.kill)
        wait_until((self.server.site / "0.waits").exists, "the request waits")
        self.server.get("reset.php")
        (self.server.site / "status.php").write_text(
            "<?php echo json_encode([opcache_get_status(false)['opcache_statistics']['manual_restarts'], tusk_status()['jit']['code_bytes']]);"
        )
        wait_until(lambda: self.get("status.php")[0] == 1, "opcache restarts")
        self.assertGreaterEqual(self.get("status.php")[1], code_bytes)

    def test_a_graceful_restart_and_stop(self):
        self.serve(ini={"tusk.report": "on"})
        for _ in range(2):
            self.assertTrue(self.warm_up()[0])
            self.server.restart()
        self.server.stop()
        self.assertNotIn("exit signal", self.server.log())

    def test_a_thread_with_a_small_stack_does_not_compile(self):
        self.serve(directives="ThreadStackSize 131072")
        self.assertEqual(self.warm_up()[:2], [False, 0])

    def test_the_report_counts_each_threads_time(self):
        spin = """function {0}() {{ for ($n = $i = 1; $i < {1}; $i++) $n = $n * 3 % 1001; return $n; }}
            $clock = fn () => (int) file_get_contents('/proc/thread-self/schedstat');
            pause(); $start = $clock(); {0}(); answer($clock() - $start);"""
        pages = {"one.php": spin.format("one", 60_000_000), "three.php": spin.format("three", 180_000_000)}
        self.serve(pages | {"report.php": "echo tusk_report();"}, {"tusk.report": "on"})
        times = list(self.clients.map(lambda finish: finish()[0], [self.begin(script) for script in pages]))
        rows = re.findall('<tr class="item" data.*?>(.*?)</tr>', self.server.get("report.php").partition("<article")[0])
        shares = {words[1]: words[0] for words in (html.unescape(re.sub("<.*?>", " ", row)).split() for row in rows)}
        for name, time in zip(["one", "three"], times, strict=True):
            self.assertAlmostEqual(float(shares[name].rstrip("%")), 100 * time / sum(times), delta=10, msg=shares)

    def test_explains_shared_and_private_functions_on_any_thread(self):
        entries = "fn ($function) => count(tusk_explain($function)['jit']['entries']) > 0"
        own = "$own = eval('return function ($n) {' . TOTAL . '};'); $own(1000);"
        self.serve({"explain.php": f"{own} pause(); answer(...array_map({entries}, ['total', $own]));"})
        self.warm_up()
        self.assertEqual([finish() for finish in [self.begin("explain.php") for _ in range(3)]], [[True, True]] * 3)
