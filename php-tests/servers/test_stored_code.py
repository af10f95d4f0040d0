"""Optimized code that outlives its compilation: in opcache's file cache, and preloaded."""

import json
from pathlib import Path

from support import LIBRARY, PHP, TUSK, UNOPTIMIZED, CommandLineCase

EVERY_PASS = Path(__file__).parent.parent / "optimizer/every_pass.inc"
PAGE = f"""<?php
$function = require '{EVERY_PASS}';
$results = [$function(2.5, 'a', true), $function(0.5, 'z', 0)];
echo json_encode([$results, extension_loaded('tusk') ? tusk_status()['optimizer']['passes'] : null]);
"""
BUILD_ID_NOTE = b"\3\0\0\0GNU\0"


class StoredCode(CommandLineCase):
    def setUp(self):
        super().setUp()
        # Only once: opcache compiles a file again when its time changes.
        (self.folder / "page.php").write_text(PAGE)

    def run_every_pass(self, ini):
        """Returns the passes that changed nothing, and those that changed something."""
        expected, _ = json.loads(self.php(*PHP.flags(UNOPTIMIZED), "page.php"))
        results, passes = json.loads(self.php(*PHP.flags(TUSK | ini), "page.php"))
        self.assertEqual(results, expected)
        return [name for name in passes if not passes[name]], [name for name in passes if passes[name]]

    def cache_settings(self, only):
        cache = self.folder / f"cache{only}"
        cache.mkdir()
        return cache, {"opcache.file_cache": str(cache), "opcache.file_cache_only": only}

    def test_every_pass_runs_on_preloaded_code(self):
        (self.folder / "preload.php").write_text(f"<?php opcache_compile_file('{EVERY_PASS}');")
        idle, _ = self.run_every_pass({"opcache.preload": "preload.php", "opcache.preload_user": "root"})
        self.assertEqual(idle, [])

    def test_every_pass_survives_the_file_cache(self):
        for only in "01":
            _, ini = self.cache_settings(only)
            self.assertEqual(self.run_every_pass(ini)[0], [])
            self.assertEqual(self.run_every_pass(ini)[1], [])

    def test_file_cache_is_reused_only_by_the_same_build_under_the_same_optimizer_settings(self):
        other_build = bytearray(LIBRARY.read_bytes())
        other_build[other_build.index(BUILD_ID_NOTE) + len(BUILD_ID_NOTE)] ^= 1
        (self.folder / "other.so").write_bytes(other_build)
        for only in "01":
            with self.subTest(file_cache_only=only):
                cache, ini = self.cache_settings(only)
                self.php(*PHP.flags(UNOPTIMIZED | ini), "total.php")
                ini |= TUSK
                self.work(ini | {"tusk.enable": "0"})
                self.assertTrue(self.work(ini)["optimized"])
                again = self.work(ini | {"tusk.jit": "function"})
                self.assertEqual((again["optimized"], again["native"]), (False, True))
                self.assertTrue(self.work(ini | {"tusk.disable_passes": "nops"})["optimized"])
                flags = [flag.replace(str(LIBRARY), str(self.folder / "other.so")) for flag in PHP.flags(ini)]
                self.assertTrue(json.loads(self.php(*flags, "work.php"))["optimized"])
                self.assertEqual(len(list(cache.iterdir())), 4)
