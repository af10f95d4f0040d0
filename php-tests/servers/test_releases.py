"""One build is right on every patch release of its PHP version, or stands aside."""

import json
import os
import subprocess
import unittest

from harness.php import Php
from support import LIBRARY, PHP, TOTAL, TUSK, CommandLineCase
from test_limits import HOARD

OTHER = os.environ.get("TUSK_OTHER_PHP")
INI = TUSK | {"opcache.enable": "0"}

# Whether the type check lets go of the reference, and so whether `finally` can change the result, differs by release.
RETURNED_REFERENCE = """<?php
    function counted(): int { static $n; $n = 1; try { return $n; } finally { $n = 2; } }
    function aliased(&$n): int { try { return $n; } finally { $n++; } }
    function stepped(&$n): int { foreach ([new Step($n)] as $_) { unset($_); return $n; } }
    class Step { function __construct(public &$n) {} function __destruct() { $this->n++; } }
    for ($i = 0; $i < 300; $i++) { $a = $b = 1; $seen[json_encode([counted(), aliased($a), $a, stepped($b), $b])] = 1; }
    echo implode(array_keys($seen));
    if (function_exists('tusk_explain') && !preg_match('/^(compiled|inlined)/', tusk_explain('stepped')['jit']['state'])) echo 'interpreted';
"""


@unittest.skipUnless(OTHER, "needs TUSK_OTHER_PHP")
class OtherRelease(CommandLineCase):
    def run_other(self, ini, *arguments, **environment):
        """Without opcache, which is built for one release."""
        settings = [f"-d{name}={value}" for name, value in (ini and {"extension": LIBRARY} | ini).items()]
        command, variables = [OTHER, "-n", *settings, *arguments], os.environ | environment
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, env=variables, timeout=60
        ).stdout

    def test_is_another_patch_release(self):
        ours, theirs = (php.version.rpartition(".") for php in (PHP, Php(OTHER, None)))
        self.assertEqual((ours[0] == theirs[0], ours[2] == theirs[2]), (True, False))

    def test_runs_native_code(self):
        answer = json.loads(self.run_other(INI, "work.php"))
        self.assertEqual(
            (answer["total"], answer["optimized"], answer["native"], answer["notes"]), (TOTAL, True, True, [])
        )

    def test_out_of_memory_is_raised_as_that_release_does(self):
        for name, source in HOARD.items():
            (self.folder / name).write_text(source)
        ini = INI | {"memory_limit": "12M", "display_errors": "0", "log_errors": "0"}
        for function, line in (("link_to", 4), ("text", 8), ("pair", 11)):
            self.assertEqual(self.run_other(ini, "hoard.php", function), f"link.php:{line} hoard.php:11 native")

    def test_a_returned_reference_is_read_as_that_release_does(self):
        (self.folder / "returns.php").write_text(RETURNED_REFERENCE)
        expected = self.run_other({}, "returns.php")
        self.assertRegex(expected, r"^\[[\d,]+\]$")
        for mode in ("function", "tracing"):
            self.assertEqual(self.run_other(INI | {"tusk.jit": mode}, "returns.php"), expected, mode)

    def test_stands_aside_from_an_engine_that_it_cannot_follow(self):
        """The older of the two releases is made to look as if it delayed such errors, without the state for that."""
        older = min(PHP, Php(OTHER, None), key=lambda php: int(php.version.rpartition(".")[2]))
        mock = self.folder / "mock.so"
        source = "void zend_handle_delayed_oom(void) {}"
        subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", mock], input=source, text=True, check=True)
        command = [older.binary, "-n", f"-dextension={LIBRARY}", "work.php"]
        answer = json.loads(subprocess.check_output(command, cwd=self.folder, env={"LD_PRELOAD": mock}))
        self.assertEqual((answer["total"], answer["enabled"]), (TOTAL, False))
        self.assertIn(
            f"built for PHP {PHP.version}, and the engine of this {older.version} differs", answer["notes"][0]
        )
