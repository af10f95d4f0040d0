"""Timeouts, signals, the memory limit and the system's refusals, met while native code runs."""

import ctypes
import json
import platform
import resource
import shutil
import subprocess
import unittest

from harness.fastcgi import Server
from support import FILES, PHP, TOTAL, TUSK, CommandLineCase, needs_server, work

# Linux's switch that forbids a process to make memory executable.
PR_SET_MDWE, PR_MDWE_REFUSE_EXEC_GAIN = 65, 1

HOARD = {
    "link.php": """<?php
        class Link { public $next; }
        function link_to($next) {
            $link = new Link; $link->next = $next;
            return $link;
        }
        function text($n) {
            return $n . ' is a number that needs quite a long string';
        }
        function pair($rest) {
            return [$rest, 1];
        }""",
    "hoard.php": """<?php
        require 'link.php';
        function link_to_forever() { for ($all = array_fill(0, 200000, 0), $i = 0;; $i++) $all[$i] = link_to($i); }
        function text_forever() { for ($all = array_fill(0, 200000, 0), $i = 0;; $i++) $all[$i] = text($i); }
        function pair_forever() { for ($all = array_fill(0, 200000, 0), $i = 0;; $i++) $all[$i] = pair($i); }
        $room = str_repeat('x', 1 << 20);
        register_shutdown_function(function () {
            ini_set('memory_limit', '-1');
            $place = fn ($error) => basename($error['file']) . ":{$error['line']} ";
            echo $place(error_get_last());
            $GLOBALS['undefined'];
            echo $place(error_get_last()), tusk_status()['jit']['native_entries'] ? 'native' : 'interpreted';
        });
        ($argv[1] . '_forever')();""",
}

LOOP = "for ($sum = $i = 0; $i < $n; $i++) $sum += $i; return $sum;"
MANY_LOOPS = "<?php function total($n) { return total1499($n); }" + "".join(
    f"function total{n}($n) {{ {LOOP} }}\n" for n in range(1500)
)


class Limits(CommandLineCase):
    def logged_lines(self):
        return [line for line in (self.folder / "errors.log").read_text().splitlines() if "tusk" in line]

    def test_a_full_buffer_is_noted_and_logged_once(self):
        (self.folder / "total.php").write_text(MANY_LOOPS)
        for runs, cached in enumerate("01", 1):
            small = {"opcache.enable": cached, "tusk.jit_buffer_size": "64K", "tusk.jit_trigger": "load"}
            answer = self.work(TUSK | small | {"tusk.jit": "function", "error_log": "errors.log"})
            self.assertGreater(answer["jit"]["failed"], 1400)
            self.assertTrue(any("full" in note for note in answer["notes"]), answer["notes"])
            self.assertEqual(len(self.logged_lines()), runs)

    def test_the_buffer_is_mostly_used_before_it_is_full(self):
        (self.folder / "total.php").write_text(MANY_LOOPS)
        for cached in "01":
            small = {"opcache.enable": cached, "tusk.jit_buffer_size": "512K", "tusk.jit_trigger": "load"}
            jit = self.work(TUSK | small | {"error_log": "errors.log"})["jit"]
            self.assertIn("buffer full", jit["failures"])
            self.assertGreater(jit["buffer_used"], jit["buffer_size"] * 0.7)

    @needs_server
    def test_the_note_of_a_full_buffer_goes_when_a_restart_empties_it(self):
        small = {"tusk.jit_buffer_size": "256K", "tusk.jit_trigger": "load"}
        with Server(PHP, TUSK | small, FILES | {"total.php": MANY_LOOPS}) as server:
            full = work(server)
            self.assertIn("full", full["notes"][0])
            server.deploy("total.php", FILES["total.php"])
            server.get("reset.php")
            answer = work(server)
            self.assertEqual(answer["notes"], [])
            self.assertGreater(answer["jit"]["compiled"], full["jit"]["compiled"])

    def test_the_largest_buffer_works(self):
        for cached in "01":
            answer = self.work(TUSK | {"opcache.enable": cached, "tusk.jit_buffer_size": "1G"})
            self.assertEqual((answer["notes"], answer["native"], answer["jit"]["buffer_size"]), ([], True, 1 << 30))

    def test_a_limit_on_address_space_makes_the_buffer_smaller(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (380000 << 10, 380000 << 10))

        routes = "".join(f"case '/{n}': return ['id' => strlen($path) + {n}];" for n in range(5000))
        router = (
            f'function route($path) {{ switch ($path) {{ {routes} }} }} for ($i = 0; $i < 5000; $i++) route("/$i");'
        )
        (self.folder / "total.php").write_text(FILES["total.php"] + router)
        command = [PHP.binary, *PHP.flags(TUSK | {"opcache.enable": "0"}), "work.php"]
        answer = json.loads(subprocess.check_output(command, cwd=self.folder, preexec_fn=limit))
        self.assertEqual((answer["total"], answer["native"]), (TOTAL, True))
        self.assertLess(answer["jit"]["buffer_size"], 16 << 20)
        self.assertIn("address space is short", answer["notes"][0])

    def run_with(self, modules, source, ini):
        """Loads those of the modules that are libraries, and gives the script's JSON."""
        loaded = self.php("-n", "-m").split()
        libraries = [PHP.extension_dir / f"{name}.so" for name in modules if name not in loaded]
        if not all(library.exists() for library in libraries):
            self.skipTest(f"needs {modules}")
        (self.folder / "page.php").write_text(f"<?php require 'total.php'; {source}")
        command = [PHP.binary, *PHP.flags(TUSK | ini, bundled=False), *(f"-dextension={it}" for it in libraries)]
        with (self.folder / "stderr").open("w") as errors:
            return json.loads(subprocess.check_output([*command, "page.php"], cwd=self.folder, stderr=errors))

    def test_a_compilation_declines_when_memory_is_short(self):
        source = """preg_match('/VmSize:\\s*(\\d+)/', file_get_contents('/proc/self/status'), $size);
            posix_setrlimit(POSIX_RLIMIT_AS, $size[1] + 4096 << 10, $size[1] + 4096 << 10);
            echo json_encode([total(1000), tusk_status()['jit']['failures']]);"""
        self.assertEqual(self.run_with(["posix"], source, {}), [TOTAL, {"memory is short": 1}])

    def test_a_compilation_that_died_is_not_tried_again(self):
        # The child may write no file, so the dump kills it while it holds the compiler's lock.
        source = """function other() { for ($i = 0; $i < 1000; $i++); }
            if (pcntl_fork() === 0) {
                posix_setrlimit(POSIX_RLIMIT_CORE, 0, 0);
                posix_setrlimit(POSIX_RLIMIT_FSIZE, 0, 0);
                exit(total(1000));
            }
            pcntl_wait($status);
            other();
            $states = fn () => [tusk_explain('total')['jit']['compiled'], tusk_explain('other')['jit']['compiled']];
            echo json_encode([pcntl_wifsignaled($status), total(1000), $states(), tusk_status()['jit']['failures']]);"""
        answer = self.run_with(["posix", "pcntl"], source, {"tusk.dump": "ir"})
        self.assertEqual(answer, [True, TOTAL, [False, True], {"a process died compiling it": 1}])

    def test_refused_executable_memory_is_noted_and_logged_once(self):
        def refuse():
            if ctypes.CDLL(None).prctl(PR_SET_MDWE, *map(ctypes.c_ulong, (PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0))):
                raise OSError

        command = [PHP.binary, *PHP.flags(TUSK | {"error_log": "errors.log"}), "work.php"]
        try:
            answer = json.loads(subprocess.check_output(command, cwd=self.folder, preexec_fn=refuse))
        except subprocess.CalledProcessError:
            raise
        except subprocess.SubprocessError:
            self.skipTest("needs Linux 6.3")
        self.assertEqual((answer["total"], answer["optimized"], answer["native"]), (TOTAL, True, False))
        self.assertIn("refused", answer["notes"][0])
        self.assertEqual(len(self.logged_lines()), 1)

    @unittest.skipUnless(platform.machine() == "x86_64" and shutil.which("qemu-x86_64"), "needs qemu-user on x86-64")
    def test_a_processor_without_avx_keeps_the_optimizer_and_is_told_of_opcaches_jit(self):
        lack = "the JIT is off: this processor lacks AVX"
        way_back = "opcache's JIT is configured, but off: tusk.enable=0 in php.ini gives it back"
        for mode, size, notes in ("tracing", "32M", [lack, way_back]), ("off", "32M", [lack]), ("tracing", "0", [lack]):
            ini = TUSK | {"opcache.jit": mode, "opcache.jit_buffer_size": size}
            command = ["qemu-x86_64", "-cpu", "Nehalem", PHP.binary, *PHP.flags(ini), "work.php"]
            answer = json.loads(subprocess.check_output(command, cwd=self.folder))
            self.assertEqual((answer["total"], answer["optimized"], answer["native"]), (TOTAL, True, False))
            self.assertEqual(answer["notes"], notes)

    def test_out_of_memory_names_the_file_of_an_inlined_function(self):
        for name, source in HOARD.items():
            (self.folder / name).write_text(source)
        for function, line in (("link_to", 4), ("text", 8), ("pair", 11)):
            for cached in "01":
                with self.subTest(function=function, cached=cached):
                    ini = {"opcache.enable": cached, "memory_limit": "12M", "display_errors": "0", "log_errors": "0"}
                    command = [PHP.binary, *PHP.flags(TUSK | ini), "hoard.php", function]
                    run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=60)
                    self.assertEqual(run.stdout, f"link.php:{line} hoard.php:11 native")

    def test_a_signal_handler_interrupts_an_endless_loop(self):
        if "pcntl" not in self.php("-n", "-m"):
            self.skipTest("needs pcntl")
        (self.folder / "signal.php").write_text("""<?php
            function next_of($n) { return ($n + 1) & 255; }
            function spin($rounds) { for ($n = 0; $rounds < 0 || $rounds--;) $n = next_of($n); }
            spin(1000);
            pcntl_async_signals(true);
            pcntl_signal(SIGALRM, fn () => throw new Exception('alarm'));
            try {
                pcntl_alarm(1);
                spin(-1);
            } catch (Exception $alarm) {
                echo $alarm->getMessage(), tusk_status()['jit']['native_entries'] ? ' native' : '';
            }""")
        self.assertEqual(self.php(*PHP.flags(TUSK), "signal.php"), "alarm native")

    @needs_server
    def test_a_worker_serves_on_after_a_fatal_error_in_native_code(self):
        pages = {
            "Maximum execution time": "set_time_limit(1); function spin() { for ($i = 0;; $i ^= 1); } spin();",
            "Allowed memory size": "function down($n) { return down($n + 1) + 1; } down(0);",
            "Uncaught Exception": """function rise($n) { if ($n > 500) throw new Exception; Fiber::suspend(); }
                $fiber = new Fiber(function () { for ($n = 0;; $n++) rise($n); });
                for ($fiber->start();;) $fiber->resume();""",
        }
        files = FILES | {f"{number}.php": f"<?php {page}" for number, page in enumerate(pages.values())}
        with Server(PHP, TUSK | {"memory_limit": "16M", "display_errors": "1"}, files) as server:
            worker = server.workers()
            for number, message in enumerate(pages):
                compiled = work(server)["jit"]["compiled"]
                self.assertIn(message, server.get(f"{number}.php"))
                after = work(server)
                self.assertEqual((after["total"], after["native"]), (TOTAL, True))
                self.assertGreater(after["jit"]["compiled"], compiled)
            self.assertEqual(server.workers(), worker)
