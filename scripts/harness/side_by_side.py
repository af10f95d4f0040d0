"""Runs commands at the same time on one core. They meet the same noise, so the ratio of their CPU times holds still."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack

ON_ONE_CORE = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))]


def race(commands: dict[str, list[str]], volatile: str = "^$") -> dict[str, float]:
    """Seconds of CPU time. All must succeed and print the same, but for what `volatile` matches."""
    costs, outputs = {}, set()
    with ExitStack() as stack:
        started = []
        for name, command in commands.items():
            out, err = (stack.enter_context(tempfile.TemporaryFile("w+", errors="replace")) for _ in range(2))
            process = subprocess.Popen(ON_ONE_CORE + command, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
            started.append((name, stack.enter_context(process), out, err))
        for name, process, out, err in started:
            _, ending, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(ending)
            out.seek(0)
            err.seek(0)
            output, errors = out.read(), err.read()
            if process.returncode:
                sys.exit(f"exit status {process.returncode}: {' '.join(commands[name])}\n{(output + errors)[-300:]!r}")
            outputs.add(re.sub(volatile, "", output))
            costs[name] = usage.ru_utime + usage.ru_stime
    if len(outputs) != 1:
        sys.exit(f"the configurations disagree on {commands[name][-3:]}: {[output[-200:] for output in outputs]}")
    return costs
