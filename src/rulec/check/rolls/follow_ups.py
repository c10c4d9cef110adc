"""Follow-ups."""

from dataclasses import replace

from ...model import Ask, Assign, FollowUp, Let, Local, Step, all_steps
from ...syntax import ast
from ..character.fields import read_slot
from ..character.rules import annotated
from ..context import BAD, Scope, allow_options, fail, with_prose
from ..expressions.bonuses import bonus_of, named_bonus
from ..expressions.coercion import condition
from ..expressions.names import claim
from ..expressions.texts import doc
from ..words import label_of
from .steps import read_step


class _Reader:
    def __init__(self, scope: Scope, roll: str) -> None:
        self.scope, self.roll = scope, roll
        self.steps: list[Step] = []
        self.own: set[str] = set()
        self.limit: int | None = None

    def read(self, node: ast.Step, prose: str) -> None:
        scope, context = self.scope, self.scope.context
        match node:
            case ast.Ask(name):
                claim(scope, name)
                slot = read_slot(node, scope.without_dice("an ask"), "ask", prose, self.roll)
                self.steps.append(Ask(slot, span=node.span))
                self.scope = scope.bind(name, Local(slot.type, slot.name))
                self.own.add(name)
            case ast.Result(name):
                hint = f"Give the roll a `result {name}`, and `set` it here."
                fail(name, "a follow-up has no results of its own", hint)
            case ast.Let(name, label, kind, written, options):
                allow_options(context, options)
                claim(scope, name)
                title = label_of(name, label)
                value = annotated(written, kind, scope, title)
                context.define("let", name, self.roll, value.type, prose)
                let = Let(str(name), title, value, value.type, doc=prose, span=node.span)
                lets, local = named_bonus(let, bonus_of(value), scope.fresh(f"{name}_bonus"))
                self.steps += lets
                self.scope = scope.bind(name, local, value)
                self.own.add(name)
            case ast.Limit(times):
                if not times.isdigit() or not 0 < int(times[:9]) < 10**6 or self.limit:
                    fail(node, "a follow-up has one limit, a whole number from 1", "Write `limit 1`.")
                self.limit = int(times)
            case ast.FollowUp(name) | ast.Use(name):
                fail(name, "this can't be part of a follow-up", "Put it in the roll itself.")
            case _:
                steps = read_step(node, scope, None)
                if any(
                    isinstance(step, Assign) and step.target.name in self.own for step in all_steps(steps)
                ):
                    fail(node, "a follow-up can't set its own asks and lets", "Use another `let`.")
                self.steps += steps


def read_follow_up(node: ast.FollowUp, prose: str, scope: Scope, roll: str) -> FollowUp:
    context, name = scope.context, node.name
    reader = _Reader(replace(scope, later=frozenset()), roll)
    context.define("follow-up", name, roll, doc=prose)
    when = condition(node.when, reader.scope.without_dice("a `when`")) if node.when else None
    for line, above in with_prose(node.steps):
        before = reader.scope
        with context.attempt():
            reader.read(line, doc(above))
        if isinstance(line, ast.Ask | ast.Let) and reader.scope is before:
            reader.scope = before.bind(line.name, BAD)
    return FollowUp(
        str(name), label_of(name, node.label), prose, name.span, tuple(reader.steps), when, reader.limit
    )
