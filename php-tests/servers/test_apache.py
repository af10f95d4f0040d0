"""Apache's mod_php, which starts PHP twice and starts it again at every graceful restart."""

import json
import unittest

from harness.apache import Apache
from support import FILES, LIBRARY, NEIGHBOURS_ROOT, PHP, TOTAL, TUSK

MOD_PHP = NEIGHBOURS_ROOT / f"usr/lib/apache2/modules/libphp{PHP.version.rpartition('.')[0]}.so"

DIRECTIVES = """
StartServers 1
MinSpareServers 1
MaxRequestWorkers 1
MaxConnectionsPerChild 2
<Files off.php>
    php_flag tusk.jit off
</Files>
"""


@unittest.skipUnless((NEIGHBOURS_ROOT / "usr/sbin/apache2").exists() and MOD_PHP.exists(), "needs Apache and mod_php")
class Prefork(unittest.TestCase):
    def work(self, server, script):
        answer = json.loads(server.get(script))
        self.assertEqual((answer["total"], answer["level"]), (TOTAL, 0))
        return answer

    def test_native_code_before_and_after_a_graceful_restart(self):
        ini = {"zend_extension": "opcache", "extension": str(LIBRARY)} | TUSK
        files = FILES | {"off.php": "<?php require 'work.php';"}
        with Apache(NEIGHBOURS_ROOT, MOD_PHP, "prefork", DIRECTIVES, ini, files) as server:
            for _ in range(2):
                self.assertTrue(self.work(server, "work.php")["optimized"])
                self.assertFalse(self.work(server, "off.php")["native"])
                self.assertTrue(self.work(server, "work.php")["native"])
                server.restart()
