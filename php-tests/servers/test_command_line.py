"""Ways of starting PHP that need more than one process."""

import json
import resource
import subprocess

from support import LIBRARY, PHP, TOTAL, TUSK, CommandLineCase


class CommandLine(CommandLineCase):
    def test_ini_file_with_windows_line_ends_in_either_load_order(self):
        opcache = ["zend_extension=opcache"] if (PHP.extension_dir / "opcache.so").exists() else []
        settings = [f"{name} = {value}" for name, value in TUSK.items()] + ['tusk.jit = "Function"']
        for extensions in ([*opcache, f"extension={LIBRARY}"], [f"extension={LIBRARY}", *opcache]):
            (self.folder / "php.ini").write_bytes("\r\n".join(extensions + settings).encode() + b"\r\n")
            answer = json.loads(self.php("-c", "php.ini", "work.php", PHP_INI_SCAN_DIR=""))
            self.assertEqual((answer["notes"], answer["level"], answer["jit"]["mode"]), ([], 0, "function"))
            self.assertEqual((answer["native"], answer["opcache"]["num_cached_scripts"]), (True, 2))

    def test_a_child_is_handed_opcaches_settings_as_they_were_configured(self):
        (self.folder / "parent.php").write_text("""<?php
            foreach (ini_get_all('zend opcache', false) as $name => $value) if ($value !== null) $flags[] = "-d$name=$value";
            proc_close(proc_open([PHP_BINARY, ...json_decode($argv[1]), ...$flags, $argv[2]], [], $pipes));""")
        (self.folder / "plain.php").write_text("""<?php
            ['opcache.optimization_level' => $level, 'opcache.file_cache' => $folder,
                'opcache.validate_timestamps' => $validates] = opcache_get_configuration()['directives'];
            echo json_encode([$level !== 0, $folder, $validates]);""")
        for ini in (TUSK, {"tusk.cache": str(self.folder / "cache")}):
            parent = [*PHP.flags(ini), "parent.php"]
            child = json.loads(self.php(*parent, json.dumps(PHP.flags({"tusk.enable": "1"})), "work.php"))
            self.assertEqual((child["optimizer"]["enabled"], child["notes"]), (True, []))
            self.assertEqual(json.loads(self.php(*parent, json.dumps(PHP.flags({})), "plain.php")), [True, "", True])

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

    def test_the_optimizer_declines_when_the_system_has_no_memory_for_it(self):
        routes = "".join(f"case '/{i}': if ($a) $b = [$a, {i}]; return $b[1] + $a;" for i in range(10_000))
        status = "json_encode([route('/7', 1), tusk_status()['optimizer']['skips']])"
        (self.folder / "routes.php").write_text(
            f"<?php function route($p, $a) {{ switch ($p) {{ {routes} }} }} echo {status};"
        )
        flags = PHP.flags({"tusk.optimizer_trigger": "load", "tusk.jit_buffer_size": "1M"}, bundled=False)
        size = "require 'routes.php'; echo strstr(file_get_contents('/proc/self/status'), 'VmPeak');"
        needed = int(self.php(*flags, "-d", "tusk.optimizer=0", "-r", size).split("VmPeak:")[1].split()[0]) << 10

        def run(spare):
            def limit():
                resource.setrlimit(resource.RLIMIT_AS, (needed + spare, needed + spare))

            return json.loads(
                subprocess.check_output([PHP.binary, *flags, "routes.php"], cwd=self.folder, preexec_fn=limit)
            )

        answers = [run(megabytes << 20) for megabytes in range(4, 200, 12)]
        self.assertEqual({value for value, _ in answers}, {8})
        self.assertEqual((list(answers[0][1]), answers[-1][1]), (["low_memory"], []))

    def test_dl_is_too_late(self):
        code = f"dl('{LIBRARY.name}'); echo tusk_status()['notes'][0];"
        self.assertIn("dl()", self.php("-n", "-d", f"extension_dir={LIBRARY.parent}", "-r", code))
