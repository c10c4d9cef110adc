"""Finds faces that don't fit where they are used, when nothing but plain dice decides a number."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...model import (
    Apply,
    Call,
    Collection,
    Constant,
    Die,
    Expr,
    Let,
    Local,
    Loop,
    Number,
    Rank,
    Rule,
    Step,
    Where,
    expressions_of,
)


class Extent(NamedTuple):
    """The least and the most that a number can be, or each die of a pool. Both do come up."""

    low: int
    high: int
    dice: int = 1
    lets: frozenset[str] = frozenset()  # that it reads: two readings of one throw are not independent
    gaps: bool = False


class Misfits:
    def __init__(self, rules: Mapping[str, Rule], names: Mapping[str, Extent] | None = None) -> None:
        self.rules, self.names = rules, dict(names or {})

    def of(self, step: Step) -> list[str]:
        """Takes a roll's steps in order."""
        found = [message for expr in expressions_of(step) for message in self.within(expr)]
        if isinstance(step, Let) and (extent := self.extent(step.value)):
            self.names[step.name] = extent._replace(lets=extent.lets | {step.name})
        return found

    def within(self, expr: Expr) -> Iterator[str]:
        """What stands behind a condition may never meet the face that doesn't fit."""
        guards = isinstance(expr, Loop) or (isinstance(expr, Apply) and expr.op in ("if", "and", "or"))
        for child in expr.children[:1] if guards else expr.children:
            yield from self.within(child)
        match expr:
            case Apply(
                _, "within", (value, Constant(_, int(low)), Constant(_, int(high)), Constant(_, what))
            ):
                if (has := self.extent(value)) and has.low < has.high and (has.low < low or has.high > high):
                    shown = has.high if has.high > high else has.low
                    subject = str(what)[0].lower() + str(what)[1:]
                    yield f"{subject} must be from {low} to {high}, and they can make it {shown}"
            case Apply(_, "divide" | "modulo", (_, divisor)):
                if (
                    (has := self.extent(divisor))
                    and has.low < has.high
                    and has.low <= 0 <= has.high
                    and not has.gaps
                ):
                    yield "they can make this divide by 0"
            case Call(_, name, arguments):
                rule = self.rules[name]
                given = {
                    p.name: has
                    for p, a in zip(rule.parameters, arguments, strict=True)
                    if (has := self.extent(a))
                }
                yield from Misfits(self.rules, given).within(rule.body) if given else ()

    def extent(self, expr: Expr) -> Extent | None:
        match expr:
            case Constant(Number(), int(value)):
                return Extent(value, value)
            case Local(_, name):
                return self.names.get(name)
            case Apply(Collection(Die(face)), "throw", (Constant(_, int(count)), Constant(kind))):
                return Extent(face.low, face.high, count, gaps=not isinstance(kind, Number))
            case Rank(_, items, _, Constant(_, int(count))) if pool := self.extent(items):
                return pool._replace(dice=max(0, min(count, pool.dice)))
            case Apply(_, "total", (items,)) if pool := self.extent(items):
                return pool._replace(low=pool.low * pool.dice, high=pool.high * pool.dice, dice=1)
            case Apply(_, "count", (Where(_, items, item, test),)) if pool := self.extent(items):
                return (
                    Extent(0, pool.dice, 1, pool.lets) if test.locals == {item} and not test.fields else None
                )
            case Apply(_, "add" | "subtract" | "multiply" as op, (left, right)):
                one, other = self.extent(left), self.extent(right)
                if one and other and one.lets.isdisjoint(other.lets):
                    pairs = [(a, b) for a in one[:2] for b in other[:2]]
                    ends = [a + b if op == "add" else a - b if op == "subtract" else a * b for a, b in pairs]
                    gaps = one.gaps or other.gaps or op == "multiply"
                    return Extent(min(ends), max(ends), 1, one.lets | other.lets, gaps)
        return None
