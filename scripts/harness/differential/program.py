"""Puts a whole program together: classes, routines that call earlier ones, and 32 rounds of calling the last."""

from __future__ import annotations

from pathlib import Path
from random import Random

from .family import family
from .features import choose_features
from .scope import Routine, Scope, Unit, variable_names
from .tree import Block, Node, Part

# The feature that brings each type in, and how a signature declares it.
TYPES = {
    "int": (None, "int"),
    "bool": (None, "bool"),
    "float": ("floats", "float"),
    "str": ("strings", "string"),
    "list": ("arrays", "array"),
    "map": ("maps", "array"),
    "words": ("containers", "array"),
    "bag": ("containers", "array"),
    "obj": ("objects", "Shape"),
    "pair": ("pairs", "Pair"),
    "fn": ("closures", "callable"),
    "mixed": ("odd", "mixed"),
    "life": ("lives", "mixed"),
    "box": ("lives", "object"),
    "pile": ("lives", "array"),
}

FIXED_DECLARATIONS = Path(__file__).with_name("classes.txt").read_text().splitlines()
PROPERTIES = ["public $n = 1;", "public int $t = 2;", "public float $x = 0.5;", "public $s = 'p';"]
PROPERTIES += ["public $list = [4, 3, 2, 1];", "public $next;", "public $any;"]
HOOKED = (
    "class Hooked extends Base { public $n = 1 { get => $this->n; set { $this->n = $value; \\Events::$count++; } } "
    "public int $t = 2 { get => $this->t + 1; } }"
)


class Writer:
    def __init__(self, seed: int, php_version: tuple[int, ...], wanted: list[str], lacking: list[str]) -> None:
        self.unit = Unit(f"P{seed}")
        self.random = Random(seed)
        chosen = choose_features(self.random, wanted) - set(lacking)
        versions = {f"php8{minor}" for minor in (4, 5) if php_version >= (8, minor)}
        self.features = frozenset(chosen | versions)
        self.types = ["int"] + [type for type, (feature, _) in TYPES.items() if feature is None or feature in chosen]
        self.types += ["life", "life"] * ("lifetimes" in chosen)
        self.routines: list[Routine] = []
        self.methods: dict[str, list[Node]] = {"Base": [], "Child": [], "Other": []}

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def scope(self, *context: str, returns: str = "int") -> Scope:
        return Scope(self.random, self.unit, self.features | set(context), list(self.routines), returns)

    def program(self) -> Node:
        for number in range(self.random.randint(2, 6) if "calls" in self.features else 0):
            kinds = ["function", "function", "static"] + ["method"] * 3 * ("objects" in self.features)
            self.add_routine(f"f{number}", self.random.choice(kinds))
        if "generators" in self.features:
            self.add_routine("items", "generator")
        entry = self.signature("run", "function")
        entry.recursive = False
        self.unit.functions.append(self.definition(entry))

        strict = "declare(strict_types=1);\n" if self.chance(0.25) else ""
        classes, top_level = self.classes(), self.top_level(entry)
        body = Block([*classes, *self.unit.functions, *top_level], braces=False)
        return Node("program", [f"<?php\n{strict}namespace {self.unit.namespace};\n", body, "\n"])

    def signature(self, name: str, kind: str) -> Routine:
        parameters = self.random.sample(self.types, self.random.randint(0, min(3, len(self.types))))
        by_reference = ["references" in self.features and self.chance(0.25) for _ in parameters]
        returns = self.random.choice(["int", *[type for type in self.types if type != "fn"]])
        recursive = kind == "function" and self.chance(0.15)
        return Routine(name, kind, "items" if kind == "generator" else returns, parameters, by_reference, recursive)

    def add_routine(self, name: str, kind: str) -> None:
        routine = self.signature(name, kind)
        # Overriding methods must agree on their declared types.
        typed = self.chance(0.4)
        if kind == "method":
            for owner in ["Base", "Other"] + ["Child"] * self.chance(0.6):
                self.methods[owner].append(self.definition(routine, typed))
        else:
            (self.methods["Base"] if kind == "static" else self.unit.functions).append(self.definition(routine, typed))
        self.routines.append(routine)

    def definition(self, routine: Routine, typed: bool = False) -> Node:
        is_entry, is_generator = routine.name == "run", routine.kind == "generator"
        scope = self.scope("routine", routine.kind, returns="int" if is_generator else routine.returns)
        names = variable_names(routine.parameters)
        scope.variables = dict(zip(names, routine.parameters, strict=True))

        # Most callees are small enough to be inlined.
        body = scope.statements(self.random.choice([0, 0, 1, 1, 2, 4]))
        if is_entry or is_generator:
            header = "for ($k1 = 0; $k1 < 7; $k1++) "
            body += [Node("statement", [header, scope.loop_body(most=8 if is_entry else 3)])]
            body += [scope.fill("yield <int>;")] if is_generator else scope.statements(self.random.randint(0, 2))
        if routine.recursive:
            again = scope.call(routine, 1, levels="$levels - 1")
            body += [Node("statement", [f"if ($levels > 0) {scope.variable(routine.returns)} = ", again, ";"])]
        if is_entry:
            # A variable that is not returned dies with the call.
            share = 0.3 if "lives" in self.features else 0.85
            shown = [Node("shown", [f"{name},"]) for name in scope.variables if self.chance(share)]
            body += [Node("statement", ["return [", Block(shown, braces=False), "];"])]
        else:
            body += [scope.fill("return <result>;")]
        routine.cost = max(routine.cost, (scope.cost + 2) * (3 if routine.recursive else 1))

        prologue = []
        if "statics" in self.features and "$int2" in scope.variables and "$int2" not in names and self.chance(0.4):
            prologue = [scope.fill(self.random.choice(["static $int2 = 1;", "global $total; $int2 = &$total;"]))]
        prologue += scope.initialisations(names + ["$int2"] * len(prologue))
        return Node("routine", [self.header(routine, typed), Block(prologue + body)])

    def header(self, routine: Routine, typed: bool) -> str:
        declared = ["$k", "$levels"] if routine.recursive else ["$k"]
        names = variable_names(routine.parameters)
        for name, type, by_reference in zip(names, routine.parameters, routine.by_reference, strict=True):
            declared.append(f"{TYPES[type][1] + ' ' if typed else ''}{'&' if by_reference else ''}{name}")
        if self.chance(0.15) or routine.kind == "method":
            declared.append("$unused = 5" if routine.kind == "method" or self.chance(0.6) else "...$rest")
        returns = f": {TYPES[routine.returns][1]}" if typed and routine.returns in TYPES else ""
        static = "static " if routine.kind == "static" else ""
        return f"{static}function {routine.name}({', '.join(declared)}){returns} "

    def classes(self) -> list[Node]:
        scope = self.scope()

        def declare(head: str, name: str, members: list[str]) -> Node:
            members = [*members, "const K = <small>;", "static function kind() { return <small>; }"]
            return Node("class", [head, Block([*[scope.fill(member) for member in members], *self.methods[name]])])

        def root_members() -> list[str]:
            properties = " ".join(self.random.sample(PROPERTIES, len(PROPERTIES)))
            return ["use Common;", properties, *self.birth_and_death(), "function get() { return $this->n; }"]

        statics = "public static $count = 0, $text = 't', $held, $list_of_all = [1, 2, 3, 4],"
        statics += " $table = ['a' => 1, 'b' => 2, 'key' => 3];"
        fixed = [scope.fill(line) for line in FIXED_DECLARATIONS + [HOOKED] * ("php84" in self.features)]
        early = [node for node in fixed if " extends " not in str(node.parts[0])]
        return [
            *early,
            declare("class Base implements Shape ", "Base", [*root_members(), statics]),
            declare("class Child extends Base ", "Child", ["function get() { return parent::get() + $this->t; }"]),
            declare("class Other implements Shape ", "Other", root_members()),
            *[node for node in fixed if node not in early],
            *scope.every_form("declarations"),
            *(family(self.scope("method")) if "members" in self.features else []),
        ]

    def birth_and_death(self) -> list[str]:
        steps, members = "$this->n = $n; $this->s = $s;", []
        if "watched" in self.features:
            steps += " watch($this);"
        if "mortal" in self.features:
            steps += " $this->id = ++\\Events::$births;"
            members = ["private $id;", "function __destruct() { destroyed($this->id); }"]
        return [f"function __construct($n, $s) {{ {steps} }}", *members]

    def top_level(self, entry: Routine) -> list[Node]:
        scope = self.scope()
        setup = ["$k = 0;", "Base::$held = <new-obj>;"]
        if "feeds" in self.features:
            for type in ("int", "float", "str", "list", "map", "obj", "pair", "fn", "mixed"):
                changes = ", ".join([f"<late-round> => <odd-{type}>"] * self.random.randint(0, 3))
                setup.append(f"Feed::${type} = series(<new-{type}>, [{changes}]);")
        if "polymorphic" in self.features:
            setup.append(f"Feed::$shapes = [{', '.join(['<new-obj>'] * 5)}];")
        if "exceptions" in self.features and self.chance(0.5):
            setup.append(f"\\Events::$throwEvery = {self.random.choice([3, 11, 50])};")

        rounds: list[Node] = []
        if self.features & {"frames", "backtraces"} or "lives" in self.features and self.chance(0.3):
            rounds.append(scope.fill(f"\\Events::$traces = {12 if 'backtraces' in self.features else 4};"))
        if "builtins" in self.features and self.chance(0.15):
            shadow = self.random.choice(["abs", "strlen", "count", "max", "ord", "is_int"])
            rounds.append(scope.fill(f"if ($k === 0) {{ function {shadow}(...$any) {{ return 2; }} }}"))
        if self.chance(0.25):
            rounds += scope.statements(self.random.randint(1, 3))
        rounds.append(self.entry_call(scope, entry))
        attempt = Node("statement", ["try ", Block(rounds), " catch (\\Throwable $e) { caught($e); unset($e); }"])
        loop = Node("statement", ["for ($k = 0; $k < 32; $k++) ", Block([attempt])])
        last = [scope.fill(f"out({name});") for name in scope.variables]
        prologue = [scope.fill(line) for line in setup] + scope.every_form("setup")
        return [*prologue, *scope.initialisations([]), loop, *last]

    def entry_call(self, scope: Scope, entry: Routine) -> Node:
        parts: list[Part] = ["run($k"]
        for type, by_reference in zip(entry.parameters, entry.by_reference, strict=True):
            usual = f"<${type}>" if by_reference or self.chance(0.4) else f"<new-{type}>"
            template = usual if by_reference or self.chance(0.3) else f"<late> ? <odd-{type}> : {usual}"
            parts += [", ", scope.fill(template, type)]
        before, after = ("out(in_fiber(fn() => ", ")));") if "fibers" in self.features else ("out(", "));")
        return Node("statement", [before, *parts, after])


def generate(seed: int, php_version: tuple[int, ...], features: list[str], lacking: list[str]) -> Node:
    """The program has these features, beside those that its seed chooses, and none of those that the PHP is lacking."""
    return Writer(seed, php_version, features, lacking).program()
