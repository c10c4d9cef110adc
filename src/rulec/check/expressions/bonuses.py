"""The bonus of dice such as `1d8+3`. It is no die: it counts once in the total of the pool that they throw.

A pool that picks among those dice has no bonus. A roll that never reads the bonus refuses dice that have one.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ... import limits
from ...model import (
    DICE,
    TEXT,
    Apply,
    Block,
    Call,
    Collection,
    Column,
    Constant,
    Each,
    Expr,
    Let,
    Local,
    Number,
    Option,
    Step,
    Table,
    all_steps,
    expressions_of,
    rewritten,
)
from ..context import Scope
from .arithmetic import FALSE, TRUE, absolute, bounds, hull, number, test, text

ANY_BONUS = Number(-limits.STORED, limits.STORED)


def is_plain(dice: Expr, tables: Mapping[str, Table]) -> bool:
    """Whether it is sure to hold dice of one size and no bonus."""
    match dice:
        case Constant(_, str(text)):
            return text.isalnum()
        case Column(_, Expr(Option(table)), name):
            at = [column.name for column in tables[table].columns].index(name)
            return all(str(row.cells[at]).isalnum() for row in tables[table].rows)
    return False


def _added(left: Expr, right: Expr) -> Expr:
    a, b = bounds(left), bounds(right)
    return Apply(Number(a.low + b.low, a.high + b.high), "add", (left, right))


def with_bonus(total: Expr, pool: Expr) -> Expr:
    return _added(total, bonus) if (bonus := bonus_of(pool)) else total


def bonus_of(pool: Expr) -> Expr | None:
    """None if it has none, or if to work it out would throw dice a second time."""
    match pool:
        case Local():
            return pool.bonus
        case Apply(_, "explode" | "compound" | "reroll" | "checked", (inner, *_)):
            return bonus_of(inner)
        case Apply(_, "concat", (first, *rest)):
            bonus = bonus_of(first)
            for part in rest:
                bonus = with_bonus(bonus, part) if bonus else bonus_of(part)
            return bonus
        case Apply(_, "if", (when, yes, no)):
            one, other = bonus_of(yes), bonus_of(no)
            if one == other:
                return one
            if not when.throws:
                bonuses = one or number(0), other or number(0)
                return Apply(hull(*map(bounds, bonuses)), "if", (when, *bonuses))
        case Apply(_, "flatten", (Each(_, Apply(_, "dice_parts", (dice,)), _, Apply(_, _, (count, _))),)):
            bonus = Apply(ANY_BONUS, "dice_bonus", (dice,))
            match count:
                case Apply(_, "multiply", (times, _)) if bounds(times).low < 1:
                    return Apply(ANY_BONUS, "if", (test(">", times, number(0)), bonus, number(0)))
            return bonus
        case Apply(_, "flatten", (Each(Collection(_, fewest, most), items, item, body),)):
            if not items.throws and (each := bonus_of(body)):
                reach = min(most * max(-bounds(each).low, bounds(each).high), limits.STORED * limits.DICE)
                every = Each(Collection(each.type, fewest, most), items, item, each)
                return Apply(Number(-reach, reach), "sum", (every,))
    return None


def shown_with_bonus(faces: Expr, bonus: Expr) -> Expr:
    """As in "4, 2 + 3"."""
    sign = Apply(TEXT, "if", (test("<", bonus, number(0)), text(" - "), text(" + ")))
    told = Apply(TEXT, "text", (sign, Apply(TEXT, "show", (absolute(bonus),))))
    return Apply(TEXT, "text", (faces, Apply(TEXT, "if", (test("==", bonus, number(0)), text(""), told))))


def named_bonus(let: Let, bonus: Expr | None, name: str) -> tuple[list[Let], Local]:
    """The let, and one for its bonus if it has one, which so stays as it was at the throw."""
    if not bonus:
        return [let], Local(let.type, let.name)
    beside = Let(
        name, f"{let.label} bonus", bonus, hull(bounds(bonus), ANY_BONUS), style="hidden", span=let.span
    )
    return [replace(let, bonus=name), beside], Local(let.type, let.name, Local(beside.type, name))


def has_bonus(value: Expr, scope: Scope) -> bool:
    """Whether a bonus goes into this number."""
    bindings = [b for b in scope.names.values() if isinstance(b.value, Local)]
    lets = {name: b.definition for b in bindings if b.definition for name in b.value.locals}
    bonuses = [bonus_of(b.value) for b in bindings]
    seen, pending = set(), [value]
    while pending:
        for part in pending.pop().walk():
            if part in bonuses or (isinstance(part, Apply) and part.op == "dice_bonus"):
                return True
            if isinstance(part, Call | Local) and part not in seen:
                seen.add(part)
                inner = scope.context.rules[part.rule].body if isinstance(part, Call) else lets.get(part.name)
                pending += [inner] if inner else []
    return False


class Guard:
    """Marks each throw of dice whose bonus none of these expressions reads."""

    def __init__(self, exprs: Iterable[Expr], tables: Mapping[str, Table]) -> None:
        parts = (part for expr in exprs for part in expr.walk())
        self.read = [
            part.arguments[0] for part in parts if isinstance(part, Apply) and part.op == "dice_bonus"
        ]
        self.tables = tables

    def expression(self, expr: Expr) -> Expr:
        match expr:
            case Each(_, Apply(_, "dice_parts") as parts):
                return replace(expr, items=self._alone(parts, FALSE))
            case Apply(_, "throw", (count, Apply(_, "dice_sides") as sides)) if not sides.throws:
                return replace(expr, arguments=(self.expression(count), self._alone(sides, TRUE)))
        return expr.rebuilt(self.expression) if expr.throws else expr

    def _alone(self, reading: Apply, one_size: Expr) -> Expr:
        (dice,) = reading.arguments
        if dice in self.read or is_plain(dice, self.tables):
            return reading
        return replace(reading, arguments=(Apply(DICE, "dice_alone", (dice, one_size)),))

    def step(self, step: Step) -> Step:
        if any(expr.throws for expr in step.expressions):
            step = rewritten(step, self.expression)
        return replace(step, steps=tuple(map(self.step, step.steps))) if isinstance(step, Block) else step


def guard_for(steps: Sequence[Step], conditions: Sequence[Expr], tables: Mapping[str, Table]) -> Guard:
    """A pool's bonus counts as read if the pool is a result, or is left whole for another roll to read."""
    every = list(all_steps(steps))
    pools = [step for step in every if isinstance(step, Let) and step.bonus]
    bonuses = {pool.bonus for pool in pools}
    unread = {step.name: step.value for step in every if isinstance(step, Let) and step.name in bonuses}
    exprs = [
        *conditions,
        *expressions_of(*(s for s in every if not (isinstance(s, Let) and s.name in unread))),
    ]
    for pool in reversed(pools):
        names = frozenset[str]().union(*(expr.locals for expr in exprs))
        if pool.bonus in unread and (pool.result or pool.bonus in names or pool.name not in names):
            exprs.append(unread.pop(pool.bonus))
    return Guard(exprs, tables)
