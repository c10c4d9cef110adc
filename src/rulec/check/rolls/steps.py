"""The lines that a roll and a follow-up have in common, and that can stand in a `when` block."""

from typing import assert_never

from ...model import Require, Say, Step, When
from ...syntax import ast
from ..character.rules import read_requirement
from ..context import Scope, fail
from ..expressions.coercion import condition
from ..expressions.texts import template
from .effects import read_effect


def read_step(node: ast.Step, scope: Scope, in_follow_up: bool) -> list[Step]:
    """No step for prose."""
    if isinstance(node, ast.Effect):
        return read_effect(node, scope, in_follow_up)
    steps: list[Step] = []
    match node:
        case ast.Require():
            rule = read_requirement(node, scope)
            steps, when = [Require(rule.stated, rule.message, rule.explained, span=node.span)], rule.when
        case ast.Say():
            steps = [Say(template(node.text, scope), span=node.span)]
            when = condition(node.when, scope.without_dice("a `when`")) if node.when else None
        case ast.WhenBlock():
            when = condition(node.condition, scope.without_dice("a `when`"))
            if when.fields and not in_follow_up:
                scope = scope.without_dice("a block whose condition reads the character")
            for inner in node.steps:
                with scope.context.attempt():
                    steps += read_step(inner, scope, in_follow_up)
        case ast.Limit() if not in_follow_up:
            fail(node, "only a follow-up has a limit", "Put it inside `then … { }`.")
        case ast.Ask() | ast.Let() | ast.Use() | ast.FollowUp() | ast.Limit():
            hint = "A block holds changes, `say` and `require`. Move this above it."
            fail(node, "this can't stand in a `when` block", hint)
        case ast.Prose() | ast.Ruling() | ast.Unwritten():
            return []
        case _:
            assert_never(node)
    return [When(tuple(steps), when, span=node.span)] if when and steps else steps
