"""Where the dice of a pool come from, and where added dice join it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..model import (
    PICKING,
    THROWING,
    Apply,
    Call,
    Collection,
    Die,
    Each,
    Expr,
    Local,
    Rank,
    Rule,
    Type,
    Where,
)


def holds_dice(type: Type) -> bool:
    return holds_dice(type.item) if isinstance(type, Collection) else isinstance(type, Die)


def picked_from(pool: Expr) -> Expr | None:
    """The pool that it picks some dice from, if that is all it does."""
    picks = isinstance(pool, Where | Rank) or (isinstance(pool, Apply) and pool.op in PICKING)
    return pool.children[0] if picks else None


def deciders(expr: Expr) -> frozenset[str]:
    """The locals that have a say in which dice it throws."""
    if not expr.throws:
        return frozenset()
    if (isinstance(expr, Apply) and expr.op in THROWING) or (isinstance(expr, Call) and expr.rule_throws):
        return expr.locals
    first, *rest = expr.children
    guards = isinstance(expr, Each) or (isinstance(expr, Apply) and expr.op in ("if", "and", "or"))
    guard = first.locals if guards and any(part.throws for part in rest) else frozenset()
    return guard.union(*map(deciders, expr.children)) & expr.locals


def sources(dice: Iterable[Expr], values: Mapping[str, Sequence[Expr]]) -> set[str]:
    """The locals that these dice can come from. `values` has all that each local can stand for."""
    found: set[str] = set()
    pending = list(dice)
    while pending:
        expr = pending.pop()
        if isinstance(expr, Each):
            pending.append(expr.body.substituted({expr.item: expr.items}))
        elif not isinstance(expr, Local):
            among = picked_from(expr)
            pending += [among] if among else [part for part in expr.children if holds_dice(part.type)]
        elif expr.name not in found:
            found.add(expr.name)
            pending += values.get(expr.name, ())
    return found


class Origin(NamedTuple):
    """`names` are the locals that a pool only picks from. "" stands for dice that it gathers itself."""

    names: frozenset[str]
    picks: bool


class Joiner:
    def __init__(self, rules: Mapping[str, Rule], lets: Mapping[str, Expr]) -> None:
        self.rules = rules
        self.lets: dict[str, Origin] = {}
        for name, value in lets.items():
            if holds_dice(value.type):
                names, picks = self.origin(value)
                self.lets[name] = Origin(frozenset(each or name for each in names), picks)

    def origin(self, pool: Expr, in_rule: bool = False) -> Origin:
        """Outside a rule, the names are lets that gather their own dice."""
        if among := picked_from(pool):
            return Origin(self.origin(among, in_rule).names, True)
        match pool:
            case Local(_, name) if in_rule or name not in self.lets:
                return Origin(frozenset([name]), False)
            case Local(_, name):
                return self.lets[name]
            case Apply(_, "if", (_, *ways)):
                return _merged([self.origin(way, in_rule) for way in ways])
            case Call(_, name, arguments):
                rule = self.rules[name]
                given = {
                    parameter.name: value for parameter, value in zip(rule.parameters, arguments, strict=True)
                }
                names, picks = self.origin(rule.body, in_rule=True)
                own = Origin(frozenset([""]), False)
                ways_in = [self.origin(given[each], in_rule) if each else own for each in names]
                return _merged([*ways_in, Origin(frozenset(), picks)])
        return Origin(frozenset([""]), False)

    def home(self, pool: Local) -> str | None:
        """The let that dice join if they are added to the pool. None if that depends on a condition."""
        names = self.origin(pool).names
        return next(iter(names)) if len(names) == 1 else None


def _merged(ways: list[Origin]) -> Origin:
    """A choice among pools that picks no dice gathers its own."""
    names, picks = frozenset[str]().union(*(way.names for way in ways)), any(way.picks for way in ways)
    return Origin(names if picks or len(names) == 1 else frozenset([""]), picks)
