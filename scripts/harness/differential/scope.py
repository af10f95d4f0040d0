"""Fills the grammar's holes inside one routine, or in top-level code."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from random import Random

from . import grammar
from .tree import Block, Node, Part

TRIPS = 7
# About how many statements one call of a routine may execute.
BUDGET = 700
# A hole that follows one of these may begin a new line.
BREAKS = (", ", "(", " = ", " ? ", " : ", " + ", "; ", "} ")
MOST_NESTED_FUNCTIONS = 2


@dataclass
class Routine:
    name: str
    kind: str  # function, static, method or generator
    returns: str
    parameters: list[str]  # their types; each routine takes the round before them
    by_reference: list[bool]
    recursive: bool
    cost: int = 0


def variable_names(types: list[str]) -> list[str]:
    return [f"${type}{types[:position].count(type)}" for position, type in enumerate(types)]


@dataclass
class Unit:
    """What all the scopes of a program share."""

    namespace: str
    functions: list[Node] = field(default_factory=list)
    serials: Iterator[int] = field(default_factory=lambda: count(1))


@dataclass
class Scope:
    random: Random
    unit: Unit
    features: frozenset[str]
    callees: list[Routine]
    returns: str = "int"
    variables: dict[str, str] = field(default_factory=dict)  # those used so far, with their types
    counters: list[str] = field(default_factory=list)
    repeats: int = 1
    nesting: int = 0
    cost: int = 0
    subject: tuple[str, Part] = ("int", "$k")  # the type and the place that sandwiches.txt calls <it>
    locals: Block = field(default_factory=lambda: Block([], braces=False))
    enclosing_functions: int = 0

    def fill(self, template: str, symbol: str = "statement", depth: int = 2) -> Node:
        return self._fill(symbol, grammar.split(template), depth)

    def expand(self, symbol: str, depth: int) -> Node:
        form = grammar.choose(self.random, symbol, self.features, 1 if depth > 0 else 0)
        if len(form.pieces) == 1:
            return Node(symbol, [form.pieces[0]])
        return self._fill(symbol, form.pieces, depth - (symbol in grammar.EXPRESSIONS))

    def every_form(self, role: str) -> list[Node]:
        """Of each section that is named for a feature and `role`."""
        forms = [form for name in sorted(self.features) for form in grammar.FORMS.get(f"{name}-{role}", [])]
        return [self._fill("statement", form.pieces, 2) for form in forms if form.features <= self.features]

    def statements(self, count: int) -> list[Node]:
        return [self._statement() for _ in range(count)]

    def variable(self, type: str) -> str:
        name = f"${type}{self.random.randrange(3 if type in ('int', 'life') else 2)}"
        self.variables[name] = type
        return name

    def call(self, routine: Routine, depth: int, levels: str = "2") -> Node:
        self.cost += self.repeats * routine.cost
        if routine.kind == "method":
            callee: list[Part] = [self.expand("obj", depth - 1), f"->{routine.name}"]
        elif routine.kind == "static":
            callee = [f"{self.random.choice(['Base', 'Child'])}::{routine.name}"]
        else:
            callee = [self.random.choice(["", "namespace\\"]) + routine.name]
        parts = [*callee, f"($k, {levels}" if routine.recursive else "($k"]
        names = variable_names(routine.parameters)
        named = "frames" in self.features and self.random.random() < 0.1
        for name, type, by_reference in zip(names, routine.parameters, routine.by_reference, strict=True):
            parts += [f", {name[1:]}: " if named else ", "]
            parts += [self.variable(type) if by_reference else self.expand(type, depth - 1)]
        if not named and self.random.random() < 0.05:
            parts += [", ", self.expand("mixed", 0)]
        return Node(routine.returns, [*parts, ")"])

    def _statement(self) -> Node:
        self.cost += self.repeats
        if self.nesting >= 3:
            room = 1
        elif self.repeats * TRIPS * 4 + self.cost > BUDGET or len(self.counters) >= 2:
            room = grammar.NESTING_HOLES["<block>"]
        else:
            room = grammar.NESTING_HOLES["<body>"]
        form = grammar.choose(self.random, "statement", self.features, room)
        return self._fill("statement", form.pieces, self.random.choice([1, 1, 2, 2, 3]))

    def _fill(self, symbol: str, pieces: tuple[str, ...], depth: int) -> Node:
        parts: list[Part] = list(pieces)
        tagged: dict[str, Part] = {}
        for position in range(1, len(pieces), 2):
            hole = pieces[position]
            if "lines" in self.features and pieces[position - 1].endswith(BREAKS) and self.random.random() < 0.4:
                parts[position - 1] = f"{pieces[position - 1]}\n"
            if ":" in hole:
                parts[position] = tagged.setdefault(hole, self.variable(hole[2:-3]))
            elif hole == "<block>":
                # Neither break nor continue may leave a finally block, and in a switch they mean the switch.
                parts[position] = self._block(
                    self.features - {"loop", "nested"} if leaves_no_loop(pieces) else self.features
                )
            else:
                parts[position] = self._hole(hole, depth)
        return Node(symbol, [part for part in parts if part != ""])

    def _hole(self, hole: str, depth: int) -> Part:
        name = hole[1:-1]
        if hole[0] == "#":
            return self.random.choice(["", "\\"]) + hole[1:]
        if name[0] == "$":
            return self.variable(name[1:])
        if name[0] == "=":
            return self._call_returning(name[1:], depth) or self.expand(name[1:], 0)
        if name[0] == "@":
            return self._function(name[1:])
        if name in grammar.FORMS:
            return self.expand(name, depth)
        if name.startswith("file-"):
            code = self.expand(name.removeprefix("file-"), depth)
            return Node("file", [f"source(<<<'PHP'\n<?php namespace {self.unit.namespace};\n", code, "\nPHP)"])
        if name.startswith("on-"):
            return self._about(name.removeprefix("on-"), "sandwich")
        if name.startswith("other-"):
            return self._about(self.subject[0], name.removeprefix("other-"))
        if name.startswith("its-"):
            return self.expand(name.replace("its", self.subject[0], 1), depth)
        match name:
            case "it":
                return self.subject[1]
            case "items":
                return self._call_returning("items", depth) or "(function () { yield 1; yield 2; })()"
            case "result":
                return self.expand(self.returns, depth)
            case "counter":
                return f"$k{len(self.counters) + 1}"
            case "k":
                return self.random.choice(self.counters or ["$k"])
            case "body":
                return self.loop_body()
            case "serial":
                return str(next(self.unit.serials))
            case "locals":
                return self.locals
        raise KeyError(f"the grammar has no {hole}")

    def _function(self, symbol: str) -> str:
        """Declares a function at the top level, and returns its name."""
        features = self.features - {"loop", "nested", "method", "generator", "routine", "fibers"}
        inner = Scope(self.random, self.unit, features, [], repeats=self.repeats, cost=self.cost)
        inner.enclosing_functions = self.enclosing_functions + 1
        if inner.enclosing_functions >= MOST_NESTED_FUNCTIONS:
            inner.features = features & {"lines", "php84", "php85"}
        inner.nesting = 2
        definition = inner.expand(symbol, 2 if self.enclosing_functions == 0 else 0)
        parameters = str(definition.parts[0]).partition(")")[0]
        inner.locals.items = inner.initialisations([name for name in inner.variables if name in parameters])
        self.cost = inner.cost + 3 * self.repeats
        name = f"{symbol.replace('-', '_')}{next(self.unit.serials)}"
        self.unit.functions.append(Node("routine", [f"function {name}", definition]))
        return name

    def _about(self, type: str, symbol: str) -> Node:
        outer, self.subject = self.subject, (type, self.expand(f"{type}-subject", 1))
        node = self.expand(symbol, 1)
        self.subject = outer
        return node

    def _call_returning(self, type: str, depth: int) -> Node | None:
        affordable = [
            routine
            for routine in self.callees
            if (routine.returns == type or type == "mixed" and routine.returns != "items")
            and self.cost + self.repeats * routine.cost < BUDGET
        ]
        return self.call(self.random.choice(affordable), depth + 1) if affordable else None

    def _block(self, features: frozenset[str], most: int = 2) -> Block:
        outer, self.features = self.features, features
        self.nesting += 1
        block = Block(self.statements(self.random.randint(1, most)))
        self.nesting -= 1
        self.features = outer
        return block

    def loop_body(self, most: int = 4) -> Block:
        self.counters.append(f"$k{len(self.counters) + 1}")
        self.repeats *= TRIPS
        block = self._block(self.features | {"nested" if "loop" in self.features else "loop"}, most)
        self.repeats //= TRIPS
        self.counters.pop()
        return block

    def initialisations(self, given: list[str]) -> list[Node]:
        """Call last: a statement for each variable that was used and is not among `given`."""
        unset = {name: type for name, type in self.variables.items() if name not in given}
        return [self.fill(f"{name} = <new-{type}>;") for name, type in unset.items()]


def leaves_no_loop(pieces: tuple[str, ...]) -> bool:
    return any("finally" in text or "switch" in text for text in pieces[::2])
