"""Declares a random tree of classes that redeclare each other's members, within PHP's rules. members.txt uses them."""

from __future__ import annotations

from dataclasses import dataclass

from .scope import Scope
from .tree import Block, Node

SIZE = 5
VISIBILITIES = ["private", "protected", "public"]
DEFAULTS = {"": "<odd-constant>", "int": "<small>", "float": "<float-literal>", "int|float": "<float-literal>"}
ROOTS = [""] * 5 + [" extends \\stdClass", " extends \\ArrayObject"]
PROPERTIES = ["p", "q"]
OTHER_MEMBERS = {
    "s": "static $s = <small>;",
    "C": "const C = <odd-constant>;",
    "m": "function m() { return [<serial>, $this->p ?? null]; }",
    "sm": "static function sm() { return [<serial>, static::class]; }",
}
MAGIC = ["function __get($name) { return <odd-constant>; }", "function __call($name, $arguments) { return $name; }"]


@dataclass(frozen=True)
class Member:
    visibility: str
    type: str = ""
    # The only hook of a property that stores nothing. Its heirs may narrow the type for "get", and widen it for "set".
    only_hook: str = ""


def family(scope: Scope) -> list[Node]:
    random = scope.random
    classes: list[Node] = []
    heritages: list[dict[str, Member]] = []
    for number in range(SIZE):
        parent = random.randrange(number) if number else None
        members = {} if parent is None else dict(heritages[parent])
        lines = []
        for name in [*PROPERTIES, *OTHER_MEMBERS]:
            if parent is None or random.random() < 0.35:
                inherited = members.get(name)
                members[name], line = declare(scope, name, inherited)
                lines.append(line)
        heritages.append({name: member for name, member in members.items() if member.visibility != "private"})
        lines += [line for line in MAGIC if random.random() < 0.08]
        lines.append(f"function visit{number}({random.choice(['', 'Kin0 '])}$o) <visit>")
        head = f"class Kin{number}{random.choice(ROOTS) if parent is None else f' extends Kin{parent}'} "
        classes.append(Node("class", [head, Block([scope.fill(line) for line in lines])]))
    return classes


def declare(scope: Scope, name: str, inherited: Member | None) -> tuple[Member, str]:
    random = scope.random
    allowed = VISIBILITIES[VISIBILITIES.index(inherited.visibility) if inherited else 0 :]
    visibility = random.choice(allowed + ["protected"] * 2 * ("protected" in allowed))
    if name in OTHER_MEMBERS:
        return Member(visibility), f"{visibility} {OTHER_MEMBERS[name]}"

    type = inherited.type if inherited else random.choice(list(DEFAULTS))
    if inherited and inherited.only_hook:
        type = random.choice(["int", "int|float"])
    elif "php84" in scope.features and not inherited and random.random() < 0.25:
        if random.random() < 0.5:
            return Member(visibility, "int|float", "get"), f"{visibility} int|float ${name} {{ get => <tie> + 0.5; }}"
        return Member(visibility, "int", "set"), f"{visibility} int ${name} {{ set {{ happened('set'); }} }}"
    hooks = [";"]
    if "php84" in scope.features:
        hooks += [";", ";", f" {{ get => $this->{name} ?? 0; }}", f" {{ set {{ $this->{name} = $value; trace(); }} }}"]
    return Member(visibility, type), f"{visibility} {type} ${name} = {DEFAULTS[type]}{random.choice(hooks)}"
