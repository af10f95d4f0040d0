"""Native code is shared by PHP-FPM's pools, which can load and disable what they like after the fork."""

import tempfile
import unittest
from pathlib import Path

from harness.fastcgi import Server
from support import PHP, TUSK, build_extension, needs_fpm

# Prints what the function gave in its many calls, and whether any of them ran native code.
PAGE = """<?php
%s
function results() { for ($i = 0; $i < 500; $i++) $seen[probe($i)] = true; return implode('|', array_keys($seen)); }
set_error_handler(fn ($level, $message) => throw new Error($message));
$before = tusk_status()['jit']['native_entries'];
echo results(), tusk_status()['jit']['native_entries'] > $before ? ' native' : ' interpreted';
"""


@needs_fpm
class Pools(unittest.TestCase):
    def assert_answers(self, source, setting, expected):
        """`expected` has the answer of a plain pool and of one with the setting. Either may get the code compiled."""
        answers = dict(zip(("www", "own"), expected, strict=True))
        for first, second in (("www", "own"), ("own", "www")):
            with Server(
                PHP, TUSK, {"page.php": PAGE % source}, requests_per_worker=2, pools={"own": setting}
            ) as server:
                for pool in (first, first, second, second, second, first, second):
                    self.assertEqual(server.get("page.php", pool=pool), answers[pool], f"{pool}, after {first}")

    def test_a_disabled_builtin_is_not_called(self):
        for name in ("escapeshellarg", "md5", "ceil"):
            call = "(string) 1.5" if name != "ceil" else "1.5"
            source = f"""function probe($i) {{
                $name = '{name}';
                try {{ return $name({call}) !== '' ? 'called' : ''; }} catch (Error) {{ return 'missing'; }}
            }}"""
            self.assert_answers(
                source, f"php_admin_value[disable_functions] = {name}", ("called native", "missing native")
            )

    def test_a_namespace_falls_back_to_no_disabled_builtin(self):
        source = """namespace App; use Error;
            function probe($i) { try { return strlen(md5("$i")); } catch (Error) { return 'missing'; } }"""
        self.assert_answers(source, "php_admin_value[disable_functions] = md5", ("32 native", "missing native"))

    @unittest.skipUnless(PHP.version.startswith(("8.2", "8.3", "8.4")), "disable_classes is gone")
    def test_a_disabled_class_is_not_instantiated(self):
        source = (
            "function probe($i) { try { return (new stdClass)->x ?? 'made'; } catch (Error) { return 'refused'; } }"
        )
        self.assert_answers(source, "php_admin_value[disable_classes] = stdClass", ("made native", "refused native"))

    @unittest.skipUnless((PHP.extension_dir / "tokenizer.so").exists(), "needs a tokenizer that is not built in")
    def test_a_pools_extension_is_not_taken_for_granted(self):
        source = """if (class_exists('PhpToken')) { class Token extends PhpToken {} }
            function probe($i) {
                if (!class_exists('PhpToken')) return 'none';
                return (new PhpToken(300, 'x'))->id + (new Token(1, 'y'))->id . token_name(T_ECHO);
            }"""
        self.assert_answers(source, "php_admin_value[extension] = tokenizer", ("none native", "301T_ECHO native"))

    def test_a_pools_profiler_sees_every_call(self):
        source = """function leaf($i) { return $i; }
            function calls() { return is_callable($name = $_GET['c'] ?? 'hooked_calls') ? $name() : 0; }
            function probe($i) { $before = calls(); ($_GET['f'] ?? 'leaf')($i); return calls() > $before ? 'seen' : 'unseen'; }"""
        with tempfile.TemporaryDirectory() as folder:
            setting = f"php_admin_value[extension] = {build_extension('opcode_hooks', Path(folder))}"
            self.assert_answers(source, setting, ("unseen native", "seen interpreted"))
