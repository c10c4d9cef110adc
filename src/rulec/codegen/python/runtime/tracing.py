"""What each result of a roll was made from."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from .changes import StoredPlace
from .dice import Die, Pool
from .tray import DiceTray


class TracedTerm(NamedTuple):
    """A part of a sum. If it is `direct`, it is just what `source` names, and not worked out from that."""

    amount: int
    source: str
    direct: bool


class TracedLine(NamedTuple):
    """A let or a result. `terms` add up to it, if it has any."""

    name: str
    label: str
    text: str
    result: bool
    terms: list[TracedTerm]


class TracedDie(NamedTuple):
    """`name` and `label` are those of the let that threw it, and empty for a follow-up's own dice."""

    die: Die  # as it lies in the end
    name: str
    label: str
    history: str  # such as "1→3" or "6+2"
    mark: str  # "hit", "missed", "kept", "dropped" or ""


class TrayReview(DiceTray):
    """Gives the dice of a finished roll as often as they are asked for."""

    def __init__(self, tray: DiceTray) -> None:
        self += tray
        vars(self).update(vars(tray.rehearsed()))
        self.earlier, self.rounds, self.passes = tray.throws, self.passes, type(self.passes)()

    def key(self, site: int) -> tuple[int, int]:
        site, passes = super().key(site)
        return site, passes % max(1, self.rounds[site])


class RollTrace:
    """`lines`, `dice` and `changes` tell of a roll in its latest form."""

    def __init__(self, tray: DiceTray, changes: list[tuple[StoredPlace, Any, Any]]) -> None:
        self.lines: list[TracedLine] = []
        self.changes = changes  # each place with what it held before and after this attempt
        self._tray = tray
        self._lets: list[tuple[str, str, range]] = []
        self._among: list[Pool] = []
        self._hit: dict[int, bool] = {}
        self._kept: dict[int, bool] = {}

    def thrown(self, name: str, label: str, first: int, last: int) -> None:
        self._lets.append((name, label, range(first, last + 1)))

    def line(self, name: str, label: str, text: str, result: bool) -> None:
        self.lines.append(TracedLine(name, label, text, result, []))

    def term(self, amount: int, source: str, direct: bool) -> None:
        if amount:
            self.lines[-1].terms.append(TracedTerm(amount, source, direct))

    def among(self, pool: Pool) -> Pool:
        self._among.append(pool)
        return pool

    def hits(self, pool: Pool) -> Pool:
        self._hit = dict.fromkeys(map(hash, self._among.pop()), False) | self._hit
        self._hit.update(dict.fromkeys(map(hash, pool), True))
        return pool

    def best(self, pool: Pool) -> Pool:
        if len(pool) < len(among := self._among.pop()):
            self._kept = dict.fromkeys(map(hash, among), False) | self._kept
            self._kept.update(dict.fromkeys(map(hash, pool), True))
        return pool

    @property
    def dice(self) -> list[TracedDie]:
        """Each die on the table or dropped from it, in the order of their first throws."""
        tray = self._tray
        homes = {die.serial: ("", "") for die in tray.loose}
        labels = {name: label for name, label, _ in self._lets}
        for name, pool, _ in reversed(
            [*tray.purchases, *((name, *held) for name, held in tray.holds.items())]
        ):
            homes.update((die.serial, (name, labels[name])) for die in pool if name in labels)
        for name, label, sites in self._lets:
            thrown = [pool for (site, _), pool in tray.throws.items() if site in sites]
            homes.update((die.serial, (name, label)) for pool in thrown for die in pool)
        traced = {each.die.serial: each for at, home in homes.items() for each in self._traced(at, *home)}
        return [traced[serial] for serial in sorted(traced)]

    def _traced(self, serial: int, name: str, label: str) -> Iterator[TracedDie]:
        tray = self._tray
        if serial in tray.lost:
            return
        versions = tray.versions.get(serial, (tray[serial],))
        die, shown = versions[-1], [*map(str, versions[:-1:2]), str(versions[-1])]
        for key, later in tray.links.get(serial, {}).items():
            if tray.kinds[key] == "explode":
                yield from self._traced(later.serial, name, label)
            while tray.kinds[key] != "explode":
                if tray.kinds[key] == "reroll":
                    die = die.showing(later.face, later.face)
                    shown.append(str(die))
                else:
                    die, shown[-1] = die.showing(die.face + later.face, die.natural), f"{shown[-1]}+{later}"
                if key not in tray.links.get(later.serial, {}):
                    break
                later = tray.links[later.serial][key]
        yield TracedDie(die, name, label, "→".join(shown), self._mark(serial))

    def _mark(self, serial: int) -> str:
        if serial in self._tray.dropped:
            return "dropped"
        if self._hit.get(serial):
            return "hit"
        if self._kept.get(serial) is False:
            return "dropped"
        if serial in self._hit:
            return "missed"
        # To say that a die is kept means something only if another is left out.
        return "kept" if serial in self._kept and False in self._kept.values() else ""
