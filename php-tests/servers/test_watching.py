"""What an operator watches: the control share, warmth, the buffer's fill and the metrics."""

import json
import re
import shutil
import subprocess
import tempfile
import unittest

from harness.fastcgi import Server
from support import FILES, NEIGHBOURS_ROOT, PHP, TOTAL, TUSK, needs_fpm, needs_server, total_source, work

PROMTOOL = shutil.which("promtool") or shutil.which("promtool", path=NEIGHBOURS_ROOT / "usr/bin")

PAGES = FILES | {
    "status.php": "<?php tusk_metrics(); echo json_encode(tusk_status());",
    "metrics.php": "<?php echo tusk_metrics();",
    "both.php": "<?php echo json_encode([tusk_metrics(), tusk_status()]);",
    "info.php": "<?php tusk_metrics(); phpinfo(INFO_MODULES);",
    "report.php": "<?php echo tusk_report();",
    "quiet.php": "<?php require 'total.php'; echo total(100);",
    # Takes 1 ms of CPU time with native code and 3 ms without, on any machine, and waits for longer than that.
    "timed.php": """<?php
        function used() { $u = getrusage(); return $u['ru_utime.tv_usec'] + $u['ru_stime.tv_usec'] + 1e6 * ($u['ru_utime.tv_sec'] + $u['ru_stime.tv_sec']); }
        for ($end = used() + (tusk_status()['control']['this_request'] ? 3000 : 1000); used() < $end;);
        usleep(4000);""",
}


def status(server):
    return json.loads(server.get("status.php"))


def samples(metrics):
    return {name: float(number) for name, number in re.findall(r"^(tusk_.*) (\S+)$", metrics, re.MULTILINE)}


@needs_server
class ControlShare(unittest.TestCase):
    def test_that_share_runs_without_native_code_and_is_counted(self):
        with Server(
            PHP, TUSK | {"tusk.control_share": "25%", "tusk.jit_hot_func": "1000"}, PAGES, requests_per_worker=7
        ) as server:
            answers = [work(server, query="set=tusk.jit:tracing" * (number % 2)) for number in range(200)]
            controls = [answer["control"]["this_request"] for answer in answers]
            self.assertEqual([answer["native"] for answer in answers], [not control for control in controls])
            self.assertEqual({(it["total"], it["jit"]["mode"], *it["notes"]) for it in answers}, {(TOTAL, "tracing")})
            self.assertAlmostEqual(sum(controls), 50, delta=30)

            work(server, query="set=tusk.jit:off")
            server.get("metrics.php")
            server.get("report.php")
            control = status(server)["control"]
            counts = [
                [control[group][key] for group in ("interpreted", "native")] for key in ("total_requests", "requests")
            ]
            self.assertEqual(counts, [[sum(part), len(part) - sum(part)] for part in (controls, controls[100:])])

    def test_the_times_are_cpu_times_in_every_view(self):
        ini = TUSK | {"tusk.control_share": "0.5", "tusk.report": "on"}
        with Server(PHP, ini, PAGES, workers=2, requests_per_worker=50) as server:
            self.assertEqual([status(server)["control"][key] for key in ("speedup", "margin")], [None, None])
            for _ in range(240):
                server.get("timed.php")
            control, metrics = status(server)["control"], samples(server.get("metrics.php"))
            native, interpreted = control["native"]["cpu_ms"], control["interpreted"]["cpu_ms"]
            self.assertTrue(1 < native < 4, control)
            self.assertAlmostEqual(interpreted - native, 2, delta=0.7)
            self.assertAlmostEqual(control["speedup"], interpreted / native, places=4)
            self.assertLess(control["margin"], control["speedup"] - 1)
            self.assertAlmostEqual(
                metrics['tusk_control_request_cpu_seconds{group="native"}'], native / 1000, delta=1e-4
            )
            self.assertAlmostEqual(metrics["tusk_control_speedup_ratio"], control["speedup"], delta=0.1)
            self.assertRegex(server.get("info.php"), r'control\.speedup </td><td class="v">\d\.\d{3}')
            self.assertRegex(server.get("report.php"), r"\d\.\d\d× ± \d\.\d\d</strong> as fast with native code")


@needs_server
class Warmth(unittest.TestCase):
    def test_a_servers_cached_code_is_compiled_sooner_than_a_commands(self):
        page = """<?php function twice($n) { return $n * 2; } for ($i = 0; $i < 60; $i++) twice($i);
            echo tusk_explain('twice')['jit']['state'];"""
        ini = {name: value for name, value in TUSK.items() if "hot" not in name}
        with Server(PHP, ini, {"twice.php": page}) as server:
            self.assertEqual(server.get("twice.php"), "compiled")
        with Server(PHP, ini | {"tusk.jit_hot_func": "100"}, {"twice.php": page}) as server:
            self.assertIn("takes 100 calls", server.get("twice.php"))
        with tempfile.NamedTemporaryFile("w") as script:
            print(page, file=script, flush=True)
            command = [PHP.binary, *PHP.flags(ini | {"tusk.jit_hot_func": '" Auto "'}), script.name]
            self.assertIn("takes 500 calls", subprocess.check_output(command, text=True))

    def test_a_pool_is_warm_until_a_deploy_has_it_compile_again(self):
        loops = total_source() + "".join(
            f"function loop{n}() {{ for ($i = 0; $i < 99; $i++); }} loop{n}();" for n in range(150)
        )
        with Server(PHP, TUSK, PAGES, requests_per_worker=300) as server:
            for requests, is_warm in ((999, False), (101, True)):
                for _ in range(requests):
                    server.get("quiet.php")
                self.assertEqual(status(server)["jit"]["warm"], is_warm)
            warm = status(server)["jit"]
            self.assertEqual((warm["requests"], warm["recent"]["requests"]), (1100, 1000))
            self.assertLess(warm["recent"]["compiled"], warm["compiled"])

            server.deploy("total.php", loops)
            server.get("quiet.php")
            cold = status(server)["jit"]
            self.assertEqual((cold["warm"], cold["recent"]["compiled"] >= 150), (False, True))

    def test_the_fill_reaches_one_as_the_buffer_runs_out(self):
        with Server(PHP, TUSK | {"tusk.jit_buffer_size": "1M"}, PAGES) as server:
            fills = []
            while not (jit := status(server)["jit"])["failures"]:
                fills.append(jit["buffer_fill"])
                self.assertGreaterEqual(jit["buffer_fill"], jit["buffer_used"] / jit["buffer_size"] / 2)
                names = [f"loop{len(fills)}_{n}" for n in range(10)]
                loops = "".join(f"function {name}() {{ for ($i = 0; $i < 99; $i++); }} {name}();" for name in names)
                server.deploy("more.php", f"<?php {loops}")
                server.get("more.php")
            self.assertEqual((list(jit["failures"]), jit["buffer_fill"]), (["buffer full"], 1))
            self.assertTrue(fills[0] < 0.1 and fills[-1] > 0.9, fills)
            server.get("reset.php")
            work(server)
            self.assertLess(work(server)["jit"]["buffer_fill"], 0.2)


@needs_server
class Metrics(unittest.TestCase):
    def test_agree_with_the_status(self):
        with Server(PHP, TUSK, PAGES) as server:
            work(server)
            text, answer = json.loads(server.get("both.php"))
        jit, optimizer = answer["jit"], answer["optimizer"]
        expected = {
            "tusk_enabled": 1,
            'tusk_jit_mode{mode="tracing"}': 1,
            "tusk_jit_compilations_total": jit["compiled"],
            'tusk_jit_failures_total{reason="buffer full"}': 0,
            "tusk_jit_cpu_seconds_total": jit["time_ms"] / 1000,
            "tusk_jit_buffer_fill_ratio": jit["buffer_fill"],
            "tusk_jit_warm": 0,
            "tusk_optimizer_functions_total": optimizer["functions"],
        } | {f'tusk_optimizer_changes_total{{pass="{name}"}}': count for name, count in optimizer["passes"].items()}
        self.assertGreater(jit["compiled"], 0)
        for name, number in expected.items():
            self.assertAlmostEqual(samples(text)[name], number, msg=name)

    @needs_fpm
    @unittest.skipUnless(PROMTOOL, "needs promtool")
    def test_pass_promtool_with_a_sample_for_each_and_any_text_in_a_note(self):
        pools = {"odd": """php_admin_value[tusk.jit] = 'a"} 1 \\x é'"""}
        with Server(PHP, TUSK | {"tusk.control_share": "0.5"}, PAGES, pools=pools) as server:
            early = server.get("metrics.php")
            for _ in range(200):
                server.get("quiet.php")
            text = server.get("metrics.php", pool="odd")
        for metrics in (early, text):
            run = subprocess.run([PROMTOOL, "check", "metrics"], input=metrics, capture_output=True, text=True)
            self.assertEqual((run.returncode, run.stdout + run.stderr), (0, ""))
        self.assertEqual({name.partition("{")[0] for name in samples(text)}, set(re.findall(r"# TYPE (\S+)", text)))
        self.assertIn(r"""tusk.jit cannot be \"a\\\"} 1 \\\\x é\"""", text)
