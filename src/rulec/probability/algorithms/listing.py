"""Lists the ways in which dice can fall, for rules that statistics can't capture.

It begins with the boldest `Order`. Guards watch each use of the order of the dice, and ask for the next
one when that use could tell two dice apart.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from enum import IntEnum
from itertools import combinations_with_replacement, groupby, product
from math import comb, factorial, prod
from typing import Any, TypeAlias

from ..budget import Budget
from ..graph.nodes import Variable
from ..values import SERIAL_BITS, Handfuls, ReplanError, TrackedDie, frozen
from .convolution import die_by_die
from .scoring import Marks
from .single_die import Explosion, Terms, changes, landings, unthrown
from .weights import Powers

Ways: TypeAlias = list[tuple[list[Any], int]]
Kind: TypeAlias = Callable[[TrackedDie], Hashable]
_BITS_A_DIE = 500  # of memory, in a distribution's key


class Order(IntEnum):
    NONE = 0  # only how many dice of each kind there are
    THROWS = 1  # and which handful each belongs to
    FULL = 2


def make_room_for(ways: float, dice: int, budget: Budget) -> None:
    budget.hold(ways, _BITS_A_DIE * (dice + 3))


def _afford(ways: float, dice: int, budget: Budget) -> None:
    make_room_for(ways, dice, budget)
    budget.spend(ways * (25 + 8 * dice))


def _numbering(throw: int) -> Callable[[Iterable[TrackedDie]], list[TrackedDie]]:
    """Gives dice their serials. The ways for one throw to fall share their dice, to save room."""
    made: dict[tuple[int, int], TrackedDie] = {}

    def numbered(dice: Iterable[TrackedDie]) -> list[TrackedDie]:
        return [
            made.get(key := (n, id(d))) or made.setdefault(key, d.showing(d.face, d.natural, n))
            for n, d in enumerate(dice, throw << SERIAL_BITS)
        ]

    return numbered


def _kinds(dice: Iterable[tuple[TrackedDie, int]], kind: Kind) -> list[tuple[TrackedDie, int]]:
    """One die of each kind, with the weight of them all."""
    found: dict[Hashable, tuple[TrackedDie, int]] = {}
    for die, weight in dice:
        first, before = found.get(key := kind(die), (die, 0))
        found[key] = first, before + weight
    return list(found.values())


def _ways(choices: Sequence[tuple[Any, int]], count: int, ordered: bool, budget: Budget) -> Ways:
    """The ways to choose so many times."""
    options = len(choices)
    _afford(options**count if ordered else comb(count + options - 1, min(count, options - 1)), count, budget)
    ways = []
    picks = range(options)
    for picked in product(picks, repeat=count) if ordered else combinations_with_replacement(picks, count):
        weight = prod([choices[pick][1] for pick in picked])
        if not ordered:
            weight *= factorial(count) // prod([factorial(len([*same])) for _, same in groupby(picked)])
        ways.append(([choices[pick][0] for pick in picked], weight))
    return ways


def _all_together(parts: Sequence[Ways], budget: Budget) -> Ways:
    if len(parts) == 1:
        return parts[0]
    _afford(prod(map(len, parts)), sum([len(part[0][0]) for part in parts]), budget)
    return [([x for some, _ in way for x in some], prod([w for _, w in way])) for way in product(*parts)]


def thrown(handfuls: Handfuls, throw: int, kind: Kind, order: Order, budget: Budget) -> Ways:
    parts = [
        _ways(_kinds(landings(unthrown(faces, throw), budget), kind), count, order == Order.FULL, budget)
        for count, faces in handfuls
    ]
    numbered = _numbering(throw)
    return [(numbered(dice), weight) for dice, weight in _all_together(parts, budget)]


def bag(powers: Powers, marks: Marks, throw: int, budget: Budget) -> Ways:
    """`powers` are the marks of the dice that each first die leads to."""
    dice = sum([count for _, count in powers])
    for weights, count in powers:
        # Dice that explode can add up to the same marks in many ways, so they are counted as they come.
        if all(marked.bit_count() <= 1 for marked in weights):
            make_room_for(comb(count + len(weights) - 1, min(count, len(weights) - 1)), dice, budget)
    found = die_by_die(powers, marks.bits + _BITS_A_DIE * dice, budget)
    _afford(len(found), max(dice, len(marks.parted(max(found))[1])), budget)
    numbered = _numbering(throw)
    return [(numbered([marks.items[n] for n in marks.parted(m)[1]]), w) for m, w in found.items()]


def changed(
    pool: Sequence[TrackedDie], op: str, terms: Terms, kind: Kind, order: Order, budget: Budget
) -> Ways:
    """After "again", "reroll" or "compound". Dice of one kind and throw take their new faces in any order."""
    alike: dict[Hashable, list[int]] = {}
    if op == "again":  # of a die that is chosen twice, only the last throw stands
        pool = [*dict.fromkeys(pool)]
    for at, die in enumerate(pool):
        key = die.serial >> SERIAL_BITS, die.faces, die.extra, die.ancestry, kind(die), die.is_on(terms.on)
        if op == "again" or key[-1]:
            alike.setdefault(key[:4] if op != "compound" else (key, die.face, die.natural), []).append(at)
    places = [at for some in alike.values() for at in some]
    parts = [
        _ways(_kinds(changes(op, pool[some[0]], terms, budget), kind), len(some), order == Order.FULL, budget)
        for some in alike.values()
    ]
    ways = []
    for dice, weight in _all_together(parts, budget):
        after = list(pool)
        for at, die in zip(places, dice, strict=True):
            after[at] = pool[at].showing(die.face, die.natural)
        ways.append((after, weight))
    return ways


def exploded(
    pool: Sequence[TrackedDie],
    explode: Variable,
    terms: Terms,
    traced: bool,
    kind: Kind,
    order: Order,
    budget: Budget,
) -> Ways:
    marks, in_order = Marks(0, single=False, kind=kind), order == Order.FULL
    explosion = Explosion(explode, terms, traced, lambda die: {(marks(die),) if in_order else marks(die): 1})
    parents = [die for die in pool if explosion.room(die)]
    chains = [explosion.after(die, explosion.room(die), budget) for die in parents]
    if not in_order:
        counts = Counter(map(id, chains))
        powers = [(found, counts.pop(id(found))) for found in chains if id(found) in counts]
        return [([*pool, *extra], weight) for extra, weight in bag(powers, marks, explode.throw, budget)]
    ways, numbered = [], _numbering(explode.throw)
    for way, weight in _all_together([[([path], w) for path, w in some.items()] for some in chains], budget):
        depth = max(map(len, way), default=0)
        waves = [(at, path[wave]) for wave in range(depth) for at, path in enumerate(way) if path[wave:]]
        budget.spend((60 if traced else 10) * len(waves))
        extra, latest = numbered([marks.items[marks.parted(mark)[1][0]] for _, mark in waves]), list(parents)
        for number, (at, _) in enumerate(waves) if traced else ():
            latest[at] = extra[number] = extra[number].descending_from(latest[at])
        ways.append(([*pool, *extra], weight))
    return ways


def drawn(values: Sequence[dict[Any, int]], budget: Budget) -> Ways:
    """One value from each distribution."""
    return _all_together([[([value], weight) for value, weight in some.items()] for some in values], budget)


class Guard:
    """`kind` is None for items that are no dice, whose throws can't be told."""

    def __init__(self, kind: Kind | None, order: Order) -> None:
        self.kind, self.order = kind, order

    def in_sequence(self, items: Iterable[Any]) -> None:
        """The order of these items is about to be used."""
        seen: dict[Hashable, Hashable] = {}
        for item in items:
            throw = None
            if self.kind and self.order == Order.THROWS:
                throw = item.serial >> SERIAL_BITS, None if item.extra else item.faces
            kind = (self.kind or frozen)(item)
            if seen.setdefault(throw, kind) != kind:
                raise ReplanError(order=True)

    def in_ranks(self, items: Sequence[Any], count: int, key: Callable[[Any], Any], highest: bool) -> None:
        for _, tied in groupby(sorted(items, key=key, reverse=highest), key):
            if count <= 0:
                break
            count -= len(equals := list(tied))
            if equals[1:]:
                self.in_sequence(equals)
