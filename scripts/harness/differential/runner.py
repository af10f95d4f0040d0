"""Runs programs in each mode, many to a process."""

from __future__ import annotations

import json
import os
import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from ..php import NO_OPCACHE, OPCACHE, Php

RUNTIME = Path(__file__).with_name("runtime.php")
SECTION = re.compile(r"^#begin (.*)\n((?:.*\n?)*?)(^#end$|\Z)", re.MULTILINE)
COMMON = {"memory_limit": "64M", "zend.exception_ignore_args": "0", "display_errors": "1", "log_errors": "0"}


@dataclass(frozen=True)
class Mode:
    tusk: dict[str, str]
    cached: bool = False

    def settings(self) -> dict[str, str]:
        host = OPCACHE if self.cached else NO_OPCACHE
        if not self.tusk:
            return COMMON | host | {"opcache.optimization_level": "0"}
        return COMMON | host | {"tusk.verify": "1", "tusk.jit_exclude": RUNTIME.name} | self.tusk

    def reference(self) -> Mode:
        return Mode({}, self.cached)

    @property
    def requests(self) -> int:
        """A second request runs the code that the first one compiled, with empty run-time caches."""
        return 2 if self.cached else 1


def hot(mode: str, calls: int, exits: int) -> dict[str, str]:
    counts = {"tusk.jit_hot_func": calls, "tusk.jit_hot_loop": calls, "tusk.jit_hot_side_exit": exits}
    return {"tusk.jit": mode} | {name: str(count) for name, count in counts.items()}


# Whether code is compiled thoroughly from the start, or after a few rounds. Otherwise it stays in the quick tier.
THOROUGH, PROMOTED = {"tusk.jit_very_hot": "1"}, {"tusk.jit_very_hot": "2"}
MODES = {
    "optimizer": Mode({"tusk.jit": "off"}),
    "optimizer-cached": Mode({"tusk.jit": "off"}, cached=True),
    "function": Mode({"tusk.jit": "function", "tusk.jit_trigger": "load"}),
    "function-cached": Mode(hot("function", 3, 3) | THOROUGH, cached=True),
    "tracing-eager": Mode(hot("tracing", 1, 1)),
    "tracing": Mode(hot("tracing", 9, 4) | THOROUGH),
    "tracing-unoptimized": Mode(hot("tracing", 5, 1000) | {"tusk.optimizer": "0"}),
    "tracing-cached": Mode(hot("tracing", 4, 2) | PROMOTED, cached=True),
    "failing-guards": Mode(hot("tracing", 6, 1000) | THOROUGH | {"tusk.jit_fail_guards": "40"}),
    "failing-guards-function": Mode(hot("function", 2, 1000) | {"tusk.jit_fail_guards": "25"}),
}


@dataclass(frozen=True)
class Outcome:
    output: str
    finished: bool


@dataclass
class Runner:
    php: Php
    extra: dict[str, str]
    jit_totals: Counter[str] = field(default_factory=Counter)

    def command(self, mode: Mode, programs: list[Path]) -> list[str]:
        flags = self.php.flags(mode.settings() | (self.extra if mode.tusk else {}), bundled=False)
        repeat = ["--repeat", str(mode.requests)] if mode.requests > 1 else []
        return [self.php.binary, *repeat, *flags, str(RUNTIME), *map(str, programs)]

    def run(self, mode: Mode, programs: list[Path]) -> dict[Path, Outcome]:
        """A program that ends its process is blamed, and the others are run again without it."""
        outcomes: dict[Path, Outcome] = {}
        while pending := [program for program in programs if program not in outcomes]:
            outcomes |= self._run_once(mode, pending)
        return outcomes

    def _run_once(self, mode: Mode, programs: list[Path]) -> dict[Path, Outcome]:
        # PHP's own limit, in CPU seconds, drops endless programs; the outer one catches code that never polls.
        limit = 10 if mode.tusk else 1
        command = ["timeout", "--signal=KILL", str(30 + 2 * len(programs)), *self.command(mode, programs)]
        environment = os.environ | {"TIME_LIMIT": str(limit)}
        process = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment)
        text = process.stdout.decode("latin-1")

        outputs: dict[Path, list[str]] = {program: [] for program in programs}
        last, tail = programs[0], text
        for section in SECTION.finditer(text):
            last, tail = Path(section[1]), text[section.start(2) :]
            if not section[3] or "\n#begin " in section[2]:
                break
            outputs[last].append(section[2])
        else:
            # A debug build of PHP reports leaks as the process ends, which does not tell whose they are.
            if "memory leaks detected" in text and len(programs) > 1:
                return {program: self._run_once(mode, [program])[program] for program in programs}
            if "memory leaks detected" in text:
                return {last: Outcome(text, False)}
            if process.returncode == 0 and (statuses := re.findall(r"^#status (.*)", text, re.MULTILINE)):
                status = json.loads(statuses[-1]) or {}
                self.jit_totals.update({key: status.get(key, 0) for key in ("compiled", "failed", "side_exits")})
                return {program: Outcome("".join(parts), True) for program, parts in outputs.items()}
        done = {program: parts for program, parts in outputs.items() if len(parts) == mode.requests}
        outcomes = {program: Outcome("".join(parts), True) for program, parts in done.items()}
        return outcomes | {last: Outcome(f"{tail}\nexit status {process.returncode}\n", False)}
