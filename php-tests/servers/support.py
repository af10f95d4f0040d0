"""The PHP under test, which scripts/test names, and a page that reports on itself."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness.php import OPCACHE, Php

LIBRARY = Path(os.environ["TUSK_LIBRARY"])
PHP = Php(os.environ["PHP"], LIBRARY)
EARLY = {"tusk.jit_hot_func": "60", "tusk.jit_hot_loop": "60"}
TUSK = OPCACHE | EARLY | {"tusk.verify": "1", "tusk.optimizer_trigger": "load", "opcache.revalidate_freq": "0"}
UNOPTIMIZED = OPCACHE | {"opcache.optimization_level": "0"}
# Installing a debugger or a web server would enable it for the whole machine, so packages may be unpacked here instead.
NEIGHBOURS_ROOT = Path(os.environ.get("TUSK_NEIGHBOURS_ROOT", "/"))

needs_server = unittest.skipUnless(PHP.fpm.exists() or PHP.cgi.exists(), "needs php-fpm or php-cgi")
needs_fpm = unittest.skipUnless(PHP.fpm.exists(), "needs php-fpm")

# With one worker, the counters' growth belongs to this request.
WORK = """<?php
if (isset($_GET['set'])) ini_set(...explode(':', $_GET['set']));
$before = tusk_status();
require_once __DIR__ . '/total.php';
$total = total(1000);
$after = tusk_status();
$opcache = function_exists('opcache_get_status') ? @opcache_get_status(false) : false;
echo json_encode([
    'total' => $total,
    'native' => $after['jit']['native_entries'] > $before['jit']['native_entries'],
    'optimized' => $after['optimizer']['functions'] > $before['optimizer']['functions'],
    'opcache' => $opcache ? $opcache['opcache_statistics'] ?? null : null,
    'level' => $opcache ? opcache_get_configuration()['directives']['opcache.optimization_level'] : null,
] + $after);
"""
TOTAL = 499500


def total_source(offset=0):
    loop = f"for ($sum = {offset}, $i = 0; $i < $n; $i++) $sum += $i;"
    return f"<?php function total($n) {{ {loop} return $sum; }}"


FILES = {"work.php": WORK, "total.php": total_source(), "reset.php": "<?php opcache_reset();"}


def build_extension(name, folder):
    """Compiles one of the C files beside the tests."""
    includes = subprocess.check_output([os.environ["PHP_CONFIG"], "--includes"], text=True).split()
    source, library = Path(__file__).with_name(f"{name}.c"), folder / f"{name}.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", *includes, source, "-o", library], check=True)
    return library


def work(server, script="work.php", query="", pool="www"):
    body = server.get(script, query, pool)
    assert body.startswith("{"), body
    return json.loads(body)


class CommandLineCase(unittest.TestCase):
    """Runs PHP in a folder that holds `FILES`."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="tusk-cli-")))
        for name, source in FILES.items():
            (self.folder / name).write_text(source)

    def php(self, *arguments, **environment):
        command, variables = [PHP.binary, *arguments], os.environ | environment
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, env=variables, timeout=120)
        self.assertEqual(run.returncode, 0, run.stdout[-2000:] + run.stderr)
        return run.stdout

    def work(self, ini, script="work.php", *flags, **environment):
        answer = json.loads(self.php(*PHP.flags(ini), *flags, script, **environment))
        self.assertEqual(answer["total"], TOTAL)
        return answer
