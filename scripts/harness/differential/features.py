"""Chooses a program's features, which decide the forms that it may use."""

from __future__ import annotations

from random import Random

from . import grammar

# Most programs have one focus, whose statements outweigh the others: its weight, and the features that it needs.
FOCUSES: dict[str, tuple[int, set[str]]] = {
    "aliases": (8, set()),
    "lifetimes": (18, {"calls", "lives"}),
    "backtraces": (10, {"calls", "lives"}),
    "signals": (5, {"lives"}),
    "members": (8, set()),
    "internals": (7, {"objects"}),
    "protocols": (10, {"objects"}),
    "callables": (10, {"objects", "protocols"}),
    "autoload": (4, set()),
    "requests": (7, set()),
    "constants": (6, set()),
}
UNFOCUSED_WEIGHT = 27
# The share of programs with a feature. Those that hide other faults or keep code from being optimized are rare.
SHARES = {"calls": 0.8, "feeds": 0.6, "symbols": 0.05, "fibers": 0.08, "output": 0.25, "odd": 0.3, "limits": 0.3}
SHARES |= {"references": 0.25, "frames": 0.25, "generators": 0.2, "magic": 0.25, "exceptions": 0.3, "lives": 0.1}
# No form names these: every object logs its destructor, every object has a weak reference, and expressions span lines.
SHARES |= {"mortal": 0.2, "watched": 0.12, "lines": 0.4}
SHARES |= dict.fromkeys(FOCUSES, 0.015)
USUAL_SHARE = 0.45
FEATURES = sorted(grammar.FEATURES | SHARES.keys())


def choose_features(random: Random, wanted: list[str]) -> set[str]:
    weights = [weight for weight, _ in FOCUSES.values()]
    focus = {name for name in wanted if name in FOCUSES}
    focus = focus or set(random.choices([*FOCUSES, ""], [*weights, UNFOCUSED_WEIGHT])) - {""}
    dilution = 0.6 if focus else 1
    chosen = {name for name in FEATURES if random.random() < SHARES.get(name, USUAL_SHARE) * dilution}
    chosen |= focus | set(wanted)
    return chosen.union(*[needs for name, (_, needs) in FOCUSES.items() if name in chosen])
