"""Cached code serves pools and processes that have other functions, classes and extensions than its compiler had."""

import unittest

from harness.fastcgi import Server
from support import PHP, TUSK, CommandLineCase, needs_fpm

needs_pdo_library = unittest.skipUnless((PHP.extension_dir / "pdo.so").exists(), "needs PDO as a library")

POLYFILLED = {
    "polyfill.php": "<?php class PDO { const FETCH_ASSOC = 'polyfill'; }",
    "mode.php": "<?php function mode() { return json_encode([PDO::FETCH_ASSOC]); }",
    "page.php": "<?php if (!class_exists('PDO')) require 'polyfill.php'; require 'mode.php'; echo mode();",
}
ALIASED = """<?php class Coin {} class Note {} class_alias($_GET['as'], 'Money');
function money() { return new Money; }
for ($i = 0; $i < 3000; $i++) $seen[money()::class] = true;
echo implode('|', array_keys($seen)), tusk_explain('money')['jit']['compiled'] ? '' : ' (interpreted)';"""
ROUNDING = "<?php echo ceil($_GET['n']), ' ', floor($_GET['n']);"


@needs_fpm
class Pools(unittest.TestCase):
    def test_a_pool_that_disables_some_functions_calls_the_others(self):
        pools = {"strict": "php_admin_value[disable_functions] = exec,system"}
        with Server(PHP, TUSK, {"page.php": ROUNDING}, pools=pools) as server:
            for pool in ("www", "strict"):
                self.assertEqual(server.get("page.php", "n=1.5", pool), "2 1")

    def test_an_alias_may_name_another_class_in_each_request(self):
        with Server(PHP, TUSK | {"tusk.jit": "function"}, {"page.php": ALIASED}) as server:
            for name in ("Coin", "Note", "Coin"):
                self.assertEqual(server.get("page.php", f"as={name}"), name)

    @needs_pdo_library
    def test_constants_of_one_pools_extension_are_not_folded(self):
        with Server(PHP, TUSK, POLYFILLED, pools={"database": "php_admin_value[extension] = pdo"}) as server:
            self.assertEqual(server.get("page.php", "", "database"), "[2]")
            self.assertEqual(server.get("page.php", "", "www"), '["polyfill"]')


class FileCache(CommandLineCase):
    def run_cached(self, *flags):
        (self.folder / "cache").mkdir(exist_ok=True)
        ini = TUSK | {"opcache.file_cache": str(self.folder / "cache"), "opcache.file_cache_only": "1"}
        return self.php(*PHP.flags(ini, bundled=False), *flags, "page.php")

    @needs_pdo_library
    def test_a_process_without_an_extension_uses_its_polyfill(self):
        for name, source in POLYFILLED.items():
            (self.folder / name).write_text(source)
        self.assertEqual(self.run_cached("-dextension=pdo"), "[2]")
        self.assertEqual(self.run_cached(), '["polyfill"]')
