"""Ways of starting PHP that need more than one process, or another extension."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import FILES, LIBRARY, NEIGHBOURS_ROOT, PHP, TOTAL, TUSK

NEIGHBOURS = NEIGHBOURS_ROOT / PHP.extension_dir.relative_to("/")


def needs_extension(name):
    return unittest.skipUnless((NEIGHBOURS / f"{name}.so").exists(), f"needs {name}")


class CommandLine(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="tusk-cli-")))
        for name, source in FILES.items():
            (self.folder / name).write_text(source)

    def php(self, *arguments, **environment):
        command = [PHP.binary, *arguments]
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, env=os.environ | environment)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return run.stdout

    def work(self, ini, script="work.php", *flags, **environment):
        answer = json.loads(self.php(*PHP.flags(ini), *flags, script, **environment))
        self.assertEqual(answer["total"], TOTAL)
        return answer

    def test_ini_file_with_windows_line_ends_in_either_load_order(self):
        opcache = ["zend_extension=opcache"] if (PHP.extension_dir / "opcache.so").exists() else []
        settings = [f"{name} = {value}" for name, value in TUSK.items()] + ['tusk.jit = "Function"']
        for extensions in ([*opcache, f"extension={LIBRARY}"], [f"extension={LIBRARY}", *opcache]):
            (self.folder / "php.ini").write_bytes("\r\n".join(extensions + settings).encode() + b"\r\n")
            answer = json.loads(self.php("-c", "php.ini", "work.php", PHP_INI_SCAN_DIR=""))
            self.assertEqual((answer["notes"], answer["level"], answer["jit"]["mode"]), ([], "0", "function"))
            self.assertEqual((answer["native"], answer["opcache"]["num_cached_scripts"]), (True, 2))

    def test_file_cache_is_reused_only_under_the_same_optimizer_settings(self):
        for only in "01":
            with self.subTest(file_cache_only=only):
                cache = self.folder / f"cache{only}"
                cache.mkdir()
                ini = TUSK | {"opcache.file_cache": str(cache), "opcache.file_cache_only": only}
                self.work(ini | {"tusk.enable": "0"})
                self.assertTrue(self.work(ini)["optimized"])
                again = self.work(ini | {"tusk.jit": "function"})
                self.assertEqual((again["optimized"], again["native"]), (False, True))
                self.assertTrue(self.work(ini | {"tusk.disable_passes": "nops"})["optimized"])
                self.assertEqual(len(list(cache.iterdir())), 3)

    def test_phar(self):
        build = """$phar = new Phar('app.phar');
            foreach (['work.php', 'total.php'] as $file) $phar->addFile($file);
            $phar->setStub('<?php require "phar://" . __FILE__ . "/work.php"; __HALT_COMPILER();');"""
        self.php(*PHP.flags({"phar.readonly": "0"}), "-r", build)
        for cached in "01":
            answer = self.work(TUSK | {"opcache.enable": cached}, "app.phar")
            self.assertEqual((answer["optimized"], answer["native"]), (True, True))

    def test_both_sides_of_a_fork_compile(self):
        if "pcntl" not in self.php("-n", "-m"):
            self.skipTest("needs pcntl")
        (self.folder / "fork.php").write_text("""<?php
            require 'total.php';
            function inParent($n) { for ($sum = $i = 0; $i < $n; $i++) $sum += 2; return $sum; }
            function inChild($n) { for ($sum = $i = 0; $i < $n; $i++) $sum -= 3; return $sum; }
            total(1000);
            $compiled = tusk_status()['jit']['compiled'];
            $own = ($child = pcntl_fork()) ? 'inParent' : 'inChild';
            $first = $own(1000);
            if ($child) pcntl_wait($status); else usleep(50000);
            echo "$first ", $own(1000), ' ', total(1000), ' ', (int) (tusk_status()['jit']['compiled'] > $compiled), "\n";
        """)
        for cached in "01":
            output = self.php(*PHP.flags(TUSK | {"opcache.enable": cached}), "fork.php")
            self.assertEqual(output, f"-3000 -3000 {TOTAL} 1\n2000 2000 {TOTAL} 1\n")

    def test_a_full_buffer_is_noted(self):
        loop = "for ($sum = $i = 0; $i < $n; $i++) $sum += $i; return $sum;"
        many = "".join(f"function total{n}($n) {{ {loop} }}\n" for n in range(1500))
        (self.folder / "total.php").write_text(f"<?php {many} function total($n) {{ return total1499($n); }}")
        for cached in "01":
            small = {"opcache.enable": cached, "tusk.jit_buffer_size": "64K", "tusk.jit_trigger": "load"}
            answer = self.work(TUSK | small | {"tusk.jit": "function", "error_log": "errors.log"})
            self.assertGreater(answer["jit"]["failed"], 0)
            self.assertTrue(any("full" in note for note in answer["notes"]), answer["notes"])

    def test_dl_is_too_late(self):
        code = f"dl('{LIBRARY.name}'); echo tusk_status()['notes'][0];"
        self.assertIn("dl()", self.php("-n", "-d", f"extension_dir={LIBRARY.parent}", "-r", code))

    def assert_stands_aside(self, answer, name):
        self.assertEqual((answer["enabled"], answer["optimized"], answer["native"]), (False, False, False))
        self.assertIn(name, answer["notes"][0])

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
