"""Works out which throws have to wait for others, so that the rest can go to Roll20 together.

A throw's wave is 0 if nothing about it depends on dice, and otherwise one more than the latest that it does.
"""

from collections.abc import Iterable

from rulec.core.nodes import Attribute, Do, For, If, Method, Set, Statement, Throw, ThrowingCall
from rulec.core.program import Program, RollClass
from rulec.model import Apply, Each, Expr, Local


class _Run:
    """Goes through a function. `waves` gets the wave of each site that it comes to."""

    def __init__(self, program: Program, waves: dict[int, int], first_site: int | None = 0) -> None:
        self.program, self.waves, self.first_site = program, waves, first_site
        self.known: dict[str, int] = {}  # how many waves it takes to know each variable and attribute

    def statements(self, statements: Iterable[Statement], floor: int, roll: RollClass) -> None:
        """It takes `floor` waves to know that they are reached."""
        for statement in statements:
            if isinstance(statement, Set):
                needed = self.needed(statement.value, floor)
                self.known |= {
                    each.name: max(needed, self.known.get(each.name, 0)) for each in statement.targets
                }
            elif isinstance(statement, If):
                self.statements(
                    (*statement.then, *statement.otherwise), self.needed(statement.condition, floor), roll
                )
            elif isinstance(statement, For):
                self.statements(statement.body, self.needed(statement.items, floor), roll)
            elif isinstance(statement, Do):
                self.needed(call := statement.expr, floor)
                if isinstance(call, Method) and call.kind == "score" and roll.base:
                    base = self.program.rolls[roll.base]
                    self.statements(base.methods["score", ""].body, floor, base)

    def needed(self, expr: Expr, floor: int) -> int:
        """How many waves it takes to know its value."""
        if isinstance(expr, Local | Attribute):
            return max(floor, self.known.get(expr.name, 0))
        if isinstance(expr, Each) or (isinstance(expr, Apply) and expr.op in ("if", "and", "or")):
            floor = self.needed(expr.children[0], floor)
            return max(self.needed(child, floor) for child in expr.children[1:])
        parts = [self.needed(child, floor) for child in expr.children]
        needed = max([floor, *parts])
        if isinstance(expr, ThrowingCall):
            rule = self.program.rules[expr.rule]
            inner = _Run(
                self.program,
                self.waves,
                None if self.first_site is None or expr.site is None else self.first_site + expr.site,
            )
            inner.known = {each.name: wave for each, wave in zip(rule.parameters, parts, strict=False)}
            return inner.needed(rule.body, floor)
        if isinstance(expr, Throw):
            site = 0 if self.first_site is None else self.first_site + expr.site
            self.waves[site] = max(needed, self.waves.get(site, 0))
            return needed + 1
        return needed


def waves_of(program: Program, roll: RollClass) -> dict[int, int]:
    """By their sites, for the throws that have to wait."""
    run = _Run(program, {})
    run.statements(roll.methods["score", ""].body, 0, roll)
    return {site: wave for site, wave in run.waves.items() if wave}


def is_chained(program: Program, roll: RollClass, follow_up: str) -> bool:
    """Whether one of the follow-up's own throws has to wait for another."""
    while ("take", follow_up) not in roll.methods and roll.base:
        roll = program.rolls[roll.base]
    run = _Run(program, {})
    run.statements(roll.methods["take", follow_up].body, 0, roll)
    return any(run.waves.values())
