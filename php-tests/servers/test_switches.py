"""A request's settings hold for that request, and reach neither the next one nor the shared cache."""

import unittest

from harness.fastcgi import Server
from support import FILES, PHP, TOTAL, TUSK, needs_fpm, needs_server, work


def site_with_user_ini(setting):
    return FILES | {"own/.user.ini": setting, "own/work.php": "<?php require __DIR__ . '/../work.php';"}


@needs_server
class Switches(unittest.TestCase):
    def assert_native(self, answer, expected):
        self.assertEqual((answer["total"], answer["native"]), (TOTAL, expected))

    def test_user_ini_turns_native_code_off(self):
        for setting in ("tusk.jit=Off", "tusk.enable=0"):
            with self.subTest(setting), Server(PHP, TUSK, site_with_user_ini(setting)) as server:
                self.assert_native(work(server, "own/work.php"), False)
                self.assert_native(work(server), True)
                self.assert_native(work(server, "own/work.php"), False)
                self.assertFalse(work(server, "own/work.php")["optimized"], "the cache is still used")
                self.assert_native(work(server), True)

    def test_user_ini_and_ini_set_turn_native_code_on(self):
        with Server(PHP, TUSK | {"tusk.jit": "off"}, site_with_user_ini("tusk.jit=on")) as server:
            self.assert_native(work(server), False)
            self.assert_native(work(server, "own/work.php"), True)
            self.assert_native(work(server), False)
            self.assert_native(work(server, query="set=tusk.jit:function"), True)
            self.assert_native(work(server), False)

    def test_unoptimized_request_neither_fills_nor_reads_the_cache(self):
        with Server(PHP, TUSK, site_with_user_ini("tusk.optimizer=0")) as server:
            self.assertFalse(work(server, "own/work.php")["optimized"])
            first = work(server)
            self.assertTrue(first["optimized"])
            own = work(server, "own/work.php")
            self.assert_native(own, True)
            self.assertEqual(own["opcache"]["hits"], first["opcache"]["hits"])
            self.assertFalse(work(server)["optimized"])

    def test_optimized_request_does_not_fill_an_unoptimized_cache(self):
        with Server(PHP, TUSK | {"tusk.optimizer": "0"}, FILES) as server:
            for _ in range(2):
                self.assertTrue(work(server, query="set=tusk.optimizer:1")["optimized"])
                self.assertFalse(work(server)["optimized"])

    @needs_fpm
    def test_pools_have_their_own_values(self):
        pools = {
            "interpreted": "php_admin_value[tusk.jit] = off",
            "unoptimized": "php_admin_flag[tusk.optimizer] = off\nphp_admin_value[opcache.optimization_level] = -1",
        }
        with Server(PHP, TUSK, FILES, pools=pools) as server:
            for _ in range(2):
                unoptimized = work(server, pool="unoptimized")
                self.assertEqual((unoptimized["optimized"], unoptimized["level"]), (False, 0))
                self.assert_native(work(server), True)
                self.assert_native(work(server, query="set=tusk.jit:on", pool="interpreted"), False)

    @needs_fpm
    def test_a_pools_own_exclusions_stop_its_native_code(self):
        pools = {
            "own": "php_admin_value[tusk.jit_exclude] = total",
            "same": "php_admin_value[tusk.jit_exclude] = other",
        }
        with Server(PHP, TUSK | {"tusk.jit_exclude": "other"}, FILES, requests_per_worker=2, pools=pools) as server:
            for _ in range(3):
                for pool in ("www", "same"):
                    answer = work(server, pool=pool)
                    self.assertEqual((answer["native"], answer["notes"]), (True, []))
                own = work(server, pool="own")
                self.assert_native(own, False)
                self.assertIn("the JIT is off: this pool has its own tusk.jit_exclude", own["notes"][0])

    @needs_fpm
    def test_what_a_pool_sets_in_vain_is_noted(self):
        cases = {
            "php_admin_value[tusk.jit_buffer_size] = 1M": "tusk.jit_buffer_size holds for the whole server",
            "php_value[tusk.control_share] = 0.1": "tusk.control_share holds for the whole server",
            "php_admin_value[tusk.jit] = fast": 'tusk.jit cannot be "fast"',
            "php_admin_flag[tusk.enable] = off": "opcache's own optimizer and JIT stay off",
        }
        pools = {f"pool{number}": line for number, line in enumerate(cases)}
        pools["same"] = "php_admin_value[tusk.jit_buffer_size] = 128M"
        with Server(PHP, TUSK, FILES, requests_per_worker=2, pools=pools) as server:
            for _ in range(3):
                for number, note in enumerate(cases.values()):
                    self.assertIn(note, work(server, query="set=tusk.jit:on", pool=f"pool{number}")["notes"][-1])
                self.assertEqual(work(server)["notes"] + work(server, pool="same")["notes"], [])

    def test_a_bad_value_in_user_ini_is_noted_in_its_own_requests(self):
        with Server(PHP, TUSK | {"display_errors": "0"}, site_with_user_ini("tusk.jit=fast")) as server:
            self.assertIn('a setting is ignored: tusk.jit cannot be "fast"', work(server, "own/work.php")["notes"][0])
            self.assertEqual(work(server)["notes"], [])
