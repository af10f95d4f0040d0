"""Apache with mod_php, serving a temporary site on the loopback interface."""

from __future__ import annotations

import os
import shutil
import signal
import socket
import subprocess
import sysconfig
import tempfile
from http.client import HTTPConnection
from pathlib import Path

from .fastcgi import wait_until

CONFIGURATION = """
LoadModule mpm_{mpm}_module {modules}/mod_mpm_{mpm}.so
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
SetHandler application/x-httpd-php
{directives}
"""


class Apache:
    """`root` is where Apache's packages are installed or unpacked. `{site}` in a setting stands for the site's folder."""

    def __init__(
        self, root: Path, mod_php: Path, mpm: str, directives: str, ini: dict[str, str], files: dict[str, str]
    ) -> None:
        self.root, self.site = root, Path(tempfile.mkdtemp(prefix="tusk-apache-"))
        self.site.chmod(0o777)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        modules = root / "usr/lib/apache2/modules"
        configuration = CONFIGURATION.format(
            mpm=mpm, modules=modules, mod_php=mod_php, port=self.port, site=self.site, directives=directives
        )
        settings = "".join(f"{name}={value.format(site=self.site)}\n" for name, value in ini.items())
        for name, text in (files | {"php.ini": settings, "apache.conf": configuration}).items():
            (self.site / name).write_text(text)
        self.starts = 0

    def __enter__(self) -> Apache:
        libraries = self.root / "usr/lib" / sysconfig.get_config_var("MULTIARCH")
        self.master = subprocess.Popen(
            [self.root / "usr/sbin/apache2", "-d", self.site, "-f", "apache.conf", "-DFOREGROUND"],
            env=os.environ | {"LD_LIBRARY_PATH": str(libraries), "PHP_INI_SCAN_DIR": ""},
            start_new_session=True,
        )
        try:
            self._wait_for_start()
        except TimeoutError:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        shutil.rmtree(self.site)

    def kill(self) -> None:
        if self.master.poll() is None:
            os.killpg(self.master.pid, signal.SIGKILL)
            self.master.wait()

    def _wait_for_start(self) -> None:
        self.starts += 1
        wait_until(lambda: self.log().count("resuming normal") == self.starts, "Apache starts")

    def restart(self) -> None:
        """Gracefully, which starts PHP again in the same process."""
        self.master.send_signal(signal.SIGUSR1)
        self._wait_for_start()

    def stop(self) -> None:
        """Lets each worker shut PHP down."""
        self.master.send_signal(signal.SIGWINCH)
        self.master.wait(60)

    def log(self) -> str:
        path = self.site / "errors.log"
        return path.read_text(errors="replace") if path.exists() else ""

    def workers(self) -> list[int]:
        return [
            int(pid) for pid in Path(f"/proc/{self.master.pid}/task/{self.master.pid}/children").read_text().split()
        ]

    def get(self, target: str) -> str:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request("GET", f"/{target}")
            return connection.getresponse().read().decode("latin-1")
        finally:
            connection.close()
