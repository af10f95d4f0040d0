"""A program as a tree of text, which the shrinker can prune without knowing PHP."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(eq=False)
class Node:
    """`symbol` is the grammar's name for it: nodes with the same symbol can stand in for each other."""

    symbol: str
    parts: list[Part]


@dataclass(eq=False)
class Block:
    """Statements or declarations, a line each. Any of them can be left out."""

    items: list[Node]
    braces: bool = True


Part = str | Node | Block


def render(part: Part, indent: str = "") -> str:
    if isinstance(part, str):
        return part
    if isinstance(part, Node):
        return "".join([render(inner, indent) for inner in part.parts])
    if not part.braces:
        return f"\n{indent}".join([render(item, indent) for item in part.items])
    inner = indent + "    "
    lines = "".join([f"\n{inner}{render(item, inner)}" for item in part.items])
    return f"{{{lines}\n{indent}}}" if lines else "{}"


def walk(root: Node | Block) -> Iterator[Node | Block]:
    """Outermost first. What the caller removes from a part before the next step is not visited."""
    pending = [root]
    for part in pending:
        yield part
        children = part.parts if isinstance(part, Node) else part.items
        pending += [child for child in children if not isinstance(child, str)]
