"""Rolls, actions and follow-ups.

A roll checks its `inputs`, runs its `body`, pays its `costs` and applies its `effects`, whole or not at all.
The body reads the character as it was at the throw; costs and effects read it as it is by then. A roll is
refused if the character breaks a hard rule before or after it, and an action if it does so after.

A follow-up undoes the roll's `effects`, checks its `offered` conditions and its `asks`, runs `before`,
runs the body again, runs `after`, and applies the roll's effects anew. Its own steps read the character as
it is by then. In the second run of the body, a let that is `kept` has the value that it was left with,
unless the follow-up lists it as `redone`.

A roll that builds on another holds that roll's steps among its own.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

from .character import Named, Slot
from .expressions import Column, Expr
from .types import Row, Type


@dataclass(frozen=True)
class Step:
    @property
    def expressions(self) -> tuple[Expr, ...]:
        return tuple(part for part in vars(self).values() if isinstance(part, Expr))

    def substituted(self, values: dict[str, Expr]) -> Self:
        def changed(part: object) -> Any:
            if isinstance(part, Expr | Step):
                return part.substituted(values)
            if isinstance(part, Place):
                return replace(part, key=changed(part.key), row=changed(part.row))
            return tuple(map(changed, part)) if isinstance(part, tuple) else part

        return replace(self, **{name: changed(part) for name, part in vars(self).items()})


@dataclass(frozen=True)
class Let(Step):
    name: str
    label: str
    value: Expr
    type: Type  # of the local: wider than the value's, if follow-ups can change it
    result: bool = False
    kept: bool = False  # it throws dice or a follow-up sets it, in a roll that has follow-ups
    style: str = ""  # "tracker" sends it to the turn tracker; "hidden" keeps it off the chat card
    doc: str = ""
    origin: str | None = None  # the roll that it comes from, if that is another
    made_up: bool = False  # the checker named it, not the designer


@dataclass(frozen=True)
class Require(Step):
    condition: Expr
    message: Expr
    made_up: bool = False  # it stands for a cost or a limit, which the rulebook tells in its own words


@dataclass(frozen=True)
class Say(Step):
    """A sentence of the roll's text. Empty ones are left out, and a full stop is put between two."""

    text: Expr


@dataclass(frozen=True)
class Place:
    """Where a change goes: a field, an entry `key` of an indexed field, or a column of the `row`."""

    name: str
    key: Expr | None = None
    row: Expr | None = None


@dataclass(frozen=True)
class Change(Step):
    """`spend` and `set` refuse outside the place's range. `gain` and `lose` stop at its ends."""

    verb: Literal["spend", "gain", "lose", "set"]
    place: Place
    value: Expr  # a negative amount is refused by `spend`

    @property
    def expressions(self) -> tuple[Expr, ...]:
        return tuple(part for part in (self.place.row, self.place.key, self.value) if part)


@dataclass(frozen=True)
class AddRow(Step):
    list: str
    columns: tuple[str, ...]
    values: tuple[Expr, ...]

    @property
    def expressions(self) -> tuple[Expr, ...]:
        return self.values


@dataclass(frozen=True)
class DropRows(Step):
    list: str
    rows: Expr


@dataclass(frozen=True)
class Assign(Step):
    """A follow-up gives a new value to an input, a kept let or a counter."""

    name: str
    value: Expr


@dataclass(frozen=True)
class ChangeDice(Step):
    """A follow-up changes `dice` in each of the kept `pools`. "add" appends them to its one pool.

    A die keeps its place and identity. "reroll" gives it a new natural face too. "turn" gives it `face`,
    in which the local `item` is the die, and refuses a face that the die doesn't have.
    """

    verb: Literal["turn", "drop", "add", "reroll"]
    pools: tuple[str, ...]
    dice: Expr
    item: str = ""
    face: Expr | None = None


@dataclass(frozen=True)
class Block(Step):
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class When(Block):
    condition: Expr


@dataclass(frozen=True)
class ForEach(Block):
    items: Expr
    item: str


@dataclass(frozen=True)
class FollowUp(Named):
    """It is on offer if `offered` holds, which reads no ask and covers its limit and fixed costs."""

    offered: tuple[Require, ...]
    asks: tuple[Slot, ...]
    before: tuple[Step, ...]
    after: tuple[Step, ...]
    redone: tuple[str, ...]
    limit: int | None = None


@dataclass(frozen=True)
class Use:
    """Where a roll builds on another, for the rulebook. A `label` is that of the let which names it."""

    roll: str
    label: str
    when: Expr | None
    arguments: tuple[tuple[str, Expr], ...]  # the local that holds each, by its name in the other roll
    steps: tuple[Step, ...]  # that it brought into the body, the costs and the effects


@dataclass(frozen=True)
class Roll(Named):
    """The steps of `body` that need no dice come first, so a refusal comes before any throw.

    A roll of a `list` has that list's row as its first input. `counters` are locals that start at 0.
    """

    action: bool
    inputs: tuple[Slot, ...]
    body: tuple[Step, ...]
    costs: tuple[Step, ...] = ()
    effects: tuple[Step, ...] = ()
    follow_ups: tuple[FollowUp, ...] = ()
    counters: tuple[str, ...] = ()
    list: str | None = None
    hidden: bool = False  # other rolls build on it; it gets no button unless the sheet places one
    uses: tuple[Use, ...] = ()

    @cached_property
    def lets(self) -> dict[str, Let]:
        return {step.name: step for step in self.body if isinstance(step, Let)}

    @cached_property
    def random_lets(self) -> frozenset[str]:
        """Those that throw dice, or read one that does."""
        names: set[str] = set()
        for let in self.lets.values():
            if let.value.throws or not names.isdisjoint(let.value.locals):
                names.add(let.name)
        return frozenset(names)

    @cached_property
    def overwrites(self) -> tuple[str, ...]:
        """The fields, and columns as `list.column`, that its effects `set` whatever they held.

        Undoing takes back a number's change by its amount. These it puts back only if they have stayed so.
        """
        names = []
        for step in all_steps(self.effects if self.follow_ups else ()):
            if isinstance(step, Change) and step.verb == "set":
                name, row = step.place.name, step.place.row
                read = (
                    {part.name for part in step.value.walk() if isinstance(part, Column)}
                    if row
                    else step.value.fields
                )
                if name not in read:
                    names.append(f"{row.type.list}.{name}" if row and isinstance(row.type, Row) else name)
        return tuple(dict.fromkeys(names))

    @cached_property
    def results(self) -> dict[str, Let]:
        return {name: step for name, step in self.lets.items() if step.result}


def all_steps(steps: Iterable[Step]) -> Iterator[Step]:
    """Each step, and those inside it."""
    for step in steps:
        yield step
        if isinstance(step, Block):
            yield from all_steps(step.steps)
