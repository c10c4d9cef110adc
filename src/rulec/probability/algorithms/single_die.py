"""What can become of one die. The engine's `Cup` does the same things by chance."""

from collections.abc import Callable, Container, Hashable, Sequence
from typing import Any, NamedTuple

from ..budget import Budget
from ..graph.graph import Graph
from ..graph.nodes import Variable
from ..values import SERIAL_BITS, TrackedDie
from .weights import added, mixed, reduced, tally

Worth = Callable[[TrackedDie], dict[Any, int]]


class Terms(NamedTuple):
    """Of a throw that a die sets off: the most in a row, and the faces that do it."""

    limit: int = 1
    on: Container[int] | None = None


def terms_of(graph: Graph, rethrow: Variable) -> Terms:
    return Terms(*[graph.values[part.name] for part in rethrow.operands[1:]])


def unthrown(faces: Sequence[int], throw: int) -> TrackedDie:
    return TrackedDie(throw << SERIAL_BITS, faces, 0, 0, False, throw)


def landings(die: TrackedDie, budget: Budget) -> list[tuple[TrackedDie, int]]:
    budget.spend(20 * die.sides)
    budget.hold(die.sides)
    return [(die.showing(face, face), weight) for face, weight in tally([(f, 1) for f in die.faces]).items()]


class Explosion:
    """The sum of what the extra dice are worth that a die sets off.

    If it is `traced`, each extra die has its lineage. If it is `resumed`, the limit counts from a die's own.
    """

    def __init__(self, explode: Variable, terms: Terms, traced: bool, worth: Worth) -> None:
        self.throw, self.resumed, self.terms = explode.throw, explode.reads_lineage, terms
        self.traced, self.worth = traced, worth
        self._found: dict[Hashable, dict[Any, int]] = {}

    def room(self, die: TrackedDie) -> int:
        """How many more dice it can lead to."""
        if not die.is_on(self.terms.on):
            return 0
        return self.terms.limit - len(die.lineage) if self.resumed else self.terms.limit

    def after(self, die: TrackedDie, room: int, budget: Budget) -> dict[Any, int]:
        extra = TrackedDie(self.throw << SERIAL_BITS, die.faces, 0, 0, True, die.origin)
        if self.traced:
            extra = extra.descending_from(die)
        if (key := (die.faces, die.origin, extra.ancestry, room)) not in self._found:
            if self.traced:
                self._found[key] = reduced(
                    mixed([self._line(*way, room - 1, budget) for way in landings(extra, budget)])
                )
            else:
                self._found[key] = chain(extra, room, self.terms.on, self.worth, budget)
        return self._found[key]

    def _line(self, die: TrackedDie, weight: int, room: int, budget: Budget) -> tuple[dict[Any, int], int]:
        worth = self.worth(die)
        if room and die.is_on(self.terms.on):
            more = self.after(die, room, budget)
            budget.spend(100 + 5 * len(worth) * len(more))
            budget.hold(len(worth) * len(more))
            worth = added(worth, more)
        return worth, weight


def chain(
    extra: TrackedDie, limit: int, on: Container[int] | None, worth: Worth, budget: Budget
) -> dict[Any, int]:
    """The sum of what the extra throws are worth, once a die has set them off. `limit` is at least 1."""
    parts: tuple[list[tuple[dict[Any, int], int]], ...] = ([], [])
    for die, weight in landings(extra, budget):
        parts[die.is_on(on)].append((worth(die), weight))
    last, (stop, go) = mixed([*parts[0], *parts[1]]), [mixed(part) for part in parts]
    stops, goes = [sum([weight for _, weight in part]) for part in parts]
    if limit == 1 or not go:
        return last
    throws, endings, so_far, entries = stops + goes, [(stop, stops * (stops + goes) ** (limit - 2))], go, 0
    for more in range(1, limit):
        ending = stop if more + 1 < limit else last
        budget.spend(len(so_far) * (len(go) + 2 * len(ending)) * 3)
        budget.hold(entries := entries + len(so_far) * len(ending) // 2)
        chance = goes**more * (stops * throws ** (limit - 2 - more) if ending is stop else 1)
        endings.append((added(so_far, ending), chance))
        so_far = added(so_far, go) if ending is stop else so_far
    return reduced(mixed([ending for ending in endings if ending[0]]))


def _rerolled(die: TrackedDie, terms: Terms, budget: Budget) -> list[tuple[TrackedDie, int]]:
    """A face that is thrown again stands only as the last throw. Any other can come at each of them."""
    ways = landings(die, budget)
    again = sum([weight for landed, weight in ways if landed.is_on(terms.on)])
    last: int = again ** (terms.limit - 1)
    at_any = sum([again**before * die.sides ** (terms.limit - 1 - before) for before in range(terms.limit)])
    return [(landed, weight * (last if landed.is_on(terms.on) else at_any)) for landed, weight in ways]


def changes(op: str, die: TrackedDie, terms: Terms, budget: Budget) -> list[tuple[TrackedDie, int]]:
    """The ways in which "again", "reroll" or "compound" can leave a die."""
    if op != "again" and not (terms.limit and die.is_on(terms.on)):
        return [(die, 1)]
    if op == "again":
        return landings(die, budget)
    if op == "reroll":
        return _rerolled(die, terms, budget)
    more = chain(die, *terms, lambda extra: {extra.face: 1}, budget)
    return [(die.showing(die.face + gain, die.natural), weight) for gain, weight in more.items()]
