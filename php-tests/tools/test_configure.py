"""The phpize route, with a stand-in for cargo: a real build would double the suite's time."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]
PHP_CONFIG = Path(os.environ["PHP_CONFIG"])
PHPIZE = PHP_CONFIG.with_name(PHP_CONFIG.name.replace("php-config", "phpize"))
CARGO = """[ "$1" = --version ] && echo "cargo $RUST" && exit
echo "$PHP_CONFIG" >> builds.log && mkdir -p target/release && echo built > target/release/libtusk.so"""


@unittest.skipUnless(PHPIZE.exists() and shutil.which("autoconf"), "needs phpize and autoconf")
class Configure(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="tusk-configure-")))
        for name in ("config.m4", "Makefile.frag", "Cargo.toml", "Cargo.lock", "build.rs", "wrapper.h"):
            shutil.copyfile(ROOT / name, cls.folder / name)
        (cls.folder / "src").mkdir()
        subprocess.run([PHPIZE], cwd=cls.folder, check=True, capture_output=True)

    def script(self, name, body):
        (self.folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.folder / name).chmod(0o755)
        return self.folder / name

    def shell(self, *command, **environment):
        environment = {"PATH": os.environ["PATH"], "CARGO": self.script("cargo", CARGO), "RUST": "9.0.0"} | environment
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)

    def test_names_what_is_missing(self):
        old = self.script("old-config", f'[ "$1" = --vernum ] && echo 80100 || exec {PHP_CONFIG} "$@"')
        cases = [
            (PHP_CONFIG, {"RUST": "1.65.0"}, "tusk needs Rust"),
            (PHP_CONFIG, {"ac_cv_path_CARGO": "no"}, "cargo is missing"),
            (old, {}, "tusk needs PHP 8.2"),
        ]
        for config, environment, message in cases:
            with self.subTest(message):
                run = self.shell("./configure", f"--with-php-config={config}", **environment)
                self.assertEqual(run.returncode, 1)
                self.assertIn(message, run.stderr)

    def test_installing_does_not_build_again(self):
        for command in (["./configure", f"--with-php-config={PHP_CONFIG}"], ["make", "-j2"]):
            run = self.shell(*command)
            self.assertEqual(run.returncode, 0, run.stderr)
        for root in ("first", "second"):
            self.shell("make", "install", f"INSTALL_ROOT={self.folder / root}")
            self.assertEqual([file.read_text() for file in (self.folder / root).rglob("tusk.so")], ["built\n"])
        self.assertEqual((self.folder / "builds.log").read_text(), f"{PHP_CONFIG}\n")
