"""The thread-safe PHP under test, which scripts/test-zts names, and Apache's event MPM around it."""

import os
from pathlib import Path

from harness.apache import Apache
from harness.php import OPCACHE, Php

LIBRARY = Path(os.environ["TUSK_LIBRARY"])
PHP = Php(os.environ["PHP"], LIBRARY)
MOD_PHP = Path(os.environ["TUSK_MOD_PHP"])
THREADS = 32
EARLY = {"tusk.jit_hot_func": "60", "tusk.jit_hot_loop": "60", "tusk.verify": "1"}

DIRECTIVES = """
StartServers {processes}
ServerLimit {slots}
ThreadsPerChild {threads}
ThreadLimit {threads}
MaxRequestWorkers {workers}
MinSpareThreads 1
MaxSpareThreads 1000
AsyncRequestWorkerFactor 100
"""


def apache(ini, files, processes=1, directives=""):
    settings = {"zend_extension": "opcache", "extension": str(LIBRARY)} | OPCACHE | {"opcache.enable_cli": "0"}
    settings |= {"html_errors": "0", "display_errors": "1", "log_errors": "0", "max_execution_time": "0"}
    sizes = DIRECTIVES.format(processes=processes, slots=2 * processes, threads=THREADS, workers=processes * THREADS)
    return Apache(Path("/"), MOD_PHP, "event", sizes + directives, settings | ini, files)


def private_kilobytes(process):
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("RssAnon"))
