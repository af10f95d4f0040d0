"""Each request of a site loads its classes again, and native code asks the autoloader as the engine would."""

import json
import unittest

from harness.fastcgi import Server
from support import PHP, TUSK, needs_fpm

CLASS = (
    "<?php class {name} {{ const SIZE = {size}; public $size = {size}; static function size() {{ return {size}; }} }}"
)
FILES = {
    f"{name}{size}.php": CLASS.format(name=name, size=size) for name in ("Made", "Called", "Read") for size in (1, 2)
} | {
    "sizes.php": """<?php
        function made() { return (new Made)->size; }
        function called() { return Called::size(); }
        function read() { return Read::SIZE; }
        function sizes($kept) { return [$kept . '!', made(), called(), read()]; }""",
    "page.php": """<?php require 'sizes.php';
        spl_autoload_register(function ($class) {
            $GLOBALS['asked'][] = "$class by " . implode(' in ', array_column(array_slice(debug_backtrace(), 1), 'function'));
            if ($class === ($_GET['throw'] ?? '')) throw new Exception($class);
            if ($class !== ($_GET['skip'] ?? '')) require $class . ($_GET['size'] ?? 1) . '.php';
        });
        $exits = tusk_status()['jit']['side_exits'];
        try { $sizes = sizes('kept'); } catch (Throwable $error) { $sizes = $error->getMessage() . " at {$error->getLine()}"; }
        $inlined = array_column(array_filter(tusk_explain('sizes')['calls'], fn ($call) => $call['inlined']), 'callee');
        $handlers = array_keys(tusk_status()['jit']['handlers']);
        echo json_encode([$sizes, $asked, $inlined, tusk_status()['jit']['side_exits'] - $exits, $handlers]);""",
}
ASKED = ["Made by made in sizes", "Called by called in sizes", "Read by read in sizes"]
INI = {"tusk.jit_hot_func": "10", "tusk.jit_exclude": "page.php", "tusk.dump": "counts"}


@needs_fpm
class Autoloading(unittest.TestCase):
    def test_native_code_loads_a_class_and_goes_on(self):
        with Server(PHP, TUSK | INI, FILES) as server:

            def get(query=""):
                return json.loads(server.get("page.php", query))

            for _ in range(100):
                get()
            self.assertEqual(get(), [["kept!", 1, 1, 1], ASKED, ["made", "called", "read"], 0, []])
            for asked, name in enumerate(("Made", "Called", "Read"), 1):
                self.assertEqual(get(f"throw={name}")[:2], [f"{name} at 4", ASKED[:asked]])
                self.assertEqual(get(f"skip={name}")[:2], [f'Class "{name}" not found at {asked + 1}', ASKED[:asked]])
            self.assertEqual(get("size=2")[:2], [["kept!", 2, 2, 2], ASKED])
