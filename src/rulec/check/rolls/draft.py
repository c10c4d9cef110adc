"""A roll while its steps are being read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ...model import FLAG, TEXT, Apply, Call, Expr, Let, Local, Number, Rule, Say, Slot, Step, Use, When
from ...syntax import Word, ast
from ..context import Context, Declaration, Scope, fail, fail_unknown, unique
from ..expressions.arithmetic import number
from ..expressions.names import call_of


@dataclass(frozen=True)
class Frame:
    """How the steps in hand got into the roll: as its own, or from a roll that it builds on."""

    origin: str | None = None
    call: Word | None = None
    arguments: Mapping[str, tuple[ast.Expression, Scope]] = field(default_factory=dict)
    prefix: str = ""  # of a roll that was named with `let`
    label: str = ""
    guard: Expr | None = None
    within: tuple[str, ...] = ()

    def guarded(self, step: Step) -> Step:
        return When((step,), self.guard) if self.guard else step


class Draft:
    def __init__(self, context: Context, declaration: Declaration[ast.Roll]) -> None:
        self.context = context
        self.declaration = declaration
        self.name = str(declaration.name)
        self.inputs: list[Slot] = []
        self.body: list[Step] = []
        self.costs: list[Step] = []
        self.effects: list[Step] = []
        self.uses: list[Use] = []
        self.follow_ups: dict[str, tuple[ast.FollowUp, ast.Prose | None, Scope]] = {}
        self.counters: dict[str, str] = {}
        self.used: set[str] = set()  # the locals so far
        self.random: set[str] = set()  # those that depend on dice
        self.built_on = 0
        self.borrowed_asks: set[str] = set()
        self._own = {str(step.name) for step in declaration.node.steps if isinstance(step, ast.Ask | ast.Let)}
        self._values: dict[str, Expr] = {}

        # What lies ahead, in this roll and those that it uses.
        self.written: frozenset[str] = frozenset()
        self.set_names: set[str] = set()
        self.dice_verbs: set[str] = set()
        self.follow_up_names: dict[str, Word] = {}
        self._look_ahead(declaration.node, {self.name})

    def _look_ahead(self, roll: ast.Roll, seen: set[str]) -> None:
        for step in (*roll.parameters, *roll.steps):
            if isinstance(step, ast.Parameter | ast.Ask | ast.Let):
                self.written |= {str(step.name)}
            elif isinstance(step, ast.Use) and step.name not in seen:
                if isinstance(used := self.context.node_of(step.name), ast.Roll):
                    seen.add(step.name)
                    self._look_ahead(used, seen)
            elif isinstance(step, ast.FollowUp):
                self.follow_up_names[str(step.name)] = step.name
                for line in step.steps:
                    if isinstance(line, ast.Ask | ast.Let):
                        self.written |= {str(line.name)}
                    elif isinstance(line, ast.Set) and isinstance(line.place, ast.Name):
                        self.set_names.add(line.place.word)
                    self.dice_verbs.add(line.noun)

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
