"""Reads the files in forms/, and chooses among a symbol's forms."""

from __future__ import annotations

import re
from bisect import bisect
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path
from random import Random

HOLE = re.compile(r"(<[$=@]?[a-z][a-z-]*(?::\d)?>|#[a-z_]+)")
CONTEXT_FEATURES = {"loop", "nested", "method", "routine", "generator", "php84", "php85"}
# How deep an expression must be allowed to grow before these holes of the generator's own are used.
NESTING_HOLES = {"<block>": 50, "<body>": 60, "<items>": 1, "<result>": 1}


@dataclass(frozen=True)
class Form:
    weight: int
    features: frozenset[str]
    pieces: tuple[str, ...]


@cache
def split(template: str) -> tuple[str, ...]:
    """Text at the even positions, holes at the odd ones."""
    return tuple(HOLE.split(template))


def read_forms() -> dict[str, list[Form]]:
    forms: dict[str, list[Form]] = {}
    text = "".join(path.read_text() for path in sorted(Path(__file__).with_name("forms").glob("*.txt")))
    for line in text.splitlines():
        if line.startswith("["):
            section = forms.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            weight, features, template = line.split(" ", 2)
            section.append(Form(int(weight), frozenset(features.split(",")) - {"-"}, split(template)))
    return forms


FORMS = read_forms()
RELEVANT_FEATURES = {symbol: {name for form in forms for name in form.features} for symbol, forms in FORMS.items()}
FEATURES = {name for names in RELEVANT_FEATURES.values() for name in names} - CONTEXT_FEATURES
EXPRESSIONS = {"int", "float", "str", "bool", "list", "map", "grid", "words", "bag", "obj", "pair", "fn", "mixed"}
EXPRESSIONS |= {"life", "box", "pile"}
# Every way in which the grammar recurses passes through one of these.
RECURSIVE = EXPRESSIONS | {"number", "scalar", "short", "handling"}


@cache
def depth_needed(pieces: tuple[str, ...]) -> int:
    holes = pieces[1::2]
    needs = [NESTING_HOLES.get(hole, int(hole.startswith(("<=", "<@")) or hole[1:-1] in RECURSIVE)) for hole in holes]
    return max(needs, default=0)


@lru_cache(maxsize=16384)
def candidates(symbol: str, features: frozenset[str], depth: int) -> tuple[list[Form], list[int]]:
    allowed = [form for form in FORMS[symbol] if form.features <= features]
    shallow = [form for form in allowed if depth_needed(form.pieces) <= depth] or allowed
    return shallow, list(accumulate(form.weight for form in shallow))


def choose(random: Random, symbol: str, features: frozenset[str], depth: int) -> Form:
    forms, weights = candidates(symbol, features & RELEVANT_FEATURES[symbol], depth)
    return forms[bisect(weights, random.random() * weights[-1])]
