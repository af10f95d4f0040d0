"""All of a worker's threads serve at once, with every threshold at 1, for TUSK_LOAD_SECONDS. Each answer is checked."""

import json
import os
import time
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random
from statistics import median

from harness.differential.program import generate
from harness.differential.runner import COMMON, RUNTIME, Mode, Runner
from harness.differential.tree import render
from threaded import PHP, THREADS, apache, private_kilobytes

SECONDS = float(os.environ.get("TUSK_LOAD_SECONDS", "20"))
PROGRAMS = 40 + int(SECONDS) // 3
# These write files, or signal the whole process.
LEFT_OUT = ["signals", "requests", "autoload"]

INI = COMMON | {f"tusk.jit_hot_{kind}": "1" for kind in ("func", "loop", "side_exit")}
INI |= {"tusk.jit_very_hot": "50", "opcache.revalidate_freq": "0", "opcache.memory_consumption": "512"}
INI |= {"auto_prepend_file": "{site}/first.php", "memory_limit": "256M", "tusk.jit_buffer_size": "256M"}
SWITCHES = ["tusk.jit:tracing"] * 5 + ["tusk.jit:off", "tusk.jit:function", "tusk.enable:0"]
UNCACHED = ["opcache.enable:0", "tusk.optimizer:0"]

FILES = {
    # A command always has $_SERVER among its variables, and some programs list those.
    "first.php": """<?php ini_set(...explode(':', $_GET['set']));
        $argv = $_SERVER['argv'] = ['', $_GET['program'] ?? ''];""",
    "runtime.php": RUNTIME.read_text(),
    "hash.php": "<?php function mixed($n, $step) { for ($h = $i = 0; $i < $n; $i++) $h = $step($h, $i); return $h; }",
    "evaluated.php": """<?php require 'hash.php';
        echo mixed(500, eval("return fn (\\$h, \\$i) => (\\$h * {$_GET['factor']} + strlen(\\"x\\$i\\")) % 65521;"));""",
    "switching.php": """<?php require 'hash.php';
        echo mixed(500, function ($h, $i) {
            if ($i % 50 === 49) ini_set('tusk.jit', $i % 100 === 49 ? 'off' : 'tracing');
            return ($h * $_GET['factor'] + strlen("x$i")) % 65521;
        });""",
    "deployed.php": "<?php require 'hash.php'; require 'step.php'; echo FACTOR, ' ', mixed(500, step(...));",
    "endless.php": "<?php require 'hash.php'; set_time_limit(1); mixed(PHP_INT_MAX, fn ($h, $i) => $h ^ $i);",
    "fatal.php": """<?php require 'hash.php'; ini_set('memory_limit', '4M');
        mixed(PHP_INT_MAX, fn ($h, $i) => [$i, str_repeat('x', 2000 + $i % 2), $h]);""",
    "status.php": "<?php echo json_encode(tusk_status()['jit']);",
}


def mixed(factor):
    total = 0
    for number in range(500):
        total = (total * factor + len(f"x{number}")) % 65521
    return str(total)


class Load(unittest.TestCase):
    def deploy(self, factor):
        """opcache tells versions apart by their time, in whole seconds."""
        new, step = self.server.site / "step.new", f'($h * {factor} + strlen("x$i")) % 65521'
        new.write_text(f"<?php const FACTOR = {factor}; function step($h, $i) {{ return {step}; }}")
        os.utime(new, (1e9 + factor, 1e9 + factor))
        new.replace(self.server.site / "step.php")

    def write_programs(self):
        version = tuple(int(number) for number in PHP.version.split(".")[:2])
        paths = [self.server.site / f"{seed}.php" for seed in range(PROGRAMS)]
        for seed, path in enumerate(paths):
            path.write_text(render(generate(seed, version, [], LEFT_OUT)))
        outcomes = Runner(PHP, {}).run(Mode({}), paths)
        served = str(self.server.site / RUNTIME.name)
        self.programs = [
            (path, it.output.replace(str(RUNTIME), served)) for path, it in outcomes.items() if it.finished
        ]

    def check_one(self, random):
        kinds = {"runtime": 30, "evaluated": 25, "switching": 15, "deployed": 25, "fatal": 4.8, "endless": 0.2}
        [kind], factor = random.choices(list(kinds), list(kinds.values())), random.randrange(2, 1000)
        # Often enough that each private space has held its largest program early in a long run.
        switch = random.choice(UNCACHED if random.random() < 0.2 else SWITCHES)
        path, output = random.choice(self.programs)
        target = f"{kind}.php?set={switch}&factor={factor}&program={path}"
        body = self.server.get(target)
        if kind == "runtime":
            self.assertEqual(body.partition(f"#begin {path}\n")[2].partition("\n#end\n")[0] + "\n", output, target)
        elif kind == "deployed":
            self.assertEqual(body, f"{(version := body.split()[0])} {mixed(int(version))}", target)
        elif kind in ("fatal", "endless"):
            self.assertRegex(body, "Allowed memory size" if kind == "fatal" else "Maximum execution time", target)
        else:
            self.assertEqual(body, mixed(factor), target)
        return kind

    def client(self, seed):
        random, served = Random(seed), Counter()
        try:
            while time.monotonic() < self.deadline:
                served[self.check_one(random)] += 1
        finally:
            self.deadline = 0
        return served

    def test_no_answer_is_wrong_nothing_crashes_and_memory_levels_off(self):
        self.server = self.enterContext(apache(INI, FILES))
        self.write_programs()
        self.deploy(2)
        self.server.get("status.php?set=tusk.enable:1")
        [worker], memory = self.server.workers(), []
        self.deadline = time.monotonic() + SECONDS
        with ThreadPoolExecutor(THREADS) as clients:
            results = clients.map(self.client, range(THREADS))
            while time.monotonic() < self.deadline:
                memory.append(private_kilobytes(worker) // 1024)
                self.deploy(2 + len(memory))
                time.sleep(0.25)
            served = sum(results, Counter())

        status = json.loads(self.server.get("status.php?set=tusk.enable:1"))
        compiled, failed = status["compiled"], status["failures"]
        tenths = [median(memory[part * len(memory) // 10 : (part + 1) * len(memory) // 10]) for part in range(10)]
        print(f"\n{dict(served)}, {len(memory)} deploys, {compiled} compilations, declined: {failed}, MB: {tenths}")
        self.assertEqual(self.server.workers(), [worker])
        self.assertNotIn("exit signal", self.server.log())
        self.assertNotIn("internal error", failed, self.server.log())
        self.assertGreater(compiled, served["evaluated"] / 2)
        # A short run ends before every thread has had its largest request.
        if SECONDS >= 300:
            self.assertLess(tenths[-1], 1.05 * tenths[5])
