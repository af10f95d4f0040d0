"""tusk.cache: every run gives what PHP alone would, whatever has happened to the folder."""

import json
import os
import resource
import shutil
import subprocess
import time
import unittest

from support import PHP, CommandLineCase

# Only a file that is compiled for the cache is optimized, so the count tells loading from compiling.
MAIN = """<?php
$values = array_map(fn($file) => require $file, array_slice($argv, 1));
$status = tusk_status();
echo json_encode(['values' => $values, 'stored' => $status['optimizer']['functions'], 'notes' => $status['notes']]);
"""
MANY = [f"many{number}.php" for number in range(60)]


class Cache(CommandLineCase):
    def setUp(self):
        super().setUp()
        self.cache = self.folder / "new/cache"
        self.write("main.php", MAIN)
        self.write("one.php", "<?php return 1;")
        self.write("two.php", "<?php return 2;")

    def write(self, name, source):
        (self.folder / name).write_text(source)

    def write_many(self):
        for number, name in enumerate(MANY):
            self.write(name, f"<?php $text = '{'x' * 6000}'; return {number};")

    def flags(self, ini=None):
        return PHP.flags({"tusk.cache": str(self.cache), "tusk.verify": "1"} | (ini or {}))

    def load(self, *files, ini=None, **environment):
        return json.loads(self.php(*self.flags(ini), "main.php", *files, **environment))

    def expect(self, values, stored, *files, ini=None):
        self.assertEqual(self.load(*files, ini=ini), {"values": values, "stored": stored, "notes": []})

    def expect_note(self, words, ini=None, **environment):
        answer = self.load("one.php", ini=ini, **environment)
        self.assertEqual((answer["values"], answer["stored"], len(answer["notes"])), ([1], 0, 1))
        self.assertIn(words, answer["notes"][0])

    def expect_as_without(self, *arguments):
        """The first run compiles, and the second loads."""
        runs = [PHP.flags({}), self.flags(), self.flags()]
        runs = [
            subprocess.run([PHP.binary, *flags, *arguments], cwd=self.folder, capture_output=True, text=True)
            for flags in runs
        ]
        self.assertEqual(
            [(run.returncode, run.stdout, run.stderr) for run in runs[1:]],
            [(runs[0].returncode, runs[0].stdout, runs[0].stderr)] * 2,
        )
        return runs[0].stdout

    def entries(self):
        return sorted(self.cache.glob("*/*.bin"))

    def test_a_second_run_compiles_nothing_and_the_folder_is_private(self):
        self.expect([1], 3, "one.php")
        self.expect([1], 0, "one.php")
        self.assertEqual(len(self.entries()), 2)
        self.assertEqual({path.stat().st_mode & 0o077 for path in (self.folder / "new").rglob("*")}, {0})
        self.assertEqual(list(self.cache.glob("tusk-workshops/*")), [])

    def test_cached_code_is_compiled_to_native_code(self):
        for optimized in (True, False):
            answer = self.work({"tusk.cache": str(self.cache), "tusk.verify": "1", "tusk.jit_hot_loop": "60"})
            self.assertEqual((answer["optimized"], answer["native"]), (optimized, True))

    def test_on_is_the_users_cache_folder(self):
        self.load(ini={"tusk.cache": "' On '"}, XDG_CACHE_HOME=str(self.folder / "xdg"))
        self.load(ini={"tusk.cache": "yes"}, XDG_CACHE_HOME="", HOME=str(self.folder))
        for folder in ("xdg/tusk", ".cache/tusk"):
            self.assertEqual(len(list((self.folder / folder).glob("*/*.bin"))), 1)
        self.expect_note("XDG_CACHE_HOME", {"tusk.cache": "on"}, XDG_CACHE_HOME="", HOME="")

    def test_a_relative_folder_stays_put(self):
        self.write("move.php", "<?php chdir('/'); return require __DIR__ . '/one.php';")
        self.expect([1], 4, "move.php", ini={"tusk.cache": "new/cache"})
        self.assertEqual(len(self.entries()), 3)

    def test_a_folder_that_others_can_write_to_is_refused(self):
        self.cache.mkdir(parents=True)
        for mode in (0o777, 0o1777, 0o770):
            self.cache.chmod(mode)
            self.expect_note("others can write")
        self.cache.chmod(0o700)
        self.cache.parent.chmod(0o777)
        self.expect_note("others can write")
        self.cache.parent.chmod(0o755)
        if os.geteuid() == 0:
            os.chown(self.cache, 12345, -1)
            self.expect_note("another user")
        self.assertEqual(list(self.cache.iterdir()), [])

    def test_a_folder_that_cannot_be_had(self):
        self.expect_note("not a folder", {"tusk.cache": "one.php"})
        self.expect_note("cannot use /proc/tusk", {"tusk.cache": "/proc/tusk"})

    def test_without_opcache(self):
        self.expect_note("opcache.enable is off", {"opcache.enable": "0"})
        if "zend opcache" not in PHP.built_in:
            flags = self.flags()
            flags[flags.index("zend_extension=opcache")] = "precision=14"
            self.assertIn("opcache is not loaded", json.loads(self.php(*flags, "main.php"))["notes"][0])

    def test_an_edit_that_keeps_size_and_time(self):
        self.expect([1], 3, "one.php")
        before = (self.folder / "one.php").stat()
        self.write("one.php", "<?php return 7;")
        os.utime(self.folder / "one.php", ns=(before.st_atime_ns, before.st_mtime_ns))
        self.expect([7], 1, "one.php")

    def take_shortcuts(self, values, *files):
        """A run remembers only files that have not just changed."""
        time.sleep(2.1 if (self.folder / "one.php").stat().st_ctime_ns % 10**9 == 0 else 0.05)
        self.expect(values, 0, *files)
        self.assertTrue((self.cache / "tusk-shortcuts").read_bytes().strip(b"\0"))
        self.expect(values, 0, *files)

    def test_a_shortcut_holds_only_while_the_file_and_its_entry_stay_as_they_were(self):
        self.expect([1], 3, "one.php")
        self.take_shortcuts([1], "one.php")
        before = (self.folder / "one.php").stat()
        self.write("one.php", "<?php return 7;")
        os.utime(self.folder / "one.php", ns=(before.st_atime_ns, before.st_mtime_ns))
        time.sleep(0.05)
        self.expect([7], 1, "one.php")
        self.take_shortcuts([7], "one.php")
        for entry in self.entries():
            before = entry.stat()
            entry.write_bytes(entry.read_bytes()[:300].ljust(before.st_size, b"\0"))
            os.utime(entry, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.expect([7], 3, "one.php")

    def test_damaged_shortcuts_are_ignored(self):
        self.expect([1, 2], 4, "one.php", "two.php")
        self.take_shortcuts([1, 2], "one.php", "two.php")
        table = self.cache / "tusk-shortcuts"
        whole = table.read_bytes()
        # A row is four words, of which the last two name the entry.
        rows = [whole[start : start + 32] for start in range(0, len(whole), 32)]
        key = next(row[16:] for row in rows if any(row))
        for damaged in (b"".join(row[:16] + key for row in rows), whole[:-5], b"\xff" * len(whole), b""):
            table.write_bytes(damaged)
            self.expect([1, 2], 0, "one.php", "two.php")

    def test_an_edit_during_a_run(self):
        self.write("edit.php", "<?php return file_put_contents('one.php', '<?php return 8;');")
        self.assertEqual(self.load("one.php", "edit.php", "one.php")["values"], [1, 15, 8])

    def test_an_edit_inside_an_archive(self):
        for value in (1, 2):
            for name, finish in (("app.phar", ""), ("packed.phar", "$phar = $phar->convertToExecutable(Phar::TAR);")):
                for old in self.folder.glob(f"{name}*"):
                    old.unlink()
                stub = "<?php echo require \\'phar://\\' . __FILE__ . \\'/value.php\\'; __HALT_COMPILER();"
                build = f"$phar = new Phar('{name}'); $phar['value.php'] = '<?php return {value};'; {finish}"
                self.php(*PHP.flags({"phar.readonly": "0"}), "-r", f"{build} $phar->setStub('{stub}');")
            self.assertEqual(
                [self.expect_as_without(name) for name in ("app.phar", "packed.phar.tar")], [str(value)] * 2
            )
        self.assertEqual(len(self.entries()), 4)

    def test_damaged_and_foreign_entries_are_replaced(self):
        self.expect([1, 2], 4, "one.php", "two.php")
        whole = [entry.read_bytes() for entry in self.entries()]
        damages = [
            [b"" for _ in whole],
            [entry[: len(entry) // 2] for entry in whole],
            [entry[:-1] for entry in whole],
            [entry + b"more" for entry in whole],
            [entry[:44] + b"\xff" + entry[45:] for entry in whole],
            [entry[:300] + bytes(len(entry) - 300) for entry in whole],
            whole[1:] + whole[:1],
        ]
        for contents in damages:
            for entry, content in zip(self.entries(), contents, strict=True):
                entry.write_bytes(content)
            self.expect([1, 2], 4, "one.php", "two.php")
            self.expect([1, 2], 0, "one.php", "two.php")

    def test_entries_of_another_build_are_not_loaded(self):
        self.expect([1], 3, "one.php")
        (own,) = {entry.parent for entry in self.entries()}
        self.expect([1], 3, "one.php", ini={"tusk.disable_passes": "sccp"})
        (other,) = {entry.parent for entry in self.entries()} - {own}
        shutil.rmtree(own)
        other.rename(own)
        self.expect([1], 3, "one.php")

    def test_settings_and_extensions_that_the_compiler_reads(self):
        self.write("short.php", "<?php ob_start(); ?><? echo 1 ?><?php return ob_get_clean();")
        self.write("asserts.php", "<?php $ran = 0; assert($ran = 1); return $ran;")
        self.write("third.php", "<?php return 1 / 3 . '';")
        self.write("builtin.php", "<?php try { return lcfirst('A'); } catch (Error) { return 0; }")
        self.write("ctype.php", "<?php try { return ctype_digit('1'); } catch (Error) { return 0; }")
        files = ["short.php", "asserts.php", "third.php", "builtin.php", "ctype.php"]
        usual = ["1", 1, "0.33333333333333", "a", True]
        changes = [
            {"short_open_tag": "0"},
            {"zend.assertions": "-1"},
            {"precision": "2"},
            {"disable_functions": "lcfirst"},
        ]
        self.assertEqual(self.load(*files)["values"], usual)
        for index, (ini, value) in enumerate(zip(changes, ["<? echo 1 ?>", 0, "0.33", 0], strict=True)):
            self.assertEqual(self.load(*files, ini=ini)["values"], [*usual[:index], value, *usual[index + 1 :]])
        bare = self.php(*PHP.flags({"tusk.cache": str(self.cache)}, bundled=False), "main.php", "ctype.php")
        self.assertEqual(json.loads(bare)["values"], [True if "ctype" in PHP.built_in else 0])

    def test_the_compilers_messages_come_in_every_run(self):
        self.write("old.php", "<?php function old($a = 1, $b) {} switch (1) { case 1: continue; } echo 'ran';")
        self.write("broken.php", "<?php return (;")
        includes = "include 'old.php'; include 'gone.php'; try { include 'broken.php'; } catch (ParseError $e) { echo $e->getMessage(); }"
        handler = "set_error_handler(function ($kind, $text) { require_once 'one.php'; echo \"handled $text\\n\"; });"
        self.write("handled.php", f"<?php {handler} {includes}")
        self.write("unhandled.php", f"<?php {includes} print_r(get_included_files()); require 'gone.php';")
        self.assertIn("handled ", self.expect_as_without("handled.php"))
        shutil.rmtree(self.cache)
        self.assertIn("Deprecated", self.expect_as_without("unhandled.php"))

    def test_including_without_end_stays_within_the_memory_limit(self):
        self.write("view.php", "<?php $n = 0;" + "$n++;" * 1000 + "return $n;")
        again = "for ($sum = $i = 0; $i < 600; $i++) { $sum += require 'view.php'; copy('view.php', \"v$i.php\"); $sum += require \"v$i.php\"; }"
        self.write("again.php", f"<?php {again} return $sum;")
        self.assertEqual(self.load("again.php", ini={"memory_limit": "8M"})["values"], [1_200_000])

    def test_it_keeps_to_its_size_and_deletes_only_its_own(self):
        self.write_many()
        self.cache.mkdir(parents=True, mode=0o700)
        (self.cache / "notes.bin").write_text("mine")
        for lose_ledger in (False, True):
            if lose_ledger:
                (self.cache / "tusk-ledger").unlink()
            self.assertEqual(self.load(*MANY, ini={"tusk.cache_size": "128K"})["values"], list(range(len(MANY))))
            self.assertIn(sum(entry.stat().st_size for entry in self.entries()), range(64 << 10, 128 << 10))
        self.assertEqual((self.cache / "notes.bin").read_text(), "mine")

    def test_parallel_runs_and_kills(self):
        self.write_many()
        for size in ("64K", "256M"):
            command = [PHP.binary, *self.flags({"tusk.cache_size": size}), "main.php", *MANY]
            runs = [subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE) for _ in range(12)]
            for run in runs[::2]:
                time.sleep(0.03)
                run.kill()
            outputs = [run.communicate()[0] for run in runs]
            self.assertEqual([json.loads(output)["values"] for output in outputs[1::2]], [list(range(len(MANY)))] * 6)
        self.expect(list(range(len(MANY))), 0, *MANY)

    def test_what_a_killed_run_left_is_cleared_away(self):
        self.write("die.php", "<?php exec('kill -9 ' . getmypid());")
        subprocess.run([PHP.binary, *self.flags(), "die.php"], cwd=self.folder)
        (left,) = self.cache.glob("tusk-workshops/*")
        os.utime(left, (0, 0))
        self.expect([1], 3, "one.php")
        self.assertFalse(left.exists())

    def test_a_limit_on_the_size_of_files(self):
        command = [PHP.binary, *self.flags(), "main.php", "one.php"]
        limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))  # noqa: E731
        self.assertEqual(json.loads(subprocess.check_output(command, cwd=self.folder, preexec_fn=limit))["values"], [1])

    @unittest.skipUnless(
        subprocess.run("unshare -m true", shell=True, capture_output=True).returncode == 0, "needs to mount"
    )
    def test_a_full_and_a_read_only_disk(self):
        self.write_many()
        self.cache.mkdir(parents=True)
        for options, notes in (("size=40k", 0), ("nr_inodes=4", 0), ("ro", 1)):
            script = f'mount -t tmpfs -o mode=700,{options} none "$0" && "$@" && echo && "$@"'
            command = ["unshare", "-m", "sh", "-c", script, self.cache, PHP.binary, *self.flags(), "main.php", *MANY]
            for answer in map(json.loads, subprocess.check_output(command, cwd=self.folder).splitlines()):
                self.assertEqual((answer["values"], len(answer["notes"])), (list(range(len(MANY))), notes))
                self.assertLess(answer["stored"], 12)
