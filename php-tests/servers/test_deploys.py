"""Shared code through deploys, restarts of opcache and the death of workers."""

import os
import signal
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness.fastcgi import Server, wait_until
from support import FILES, PHP, TOTAL, TUSK, needs_fpm, needs_server, total_source, work

SHOP = {
    "shop.php": """<?php
namespace Shop;
define('RATE', (int) $_GET['rate']);
if ($_GET['shadow']) require __DIR__ . '/shadow.php';
require __DIR__ . "/item{$_GET['layout']}.php";
function total($item) {
    for ($sum = $i = 0; $i < 400; $i++) $sum += abs(-$i) * RATE + $item->price + fee();
    return $sum;
}
$entries = tusk_status()['jit']['native_entries'];
echo total(new Item), tusk_status()['jit']['native_entries'] > $entries ? ' native' : '';
""",
    "shadow.php": "<?php namespace Shop; function abs($n) { return 7; }",
    "item0.php": "<?php namespace Shop; class Item { public $price = 3, $pad = 9; } function fee() { return 1; }",
    "item1.php": "<?php namespace Shop; class Item { public $pad = 9, $price = 5; } function fee() { return 2; }",
}


def shop_total(rate, shadow, layout):
    return sum((7 if shadow else i) * rate + (4, 7)[layout] for i in range(400))


@needs_server
class Deploys(unittest.TestCase):
    def assert_works(self, server, offset=0):
        answer = work(server)
        self.assertEqual((answer["total"], answer["native"]), (TOTAL + offset, True), answer)
        return answer

    def test_a_new_worker_reuses_compiled_code(self):
        with Server(PHP, TUSK, FILES, requests_per_worker=1) as server:
            counts = [self.assert_works(server)["jit"]["compiled"] for _ in range(8)]
            self.assertEqual(counts[3], counts[-1])

    def test_names_mean_something_else_in_the_next_request(self):
        with Server(PHP, TUSK, SHOP) as server:
            usual = [(2, 0, 0)] * 3
            for rate, shadow, layout in usual + [(3, 0, 0), (2, 1, 0), (2, 0, 1), (5, 1, 1)] * 2 + usual:
                answer = server.get("shop.php", f"{rate=}&{shadow=}&{layout=}")
                self.assertEqual(answer, f"{shop_total(rate, shadow, layout)} native")

    def test_a_replaced_file_takes_effect(self):
        for extra in ({}, {"opcache.protect_memory": "1"}, {"opcache.file_cache": "{site}"}):
            with self.subTest(extra), Server(PHP, TUSK | extra, FILES) as server:
                for offset in range(4):
                    server.deploy("total.php", total_source(offset))
                    self.assert_works(server, offset)

    def test_an_invalidated_file_takes_effect(self):
        files = FILES | {"invalidate.php": "<?php opcache_invalidate(__DIR__ . '/total.php', true);"}
        with Server(PHP, TUSK | {"opcache.validate_timestamps": "0"}, files) as server:
            self.assert_works(server)
            server.deploy("total.php", total_source(1))
            self.assert_works(server)
            server.get("invalidate.php")
            self.assert_works(server, 1)

    def test_resets_reclaim_the_buffer(self):
        restricted = {"opcache.restrict_api": "{site}/reset.php"}
        for extra in ({}, restricted, {"opcache.file_cache": "{site}"}):
            with self.subTest(extra), Server(PHP, TUSK | extra, FILES) as server:
                first = self.assert_works(server)["jit"]["code_bytes"]
                for _ in range(40):
                    server.get("reset.php")
                    last = self.assert_works(server)["jit"]["code_bytes"]
                self.assertLess(last, 2 * first)

    def test_preloaded_code_survives_resets(self):
        preload = {"opcache.preload": "{site}/total.php", "opcache.preload_user": "root"}
        with Server(PHP, TUSK | preload, FILES) as server:
            for _ in range(3):
                self.assert_works(server)
                server.get("reset.php")

    def test_opcache_runs_out_of_memory(self):
        small = {"opcache.memory_consumption": "8", "opcache.interned_strings_buffer": "1"}
        ballast = "\n$ballast = [" + "[1, 2, 3]," * 5000 + "];"
        with Server(PHP, TUSK | small, FILES) as server:
            for offset in range(40):
                server.deploy("total.php", total_source(offset) + ballast)
                answer = self.assert_works(server, offset)
            self.assertGreater(answer["opcache"]["oom_restarts"], 0)

    def test_workers_race_for_new_files_and_are_killed(self):
        # Only the interpreter's entries into native code are counted, so the page that calls total() is interpreted.
        eager = {"tusk.jit_trigger": "load", "tusk.jit_exclude": "work.php", "opcache.file_cache": "{site}"}

        def total_unless_dropped(_):
            try:
                return work(server)["total"]
            except ConnectionError:
                return None

        with Server(PHP, TUSK | eager, FILES, workers=4) as server, ThreadPoolExecutor(4) as threads:
            for offset in range(30):
                filler = "".join(f"function filler{n}($a) {{ return $a + {n}; }}" for n in range(100))
                server.deploy("total.php", total_source(offset) + filler)
                answers = threads.map(total_unless_dropped, range(8))
                kills = offset % 3 == 0
                if kills:
                    os.kill(server.workers()[0], signal.SIGKILL)
                totals = list(answers)
                self.assertLessEqual(totals.count(None), int(kills))
                self.assertEqual(set(totals) - {None}, {TOTAL + offset})
                if offset % 7 == 0:
                    server.get("reset.php")
            self.assert_works(server, offset)

    @needs_fpm
    def test_graceful_reload(self):
        with Server(PHP, TUSK, FILES) as server:
            self.assert_works(server)
            old = server.workers()
            server.master.send_signal(signal.SIGUSR2)
            wait_until(lambda: server.workers() not in ([], old), "FPM reloads")
            self.assert_works(server)

    def test_private_code_does_not_pile_up(self):
        page = """<?php
            for ($n = 0; $n < 20; $n++) {
                $sum = eval("for (\\$sum = \\$i = $n; \\$i < 2000; \\$i++) \\$sum += \\$i; return \\$sum;");
            }
            preg_match('/RssAnon:\\s+(\\d+)/', file_get_contents('/proc/self/status'), $kilobytes);
            echo json_encode(['sum' => $sum, 'kilobytes' => (int) $kilobytes[1]] + tusk_status());"""
        with Server(PHP, TUSK, {"page.php": page}) as server:
            answers = [work(server, "page.php") for _ in range(150)]
        early, late = answers[49], answers[-1]
        self.assertEqual(late["sum"], 19 + sum(range(19, 2000)))
        self.assertGreater(late["jit"]["compiled"], early["jit"]["compiled"] + 1000)
        self.assertLess(late["kilobytes"], early["kilobytes"] + 500)
