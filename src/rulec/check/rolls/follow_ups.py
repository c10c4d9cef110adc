"""The steps of a follow-up."""

from dataclasses import replace

from ...diagnostics import Diagnostic
from ...model import (
    TEXT,
    Apply,
    Assign,
    Change,
    ChangeDice,
    Constant,
    FollowUp,
    Let,
    Local,
    Number,
    Require,
    Roll,
    Say,
    Slot,
    Step,
    all_steps,
)
from ...syntax import ast
from ..character.fields import read_slot
from ..character.rules import annotated, read_requirement
from ..context import BAD, Context, Scope, allow_options, fail, unique, with_prose
from ..expressions.arithmetic import number, test, text
from ..expressions.coercion import condition
from ..expressions.names import claim
from ..expressions.texts import doc, template
from ..words import label_of
from .draft import Draft
from .effects import affordable, read_effect


def read_say(node: ast.Say, scope: Scope) -> Say:
    written, when = node.text, node.when
    said = template(written, scope)
    if when:
        said = Apply(TEXT, "if", (condition(when, scope.without_dice("a `when`")), said, text("")))
    return Say(said)


def changes_roll(step: Step) -> bool:
    return any(isinstance(inner, Assign | ChangeDice) for inner in all_steps([step]))


class _Reader:
    def __init__(self, draft: Draft, name: str, label: str) -> None:
        self.draft, self.name, self.label = draft, name, label
        self.offered: list[Require] = []
        self.asks: list[Slot] = []
        self.steps: list[Step] = []
        self.lets: dict[str, Let] = {}
        self.limit: int | None = None

    def own(self) -> set[str]:
        return {*self.lets, *(slot.name for slot in self.asks)}

    def require(self, step: Require) -> None:
        """A condition decides whether the follow-up is offered, if it can be told beforehand."""
        reads = step.condition.locals | step.message.locals
        if self.own().isdisjoint(reads) and not (reads and any(map(changes_roll, self.steps))):
            self.offered.append(step)
        elif not step.made_up:
            self.steps.append(step)

    def read(self, node: ast.Step, prose: str, scope: Scope) -> Scope:
        context = scope.context
        match node:
            case ast.Ask(name):
                claim(scope, name)
                slot = read_slot(node, scope.without_dice("an ask"), "ask", prose, self.draft.name)
                values = {key: let.value for key, let in self.lets.items()}
                parts = {}
                for key in ("default", "low", "high", "choices", "length", "when"):
                    part = getattr(slot, key)
                    while part and not part.locals.isdisjoint(values):
                        part = parts[key] = part.substituted(values)
                    if part and part.throws:
                        fail(
                            name,
                            f"`{name}` is asked before the follow-up throws its dice",
                            "Ask it in a second follow-up.",
                        )
                self.asks.append(replace(slot, name=self.local(name), **parts))
                return scope.bind(name, Local(slot.type, self.asks[-1].name))
            case ast.Result(name):
                fail(
                    name,
                    "a follow-up has no results of its own",
                    f"Give the roll a `result {name}`, and `set` it here.",
                )
            case ast.Let(name, label, kind, value_node, options):
                allow_options(context, options)
                claim(scope, name)
                value = annotated(value_node, kind, scope, label_of(name, label))
                context.define("let", name, self.draft.name, value.type, prose)
                let = Let(self.local(name), label_of(name, label), value, value.type, doc=prose)
                self.lets[let.name] = let
                self.steps.append(let)
                return scope.bind(name, Local(value.type, let.name))
            case ast.Require():
                requirement = read_requirement(node, scope)
                self.require(Require(requirement.condition, requirement.message))
            case ast.Limit(name):
                if not name.isdigit() or not 0 < int(name[:9]) < 10**6 or self.limit:
                    fail(node, "a follow-up has one limit, a whole number from 1", "Write `limit 1`.")
                self.limit = int(name)
                times = {1: "once", 2: "twice"}.get(self.limit, f"{name} times")
                under = test("<", self.draft.counter(self.name), number(self.limit))
                self.offered.insert(
                    0, Require(under, text(f"{self.label} can be used only {times} for each roll."), True)
                )
            case ast.Say():
                self.steps.append(read_say(node, scope))
            case _ if isinstance(node, ast.Effect):
                step = read_effect(node, scope, in_follow_up=True)
                if any(isinstance(inner, Assign) and inner.name in self.own() for inner in all_steps([step])):
                    fail(node, "a follow-up can't set its own asks and lets", "Use another `let`.")
                if check := affordable(step, scope, node):
                    self.require(check)
                self.steps.append(step)
            case ast.WhenBlock():
                fail(node, "a `when` block can't stand here", "End each line with `when`.")
            case ast.FollowUp(name) | ast.Use(name):
                fail(name, "this can't be part of a follow-up", "Put it in the roll itself.")
        return scope

    def local(self, name: str) -> str:
        return unique(name, self.draft.used | self.own())


def read_follow_up(node: ast.FollowUp, prose: ast.Prose | None, scope: Scope, draft: Draft) -> FollowUp:
    name, label, when = node.name, node.label, node.when
    context, scope = scope.context, replace(scope, current=True, later=frozenset())
    reader = _Reader(draft, str(name), label_of(name, label))
    context.define("follow-up", name, draft.name, doc=doc(prose))
    if when:
        holds = condition(when, scope.without_dice("a `when`"))
        reader.offered.append(Require(holds, text(f"{reader.label} is not on offer for this roll.")))
    for line, above in with_prose(node.steps):
        before = scope
        with context.attempt():
            scope = reader.read(line, doc(above), scope)
        if isinstance(line, ast.Ask | ast.Let) and not isinstance(line, ast.Result) and scope is before:
            scope = scope.bind(line.name, BAD)
    # What stands after the last change to the roll sees the new results, and so does every `say`.
    split = max((at + 1 for at, step in enumerate(reader.steps) if changes_roll(step)), default=0)
    first = [step for step in reader.steps[:split] if not isinstance(step, Say)]
    rest = [step for at, step in enumerate(reader.steps) if at >= split or isinstance(step, Say)]
    parts = tuple(reader.offered), tuple(reader.asks), tuple(first), tuple(rest)
    return FollowUp(str(name), reader.label, doc(prose), name.span, *parts, (), reader.limit)


def counted(follow_up: FollowUp, counter: Local) -> FollowUp:
    once_more = Apply(Number(1), "add", (counter, number(1)))
    return replace(follow_up, before=(*follow_up.before, Assign(counter.name, once_more)))


def check_order_of_changes(context: Context, roll: Roll) -> None:
    """A follow-up's own changes come before the roll's, which is seldom what is meant if they pull apart."""
    effects = [step for step in all_steps(roll.effects) if isinstance(step, Change)]
    for follow_up in roll.follow_ups:
        for step in all_steps((*follow_up.before, *follow_up.after)):
            if (
                isinstance(step, Change)
                and step.verb != "spend"
                and any(_clash(step, other) for other in effects)
            ):
                message = (
                    f"`{follow_up.name}` and its roll both change `{step.place.name}`, "
                    "and the roll does so last"
                )
                hint = (
                    "Let the roll make the whole change: give it a `let amount = 0` that its change reads, "
                    "and `set amount = …` here."
                )
                context.diagnostics.append(Diagnostic(message, follow_up.span, hint))


def _clash(one: Change, other: Change) -> bool:
    keys = one.place.key, other.place.key
    apart = keys[0] != keys[1] and all(isinstance(key, Constant) for key in keys)
    owners = [change.place.row and change.place.row.type for change in (one, other)]
    same_place = one.place.name == other.place.name and owners[0] == owners[1] and not apart
    return same_place and (one.verb != other.verb or one.verb == "set")
