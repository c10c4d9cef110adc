"""The bonus of dice such as `1d8+3`. It is no die: it counts once in the total of the pool that they throw.

A pool that picks among those dice has no bonus. A throw whose bonus would be lost refuses dice that have one.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce

from ... import limits
from ...model import (
    TEXT,
    Apply,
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
    Table,
)
from ..context import Scope
from .arithmetic import absolute, bounds, hull, number, test, text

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


def _added(left: Expr, right: Expr) -> Apply:
    a, b = bounds(left), bounds(right)
    return Apply(Number(a.low + b.low, a.high + b.high), "add", (left, right))


def with_bonus(total: Expr, pool: Expr) -> Expr:
    return replace(_added(total, bonus), implied=True) if (bonus := bonus_of(pool)) else total


def bonus_of(pool: Expr) -> Expr | None:
    """None if it has none, or if to work it out would throw dice a second time."""
    match pool:
        case Local():
            return pool.bonus
        case Apply(_, "explode" | "compound" | "reroll" | "checked", (inner, *_)):
            return bonus_of(inner)
        case Apply(_, "concat", parts) if some := list(filter(None, map(bonus_of, parts))):
            return reduce(_added, some)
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
    ending = Apply(TEXT, "if", (test("==", bonus, number(0)), text(""), told))
    return Apply(TEXT, "text", (faces, ending), implied=True)


def named_bonus(let: Let, bonus: Expr | None, name: str) -> tuple[list[Let], Local]:
    """The let, and one for its bonus if it has one, which so stays as it was at the throw."""
    if not bonus:
        return [let], Local(let.type, let.name)
    beside = Let(
        name, f"{let.label} bonus", bonus, hull(bounds(bonus), ANY_BONUS), span=let.span, implied=True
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
