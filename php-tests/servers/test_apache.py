"""Apache's mod_php, which starts PHP twice and starts it again at every graceful restart."""

import json
import os
import signal
import socket
import subprocess
import sysconfig
import tempfile
import unittest
from http.client import HTTPConnection
from pathlib import Path

from harness.fastcgi import wait_until
from support import FILES, LIBRARY, NEIGHBOURS_ROOT, PHP, TOTAL, TUSK

APACHE = NEIGHBOURS_ROOT / "usr/sbin/apache2"
MODULES = NEIGHBOURS_ROOT / "usr/lib/apache2/modules"
MOD_PHP = MODULES / f"libphp{PHP.version.rpartition('.')[0]}.so"

CONFIGURATION = """
LoadModule mpm_prefork_module {modules}/mod_mpm_prefork.so
LoadModule authz_core_module {modules}/mod_authz_core.so
LoadModule php_module {mod_php}
ServerName localhost
Listen 127.0.0.1:{port}
User #65534
Group #65534
PidFile apache.pid
ErrorLog errors.log
DocumentRoot {site}
PHPIniDir {site}
StartServers 1
MinSpareServers 1
MaxRequestWorkers 1
MaxConnectionsPerChild 2
SetHandler application/x-httpd-php
<Files off.php>
    php_flag tusk.jit off
</Files>
"""


@unittest.skipUnless(APACHE.exists() and MOD_PHP.exists(), "needs Apache and mod_php")
class Apache(unittest.TestCase):
    def setUp(self):
        self.site = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="tusk-apache-")))
        self.site.chmod(0o755)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        ini = {"zend_extension": "opcache", "extension": LIBRARY} | TUSK
        files = FILES | {
            "off.php": "<?php require 'work.php';",
            "php.ini": "".join(f"{name}={value}\n" for name, value in ini.items()),
            "apache.conf": CONFIGURATION.format(modules=MODULES, mod_php=MOD_PHP, port=self.port, site=self.site),
        }
        for name, text in files.items():
            (self.site / name).write_text(text)
        libraries = NEIGHBOURS_ROOT / "usr/lib" / sysconfig.get_config_var("MULTIARCH")
        self.master = subprocess.Popen(
            [APACHE, "-d", self.site, "-f", "apache.conf", "-DFOREGROUND"],
            env=os.environ | {"LD_LIBRARY_PATH": str(libraries), "PHP_INI_SCAN_DIR": ""},
            start_new_session=True,
        )
        self.addCleanup(self.master.wait)
        self.addCleanup(os.killpg, self.master.pid, signal.SIGKILL)

    def wait_for_start(self, number):
        log = self.site / "errors.log"
        wait_until(lambda: log.exists() and log.read_text().count("resuming normal") == number, "Apache starts")

    def work(self, script):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=20)
        self.addCleanup(connection.close)
        connection.request("GET", f"/{script}")
        answer = json.load(connection.getresponse())
        self.assertEqual((answer["total"], answer["level"]), (TOTAL, 0))
        return answer

    def test_native_code_before_and_after_a_graceful_restart(self):
        for start in (1, 2):
            self.wait_for_start(start)
            self.assertTrue(self.work("work.php")["optimized"])
            self.assertFalse(self.work("off.php")["native"])
            self.assertTrue(self.work("work.php")["native"])
            self.master.send_signal(signal.SIGUSR1)
