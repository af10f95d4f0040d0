"""Prunes a failing program for as long as it keeps failing."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator

from .tree import Block, Node, Part, render, walk

SIMPLEST = {"int": "1", "float": "0.5", "str": "'a'", "bool": "true", "mixed": "null", "list": "[1, 2, 3, 4]"}
SIMPLEST |= {"index": "0", "key": "'a'", "any-key": "'a'", "short": "'a'", "divisor": "3", "tame": "1"}
SIMPLEST |= {"life": "null", "new-life": "null", "sometimes": "1"}


def shrink(program: Node, still_fails: Callable[[], bool], seconds: float) -> None:
    """Edits `program` in place; `still_fails` runs it as it stands."""
    deadline = time.monotonic() + seconds

    def holds() -> bool:
        return time.monotonic() < deadline and still_fails()

    size = None
    while time.monotonic() < deadline and size != (size := len(render(program))):
        for part in walk(program):
            if isinstance(part, Block):
                drop_items(part, holds)
        for part in walk(program):
            if isinstance(part, Node):
                simplify(part, holds)


def drop_items(block: Block, holds: Callable[[], bool]) -> None:
    """From the end, since later items use earlier ones; the stride grows while deletions succeed."""
    end, stride = len(block.items), 1
    while end > 0:
        kept, start = block.items, max(0, end - stride)
        block.items = kept[:start] + kept[end:]
        if holds():
            end, stride = start, stride * 2
        else:
            block.items = kept
            end, stride = (end - 1 if stride == 1 else end), 1


def simplify(node: Node, holds: Callable[[], bool]) -> None:
    kept, size = node.parts, len(render(node))
    for parts in replacements(node):
        node.parts = parts
        if len(render(node)) < size and holds():
            return
        node.parts = kept


def replacements(node: Node) -> Iterator[list[Part]]:
    children = node.parts
    if node.symbol in SIMPLEST:
        yield [SIMPLEST[node.symbol]]
    if render(node).endswith((";", "}")):
        yield []
    for child in children:
        if isinstance(child, Node) and child.symbol == node.symbol:
            yield child.parts
        elif isinstance(child, Block) and node.symbol == "statement" and child.braces:
            yield [Block(child.items, braces=False)]
