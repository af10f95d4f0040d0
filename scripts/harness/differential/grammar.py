"""Reads grammar.txt and sandwiches.txt, and chooses among a symbol's forms."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path
from random import Random

HOLE = re.compile(r"(<[$=]?[a-z][a-z-]*(?::\d)?>|#[a-z_]+)")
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
    text = "".join(Path(__file__).with_name(name).read_text() for name in ("grammar.txt", "sandwiches.txt"))
    for line in text.splitlines():
        if line.startswith("["):
            section = forms.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            weight, features, template = line.split(" ", 2)
            section.append(Form(int(weight), frozenset(features.split(",")) - {"-"}, split(template)))
    return forms


FORMS = read_forms()
FEATURES = sorted({name for forms in FORMS.values() for form in forms for name in form.features} - CONTEXT_FEATURES)
EXPRESSIONS = {"int", "float", "str", "bool", "list", "map", "grid", "words", "bag", "obj", "pair", "fn", "mixed"}
# Every way in which the grammar recurses passes through one of these.
RECURSIVE = EXPRESSIONS | {"number", "scalar", "short"}


@cache
def depth_needed(pieces: tuple[str, ...]) -> int:
    holes = pieces[1::2]
    needs = [NESTING_HOLES.get(hole, int(hole.startswith("<=") or hole[1:-1] in RECURSIVE)) for hole in holes]
    return max(needs, default=0)


# Each program has features of its own, so older entries are of no more use.
@lru_cache(maxsize=4096)
def candidates(symbol: str, features: frozenset[str], depth: int) -> tuple[list[Form], list[int]]:
    allowed = [form for form in FORMS[symbol] if form.features <= features]
    shallow = [form for form in allowed if depth_needed(form.pieces) <= depth] or allowed
    return shallow, list(accumulate(form.weight for form in shallow))


def choose(random: Random, symbol: str, features: frozenset[str], depth: int) -> Form:
    forms, weights = candidates(symbol, features, depth)
    return random.choices(forms, cum_weights=weights)[0]
