"""Where dice have a say. Nothing there may be refused."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..model import Expr, ForEach, Step, Turn, When, expressions_of
from .places import Spots, Store, overlap


@dataclass(frozen=True)
class Chance:
    """The locals and places that depend on dice. If it is `guarded`, so does being there at all."""

    store: Store
    names: frozenset[str] = frozenset()
    spots: Spots = frozenset()
    guarded: bool = False

    def decides(self, *exprs: Expr | None) -> bool:
        return any(
            expr and (expr.throws or not self.names.isdisjoint(expr.locals)) for expr in exprs
        ) or bool(self.spots and overlap(self.store.reads(*exprs), self.spots))

    def over(self, item: str, items: Expr) -> "Chance":
        """Within a loop."""
        if self.decides(items):
            return replace(self, names=self.names | {item}, guarded=True)
        return replace(self, names=self.names - {item})

    def under(self, condition: Expr) -> "Chance":
        return replace(self, guarded=True) if self.decides(condition) else self

    def inside(self, step: When | ForEach | Turn) -> "Chance":
        if isinstance(step, When):
            return self.under(step.condition)
        return self.over(step.item, step.items if isinstance(step, ForEach) else step.dice)


@dataclass(eq=False)
class Line:
    """A step where it stands: `within` some blocks, the outermost first."""

    step: Step
    chance: Chance
    within: tuple["Line", ...]
    lines: list["Line"] = field(default_factory=list)

    @property
    def is_random(self) -> bool:
        return self.chance.guarded or self.chance.decides(*expressions_of(self.step))

    @cached_property
    def expressions(self) -> list[Expr]:
        """Its own, and those of the blocks around it."""
        return expressions_of(*(line.step for line in self.within), self.step)

    @cached_property
    def locals(self) -> frozenset[str]:
        items = [line.step.item for line in (*self.within, self) if isinstance(line.step, ForEach | Turn)]
        return frozenset[str]().union(*(expr.locals for expr in self.expressions)).difference(items)


def all_lines(lines: Iterable[Line]) -> Iterator[Line]:
    for line in lines:
        yield line
        yield from all_lines(line.lines)
