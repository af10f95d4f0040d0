"""Ways of starting PHP that need more than one process."""

import json

from support import LIBRARY, PHP, TOTAL, TUSK, CommandLineCase


class CommandLine(CommandLineCase):
    def test_ini_file_with_windows_line_ends_in_either_load_order(self):
        opcache = ["zend_extension=opcache"] if (PHP.extension_dir / "opcache.so").exists() else []
        settings = [f"{name} = {value}" for name, value in TUSK.items()] + ['tusk.jit = "Function"']
        for extensions in ([*opcache, f"extension={LIBRARY}"], [f"extension={LIBRARY}", *opcache]):
            (self.folder / "php.ini").write_bytes("\r\n".join(extensions + settings).encode() + b"\r\n")
            answer = json.loads(self.php("-c", "php.ini", "work.php", PHP_INI_SCAN_DIR=""))
            self.assertEqual((answer["notes"], answer["level"], answer["jit"]["mode"]), ([], "0", "function"))
            self.assertEqual((answer["native"], answer["opcache"]["num_cached_scripts"]), (True, 2))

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

    def test_dl_is_too_late(self):
        code = f"dl('{LIBRARY.name}'); echo tusk_status()['notes'][0];"
        self.assertIn("dl()", self.php("-n", "-d", f"extension_dir={LIBRARY.parent}", "-r", code))
