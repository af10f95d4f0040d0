"""Workers that share one opcache, serving a temporary site on private unix sockets."""

from __future__ import annotations

import os
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from .php import Php

BEGIN, END, PARAMS, STDIN, STDOUT = 1, 3, 4, 5, 6


def record(kind: int, body: bytes = b"") -> bytes:
    return struct.pack(">BBHHBx", 1, kind, 1, len(body), 0) + body


def request(address: Path, variables: dict[str, str]) -> str:
    """The body of the response from that unix socket. No name or value is longer than 127 bytes."""
    params = b"".join(bytes([len(name), len(value)]) + (name + value).encode() for name, value in variables.items())
    message = record(BEGIN, struct.pack(">HB5x", 1, 0)) + record(PARAMS, params) + record(PARAMS) + record(STDIN)
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as stream:
        connection.settimeout(20)
        connection.connect(str(address))
        connection.sendall(message)
        output = b""
        while len(header := stream.read(8)) == 8:
            _, kind, _, length, padding = struct.unpack(">BBHHBx", header)
            body = stream.read(length + padding)[:length]
            if kind == END:
                return output.partition(b"\r\n\r\n")[2].decode()
            if kind == STDOUT:
                output += body
    raise ConnectionResetError


def wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + 20
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(0.02)


class Server:
    """PHP-FPM where this PHP has it, and php-cgi otherwise. `pools` holds FPM's further lines for each pool."""

    def __init__(
        self,
        php: Php,
        ini: dict[str, str],
        files: dict[str, str],
        workers: int = 1,
        requests_per_worker: int = 100_000,
        pools: dict[str, str] | None = None,
    ) -> None:
        self.site = Path(tempfile.mkdtemp(prefix="tusk-site-"))
        self._deploys = 0
        for name, source in files.items():
            self.deploy(name, source)
        pools = {"www": ""} | (pools or {})
        flags = php.flags({name: value.format(site=self.site) for name, value in ini.items()}, bundled=False)
        if php.fpm.exists():
            configuration = "[global]\nerror_log = server.log\n"
            for name, lines in pools.items():
                configuration += f"[{name}]\nlisten = {self.site}/{name}.socket\npm = static\n{lines}\n"
                configuration += f"pm.max_children = {workers}\npm.max_requests = {requests_per_worker}\n"
            (self.site / "fpm.conf").write_text(configuration)
            command = [str(php.fpm), *flags, "-F", "-R", "-p", str(self.site), "-y", str(self.site / "fpm.conf")]
        else:
            command = [str(php.cgi), *flags, "-b", str(self.site / "www.socket")]
        limits = {"PHP_FCGI_CHILDREN": str(workers), "PHP_FCGI_MAX_REQUESTS": str(requests_per_worker)}
        with (self.site / "server.log").open("a") as log:
            self.master = subprocess.Popen(command, env=os.environ | limits, stderr=log, start_new_session=True)
        try:
            # Before it listens, the master may have a child that preloads.
            wait_until((self.site / "www.socket").exists, "the server listens")
            wait_until(lambda: len(self.workers()) >= workers * len(pools), "the workers start")
        except BaseException:
            self.stop()
            raise

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        os.killpg(self.master.pid, signal.SIGKILL)
        self.master.wait()
        shutil.rmtree(self.site, ignore_errors=True)

    def workers(self) -> list[int]:
        pid = self.master.pid
        return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]

    def deploy(self, name: str, source: str) -> None:
        """Replaces a file in one step, with a time stamp that differs from every earlier one."""
        self._deploys += 1
        staged, target = self.site / "staged", self.site / name
        target.parent.mkdir(exist_ok=True)
        staged.write_text(source)
        os.utime(staged, (1e9 + self._deploys, 1e9 + self._deploys))
        staged.replace(target)

    def get(self, script: str, query: str = "", pool: str = "www") -> str:
        """The response's body. Raises ConnectionError where the worker died, TimeoutError where it hangs."""
        variables = {
            "DOCUMENT_ROOT": str(self.site),
            "SCRIPT_FILENAME": str(self.site / script),
            "REQUEST_METHOD": "GET",
            "QUERY_STRING": query,
        }
        return request(self.site / f"{pool}.socket", variables)
