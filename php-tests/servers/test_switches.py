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
                self.assertEqual((unoptimized["optimized"], unoptimized["level"]), (False, "0"))
                self.assert_native(work(server), True)
                self.assert_native(work(server, query="set=tusk.jit:on", pool="interpreted"), False)
