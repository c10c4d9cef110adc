"""The places on a character that an expression reads, or that a change writes."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..model import (
    AddRow,
    Apply,
    Call,
    Change,
    CharacterChange,
    Column,
    Constant,
    Expr,
    Field,
    Row,
    Rule,
    Slot,
    Step,
    all_steps,
)


class Spot(NamedTuple):
    """A field, the set of a list's rows, or `list.column`. Without an `entry`, it is every entry."""

    name: str
    entry: str | None = None


Spots = frozenset[Spot]


def overlap(some: Iterable[Spot], others: Spots) -> bool:
    return any(
        a.name == b.name and (a.entry == b.entry or not (a.entry and b.entry)) for a in some for b in others
    )


def is_cost(step: Step) -> bool:
    return isinstance(step, Change) and step.verb in ("spend", "mark")


def holds_cost(step: Step) -> bool:
    return any(map(is_cost, all_steps([step])))


def spot_of(step: CharacterChange) -> Spot:
    if not isinstance(step, Change):
        return Spot(step.list)
    name, key, row = step.place.name, step.place.key, step.place.row
    if row and isinstance(row.type, Row):
        return Spot(f"{row.type.list}.{name}")
    return Spot(name, str(key.value) if isinstance(key, Constant) else None)


class Store:
    """What a game's characters store. `slots` has the fields, and the columns as `list.column`."""

    def __init__(self, rules: Mapping[str, Rule], slots: Mapping[str, Slot]) -> None:
        self.rules, self.slots = rules, slots
        self._rules: dict[str, Spots] = {}
        # What each follows: a number follows its range, and a column the columns that its default reads.
        self.followed = {
            name: reads
            for name, slot in slots.items()
            if (
                reads := self.reads(slot.low, slot.high).union(
                    Spot(f"{name.partition('.')[0]}.{column}") for column in slot.follows
                )
            )
        }

    def reads(self, *exprs: Expr | None) -> Spots:
        found: set[Spot] = set()
        pending = [expr for expr in exprs if expr]
        while pending:
            match expr := pending.pop():
                case Apply(_, "lookup", (Field(_, name), Constant(_, key))):
                    found.add(Spot(name, str(key)))
                    continue
                case Field(_, name):
                    found.add(Spot(name))
                case Column(_, Expr(Row(rows)), name):
                    found.add(Spot(f"{rows}.{name}"))
                case Call(_, name):
                    if name not in self._rules:
                        self._rules[name] = self.reads(self.rules[name].body)
                    found |= self._rules[name]
            pending += expr.children
        return frozenset(found)

    def followers(self, spots: Iterable[Spot]) -> Spots:
        """What can follow when these change."""
        found: set[Spot] = set()
        moved = frozenset(spots)
        while (
            moved := frozenset(Spot(name) for name, reads in self.followed.items() if overlap(reads, moved))
            - found
        ):
            found |= moved
        return frozenset(found)

    def writes(self, *steps: Step) -> Spots:
        spots = [spot_of(step) for step in all_steps(steps) if isinstance(step, CharacterChange)]
        return self.followers(spots).union(spots)

    def limits(self, step: CharacterChange) -> Spots:
        """What the range of its place reads, and the defaults that follow it or that its new row takes."""
        if isinstance(step, AddRow):
            slots = [slot for name, slot in self.slots.items() if name.startswith(f"{step.list}.")]
            parts = [part for slot in slots for part in (slot.low, slot.high, slot.choices, slot.default)]
            return frozenset(spot for spot in self.reads(*parts) if not spot.name.startswith(f"{step.list}."))
        slot = self.slots.get(spot_of(step).name)
        if not slot:
            return frozenset()
        following = [self.slots[spot.name] for spot in self.followers([spot_of(step)])]
        settings = [(each.default, each.low, each.high, each.choices) for each in following if each.follows]
        others = self.reads(*(part for some in settings for part in some)) - {spot_of(step)}
        return self.reads(slot.low, slot.high, slot.choices) | others
