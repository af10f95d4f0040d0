"""Runs programs in each mode, many to a process."""

from __future__ import annotations

import json
import os
import re
import resource
import subprocess
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

from ..php import NO_OPCACHE, OPCACHE, Php

RUNTIME = Path(__file__).with_name("runtime.php")
COMMON = {"zend.exception_ignore_args": "0", "display_errors": "1", "log_errors": "0"}


@dataclass(frozen=True)
class Mode:
    tusk: dict[str, str]
    # More than one needs opcache. Later requests run what the first compiled, with empty run-time caches.
    requests: int = 1
    disables_passes: bool = False

    def settings(self) -> dict[str, str]:
        host = OPCACHE if self.requests > 1 else NO_OPCACHE
        if not self.tusk:
            return COMMON | host | {"memory_limit": "64M", "opcache.optimization_level": "0"}
        # Memory figures may differ, so a program that just fits PHP's limit must not meet tusk's.
        usual = {"memory_limit": "256M", "tusk.verify": "1", "tusk.jit_exclude": RUNTIME.name}
        return COMMON | host | usual | {"tusk.optimizer_trigger": "load"} | self.tusk

    def reference(self) -> Mode:
        return Mode({}, self.requests)

    def for_batch(self, number: int, passes: list[str]) -> Mode:
        if not self.disables_passes:
            return self
        random = Random(number)
        share = random.choice([0.1, 0.3, 0.6])
        disabled = [name for name in passes if random.random() < share] or [random.choice(passes)]
        return replace(self, tusk=self.tusk | {"tusk.disable_passes": ",".join(disabled)})


def hot(mode: str, calls: int, exits: int) -> dict[str, str]:
    counts = {"tusk.jit_hot_func": calls, "tusk.jit_hot_loop": calls, "tusk.jit_hot_side_exit": exits}
    return {"tusk.jit": mode} | {name: str(count) for name, count in counts.items()}


# Whether code is compiled thoroughly from the start, or after a few rounds. Otherwise it stays in the quick tier.
THOROUGH, PROMOTED = {"tusk.jit_very_hot": "1"}, {"tusk.jit_very_hot": "2"}
MODES = {
    "optimizer": Mode({"tusk.jit": "off"}),
    "optimizer-cached": Mode({"tusk.jit": "off"}, requests=2),
    "function": Mode({"tusk.jit": "function", "tusk.jit_trigger": "load"}),
    "function-cached": Mode(hot("function", 3, 3) | THOROUGH, requests=2),
    "tracing-eager": Mode(hot("tracing", 1, 1)),
    "tracing": Mode(hot("tracing", 9, 4) | THOROUGH),
    "tracing-unoptimized": Mode(hot("tracing", 5, 1000) | {"tusk.optimizer_trigger": "auto"}),
    "tracing-cached": Mode(hot("tracing", 4, 2) | PROMOTED, requests=3),
    "failing-guards": Mode(hot("tracing", 6, 1000) | THOROUGH | {"tusk.jit_fail_guards": "40"}),
    "failing-guards-function": Mode(hot("function", 2, 1000) | {"tusk.jit_fail_guards": "25"}),
    "some-passes": Mode({"tusk.jit": "off"}, disables_passes=True),
    "some-passes-tracing": Mode(hot("tracing", 7, 3), disables_passes=True),
    "unverified": Mode(hot("tracing", 8, 3) | PROMOTED | {"tusk.verify": "0"}, requests=3),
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
        if "posix" not in self.php.built_in and self.php.has("posix"):
            flags += ["-d", "extension=posix"]
        repeat = ["--repeat", str(mode.requests)] if mode.requests > 1 else []
        return [self.php.binary, *repeat, *flags, str(RUNTIME), *map(str, programs)]

    def run(self, mode: Mode, programs: list[Path]) -> dict[Path, Outcome]:
        """A program that ends its process is blamed, and the others are run again without it."""
        outcomes: dict[Path, Outcome] = {}
        while pending := [program for program in programs if program not in outcomes]:
            outcomes |= self._run_once(mode, pending)
        return outcomes

    def _run_once(self, mode: Mode, programs: list[Path]) -> dict[Path, Outcome]:
        # PHP's own limit drops endless programs; the outer one catches code that never polls. Both count CPU time,
        # so that a busy machine fails nothing.
        environment = os.environ | {"TIME_LIMIT": "10" if mode.tusk else "1", "RUST_BACKTRACE": "0"}
        seconds = 30 + 2 * len(programs)
        process = subprocess.run(
            self.command(mode, programs),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds)),
        )
        text = process.stdout.decode("latin-1")

        outputs: dict[Path, list[str]] = {program: [] for program in programs}
        last, tail = programs[0], text
        for section in text.split("\n#begin ")[1:]:
            name, _, tail = section.partition("\n")
            last = Path(name)
            output, ended, _ = tail.partition("\n#end\n")
            if not ended:
                break
            outputs[last].append(f"{output}\n")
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
