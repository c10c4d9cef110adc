"""A roll while its steps are being read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..model import FLAG, TEXT, Apply, Call, Expr, Let, Local, Number, Rule, Say, Slot, Step, Use, When
from ..syntax import Node, Word
from .arithmetic import number
from .context import Context, Declaration, Scope, fail, fail_unknown, unique
from .names import call_of


@dataclass(frozen=True)
class Frame:
    """How the steps in hand got into the roll: as its own, or from a roll that it builds on."""

    origin: str | None = None
    call: Word | None = None
    arguments: Mapping[str, tuple[Node, Scope]] = field(default_factory=dict)
    prefix: str = ""  # of a roll that was named with `let`
    label: str = ""
    guard: Expr | None = None
    within: tuple[str, ...] = ()

    def guarded(self, step: Step) -> Step:
        return When((step,), self.guard) if self.guard else step


def with_prose(nodes: Iterable[Node]) -> list[tuple[Node, Node | None]]:
    """Each statement with the prose that ends on the line above it. Other prose is a statement."""
    paired: list[tuple[Node, Node | None]] = []
    for node in nodes:
        above = paired[-1][0] if paired else None
        if (
            above
            and above.kind == "prose"
            and node.kind not in ("prose", "chapter")
            and above.span.source is node.span.source
        ):
            gap = node.span.source.text[above.span.end : node.span.start].split("\n")
            if len(gap) > 1 and all(line.strip().startswith("#") for line in gap[1:-1]):
                paired[-1] = (node, above)
                continue
        paired.append((node, None))
    return paired


class Draft:
    def __init__(self, context: Context, declaration: Declaration) -> None:
        self.context = context
        self.declaration = declaration
        self.name = str(declaration.name)
        self.inputs: list[Slot] = []
        self.body: list[Step] = []
        self.costs: list[Step] = []
        self.effects: list[Step] = []
        self.uses: list[Use] = []
        self.follow_ups: dict[str, tuple[Node, Node | None, Scope]] = {}
        self.counters: dict[str, str] = {}
        self.used: set[str] = set()  # the locals so far
        self.random: set[str] = set()  # those that depend on dice
        self.built_on = 0
        self.borrowed_asks: set[str] = set()
        steps = declaration.node.children[3].children
        self._own = {str(step.children[0]) for step in steps if step.kind in ("ask", "let", "result")}
        self._values: dict[str, Expr] = {}

        # What lies ahead, in this roll and those that it uses.
        self.written: frozenset[str] = frozenset()
        self.set_names: set[str] = set()
        self.dice_verbs: set[str] = set()
        self.follow_up_names: dict[str, Word] = {}
        self._look_ahead(declaration.node, {self.name})

    def _look_ahead(self, roll: Node, seen: set[str]) -> None:
        _, parameters, _, steps = roll.children
        for step in (*(parameters.children if parameters else ()), *steps.children):
            name = step.children[0]
            if step.kind in ("parameter", "ask", "let", "result"):
                self.written |= {str(name)}
            elif step.kind == "include" and name not in seen and (used := self.context.declared.get(name)):
                if used.node.kind in ("roll", "action"):
                    seen.add(name)
                    self._look_ahead(used.node, seen)
            elif step.kind == "follow_up":
                self.follow_up_names[str(name)] = name
                for line in step.children[3].children:
                    if line.kind in ("ask", "let"):
                        self.written |= {str(line.children[0])}
                    elif line.kind == "set" and line.children[0].kind == "name":
                        self.set_names.add(line.children[0].children[0])
                    self.dice_verbs.add(line.kind)

    def new_name(self, name: Word, frame: Frame, strict: bool) -> str:
        """The local for a name. An input or a result is `strict`: users know it by that very name."""
        wanted = frame.prefix + name
        if strict and wanted in self.used and frame.origin:
            assert frame.call
            hint = f"Rename one, or hand yours on: `use {frame.call}({name}: …)`."
            fail(frame.call, f"both this roll and `{frame.origin}` have a `{name}`", hint)
        avoided = self.used | (
            self.written if frame.prefix else self._own if frame.origin and not strict else set()
        )
        local = unique(wanted, avoided)
        self.used.add(local)
        return local

    def add_let(self, let: Let) -> None:
        self.body.append(let)
        self._values[let.name] = let.value
        if let.value.throws or not self.random.isdisjoint(let.value.locals):
            self.random.add(let.name)

    def inlined(self, expr: Expr, at: Word) -> Expr:
        """An ask's range or condition over the inputs alone, so that a form can work it out."""
        if not self.random.isdisjoint(expr.locals):
            fail(
                at,
                f"`{at}` is asked before the dice are thrown, but it depends on them",
                "Ask it in a follow-up.",
            )
        while lets := {name: self._values[name] for name in expr.locals if name in self._values}:
            expr = expr.substituted(lets)
            if sum(1 for _ in zip(expr.walk(), range(2001), strict=False)) > 2000:
                fail(at, f"`{at}` depends on too long a calculation", "Move that into a `rule`.")
        return expr

    def say_band(self, wording: Rule) -> None:
        """Says the text of the band that the latest result fell in. Its dice must not be thrown twice."""
        result = self.body.pop()
        assert isinstance(result, Let) and isinstance(result.value, Call)
        arguments = list(result.value.arguments)
        for index, (argument, parameter) in enumerate(zip(arguments, wording.parameters, strict=True)):
            if argument.throws or sum(1 for _ in argument.walk()) > 5:
                name = unique(parameter.name, self.used | self.written | self.context.declared.keys())
                self.used.add(name)
                label = parameter.name.replace("_", " ").capitalize()
                self.add_let(Let(name, label, argument, argument.type, origin=result.origin, made_up=True))
                arguments[index] = Local(argument.type, name)
        self.add_let(replace(result, value=replace(result.value, arguments=tuple(arguments))))
        said = call_of(wording, *arguments)
        if result.name in self.set_names:  # once a follow-up has set it, the band's text no longer holds
            same = Apply(FLAG, "==", (Local(result.type, result.name), self._values[result.name]))
            now = Apply(TEXT, "show", (Local(result.type, result.name),))
            said = Apply(TEXT, "if", (same, said, now))
        self.body.append(Say(said))

    def counter(self, follow_up: str) -> Local:
        if follow_up not in self.counters:
            self.counters[follow_up] = unique(f"{follow_up}_taken", self.used | self.written)
            self.used.add(self.counters[follow_up])
        return Local(Number(0), self.counters[follow_up])

    def taken(self, name: Word, frame: Frame) -> Expr:
        if frame.prefix:
            return number(0)
        if name not in self.follow_up_names:
            fail_unknown(name, f"this roll has no follow-up `{name}`", self.follow_up_names)
        self.context.refer(name, self.follow_up_names[name].span)
        return self.counter(str(name))
