"""Arranges a roll's body so that it can be scored again with the same dice."""

from dataclasses import replace

from ...model import (
    THROWING,
    Apply,
    Assign,
    Call,
    ChangeDice,
    Each,
    Expr,
    Let,
    Local,
    Require,
    Roll,
    Step,
    is_pool,
)
from ...syntax import Word
from ..context import Context, unique
from ..expressions.arithmetic import both, negated
from ..expressions.coercion import unless
from .reach import changes_in, settled_follow_up


def refusals_first(roll: Roll) -> Roll:
    """Moves each `require` that needs no dice, and the lets that it reads, ahead of the first throw."""
    random = roll.random_lets
    start = next(
        (at for at, step in enumerate(roll.body) if isinstance(step, Let) and step.name in random),
        len(roll.body),
    )
    early: list[Step] = []
    late: list[Step] = []
    needed: set[str] = set()
    for step in reversed(roll.body[start:]):
        reads = frozenset[str]().union(*(expr.locals for expr in step.expressions))
        if (isinstance(step, Require) and random.isdisjoint(reads)) or (
            isinstance(step, Let) and step.name in needed
        ):
            needed |= reads
            early.append(step)
        else:
            late.append(step)
    return replace(roll, body=(*roll.body[:start], *reversed(early), *reversed(late)))


def keep_dice(context: Context, roll: Roll, at: Word, taken: set[str]) -> Roll:
    """Marks the lets that follow-ups start from, and gives each throw that needs it a let of its own."""
    if not roll.follow_ups:
        return roll
    changes = changes_in(roll.follow_ups)
    assigned = {step.name for step in changes if isinstance(step, Assign)}
    dice_change = any(isinstance(step, ChangeDice) for step in changes)
    whole = assigned | {name for step in changes if isinstance(step, ChangeDice) for name in step.pools}
    changing = set(assigned)
    body: list[Step] = []

    def lifted(expr: Expr, guard: Expr | None, owner: Let) -> Expr:
        if not expr.throws:
            return expr
        if _is_one_throw(expr) or changing.isdisjoint(expr.locals):
            name = unique(f"{owner.name}_dice", taken)
            taken.add(name)
            value = unless(context, guard, expr, at) if guard else expr
            type = (
                owner.type
                if is_pool(owner.type) and is_pool(value.type) and owner.type != owner.value.type
                else value.type
            )
            body.append(
                Let(name, f"{owner.label} dice", value, type, kept=True, origin=owner.origin, made_up=True)
            )
            if dice_change:
                changing.add(name)
            return Local(type if type is owner.type else expr.type, name)
        if isinstance(expr, Apply) and expr.op in ("if", "and", "or"):
            first = lifted(expr.arguments[0], guard, owner)
            guards = {"if": (first, negated(first)), "and": (first,), "or": (negated(first),)}[expr.op]
            rest = (
                lifted(part, both(guard, g), owner)
                for part, g in zip(expr.arguments[1:], guards, strict=True)
            )
            return Apply(expr.type, expr.op, (first, *rest))
        return expr.rebuilt(lambda child: lifted(child, guard, owner))

    for step in roll.body:
        if isinstance(step, Let):
            moves = not changing.isdisjoint(step.value.locals)
            if step.value.throws and moves and not _is_one_throw(step.value) and step.name not in whole:
                step = replace(step, value=lifted(step.value, None, step))
            step = replace(step, kept=step.value.throws or step.name in assigned)
            if moves or (dice_change and step.kept):
                changing.add(step.name)
        body.append(step)
    roll = replace(roll, body=tuple(body))
    return replace(
        roll, follow_ups=tuple(settled_follow_up(context, roll, follow_up) for follow_up in roll.follow_ups)
    )


def _is_one_throw(expr: Expr) -> bool:
    """Whether its throw can't be lifted out of it."""
    match expr:
        case Apply(_, op):
            return op in THROWING
        case Call():
            return expr.rule_throws
    return isinstance(expr, Each) and expr.body.throws
