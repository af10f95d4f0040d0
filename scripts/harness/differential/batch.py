"""Writes a batch of programs, and compares what PHP and tusk do with them."""

from __future__ import annotations

import shutil
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from ..php import Php
from .program import generate
from .runner import MODES, Mode, Outcome, Runner
from .tree import Node, render

BATCH = 25


@dataclass
class Failure:
    path: Path
    mode_name: str
    mode: Mode
    batch: list[Path]


@dataclass
class Result:
    programs: int
    # Those that PHP itself does not finish.
    invalid: int
    # Each failing program once, with the first mode that it fails in.
    failures: list[Failure]
    jit_totals: Counter[str]


@dataclass
class Campaign:
    """All that a worker process needs to know."""

    php: Php
    settings: dict[str, str]
    features: list[str]
    modes: list[str]
    rotates: bool
    passes: list[str] = field(default_factory=list)
    folder: Path = Path()

    def runner(self) -> Runner:
        return Runner(self.php, self.settings)

    def program(self, seed: int) -> Node:
        version = tuple(int(number) for number in self.php.version.split(".")[:2])
        can_signal = self.php.has("pcntl") and self.php.has("posix")
        return generate(seed, version, self.features, [] if can_signal else ["signals"])

    def check(self, seeds: list[int]) -> Result:
        number, runner = seeds[0] // BATCH, self.runner()
        folder = self.folder / str(number)
        folder.mkdir()
        paths = [folder / f"{seed}.php" for seed in seeds]
        for seed, path in zip(seeds, paths, strict=True):
            path.write_text(render(self.program(seed)))

        references: dict[int, dict[Path, Outcome]] = {}
        failures: list[Failure] = []
        for name in [self.modes[number % len(self.modes)]] if self.rotates else self.modes:
            mode = MODES[name].for_batch(number, self.passes)
            if mode.requests not in references:
                references[mode.requests] = runner.run(mode.reference(), paths)
            expected = references[mode.requests]
            batch = [path for path in paths if expected[path].finished]
            differing = [path for path, actual in runner.run(mode, batch).items() if actual != expected[path]]
            failures += [Failure(path, name, mode, batch) for path in differing]
            paths = [path for path in batch if path not in differing]
        if not failures:
            shutil.rmtree(folder)
        return Result(len(seeds), len(seeds) - len(paths) - len(failures), failures, runner.jit_totals)
