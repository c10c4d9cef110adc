"""The checks of a follow-up's answers, where dice have a say in whether they pass."""

from typing import TYPE_CHECKING

from ...model import FLAG, Expr, Number
from ..values import UnsupportedError
from . import pools
from .builder import Scope
from .facts import operation
from .nodes import NUMBER, Succeeds, Variable, apply, helper, holds_dice

if TYPE_CHECKING:
    from .expressions import Translator


def checked(build: "Translator", check: Expr, scope: Scope) -> Variable:
    """A refused answer is worked with all the same, so a number's stand-in is one that its type allows."""
    graph = build.graph
    if operation(check) == "check_picks":
        return _picks(build, scope, *[build.value(part, scope) for part in check.children[1:]])
    if operation(check) != "check_entries":
        check = check.rebuilt(lambda part: build.value(part, scope).ref if part.locals else part)
    build.require(graph.add(Succeeds(FLAG, (check,))), scope)
    if isinstance(check.type, Number):
        return build.value(
            apply(
                check.type, "max", check.type.low, apply(NUMBER, "min", check.children[1], check.type.high)
            ),
            scope,
        )
    if operation(check) == "check_among":
        return build.value(check.children[1], scope)
    return graph.add(check)


def _distinct(dice: list[object]) -> list[object]:
    return list(dict.fromkeys(dice))


def _picks(
    build: "Translator", scope: Scope, picks: Variable, offered: Variable, low: Variable, high: Variable
) -> Variable:
    graph, tests = build.graph, []
    if not holds_dice(picks.type):  # they are places among the dice on offer
        raise UnsupportedError
    if not pools.has_each_die_once(picks):
        picks = graph.add(helper(picks.type, _distinct, picks), "distinct", picks)
    count = apply(NUMBER, "count", picks)
    if not (low.op == "literal" and low.detail <= 0):
        tests.append(apply(FLAG, ">=", count, low))
    if not (picks.op == "rank" and picks.operands[1] is high):
        tests.append(apply(FLAG, "<=", count, high))
    if not pools.is_part_of(picks, offered):
        tests.append(apply(FLAG, "==", apply(NUMBER, "count", pools.without(graph, picks, offered)), 0))
    for test in tests:
        build.require(build.value(test, scope), scope)
    return graph.add(helper(picks.type, _in_order, picks, offered), "union", picks, detail=picks)


def _in_order(picks: list[object], offered: list[object]) -> list[object]:
    """The engine puts picks in the order of the offer."""
    return [die for die in dict.fromkeys(offered) if die in picks]
