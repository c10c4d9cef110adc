"""The dice of a roll as they lie on the table, for its follow-ups to change."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from .dice import Die, DieTreatment, HandCup, Pool
from .options import Option


class DiceTray(HandCup):
    """Remembers each throw by its site, so that the roll can be worked out anew with the same dice.

    A key is a site and the number of times that this run has passed it before.
    """

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.counts: dict[str, int] = {}
        self.throws: dict[tuple[int, int], Pool] = {}  # as they first fell
        self.earlier: dict[tuple[int, int], Pool] = {}  # those of the run before
        self.passes: Counter[int] = Counter()
        self.links: dict[int, dict[tuple[int, int], Die]] = {}  # the throws that each die has set off
        self.reached: set[tuple[int, tuple[int, int]]] = set()  # the links that this run has come to
        self.kinds: dict[tuple[int, int], str] = {}  # of the treatment under each key
        self.loose: list[Die] = []  # those that follow-ups have thrown
        self.versions: dict[int, tuple[Die, ...]] = {}  # for each change to a die: before it, and after
        self.dropped: set[int] = set()
        self.lost: set[int] = set()  # they came of a face that is no longer shown
        self.pending: set[int] = set()  # they are thrown again when the roll comes to them
        # Pools that follow-ups have set or added to. Each has its dice, and how many were thrown by then.
        self.holds: dict[str, tuple[Pool, int]] = {}
        self.purchases: list[tuple[str, Pool, int]] = []

    def resumed(self, rng: random.Random | None, dice: Iterable[int | str] | None) -> DiceTray:
        tray = DiceTray()
        tray += self
        vars(tray).update({name: vars(self)[name].copy() for name in vars(tray)}, pending=set())
        tray.links = {serial: dict(links) for serial, links in self.links.items()}
        tray.load(rng, dice)
        return tray

    def rehearsed(self) -> DiceTray:
        tray = self.resumed(None, None)
        tray.is_rehearsal = True
        return tray

    def begin(self) -> None:
        """Starts a run of the roll. A throw that it doesn't come to leaves the table."""
        self.earlier, self.throws, self.passes, self.reached = self.throws, {}, Counter(), set()

    def finish(self) -> None:
        """So does a throw that a die no longer sets off, because the roll doesn't treat that die now."""
        super().finish()
        for serial, links in self.links.items():
            for key in list(links):
                if key[0] > 0 and (serial, key) not in self.reached:
                    self.unlink(serial, key)

    def key(self, site: int) -> tuple[int, int]:
        if site <= 0:
            return 0, len(self.kinds)
        self.passes[site] += 1
        return site, self.passes[site] - 1

    def current(self, die: Die) -> Die | None:
        """The die as it lies now, before any treatment."""
        if die.serial in self.dropped or die.serial in self.lost:
            return None
        if die.serial in self.pending:
            self.pending.remove(die.serial)
            face = self.one(die.faces, die.symbols).face
            self.show(self.current(die) or die, face, face)
        return self.versions.get(die.serial, self[die.serial : die.serial + 1])[-1]

    def show(self, die: Die, face: int, natural: int) -> None:
        changed = self[die.serial].showing(face, natural)
        self.versions[die.serial] = (*self.versions.get(die.serial, ()), die, changed)

    def cut(self, serial: int) -> None:
        """Takes away what the die has set off."""
        for key in list(self.links.get(serial, ())):
            self.unlink(serial, key)

    def unlink(self, serial: int, key: tuple[int, int]) -> None:
        later = self.links[serial].pop(key)
        self.lost.add(later.serial)
        self.cut(later.serial)

    # ---- Throwing

    def throw(
        self, count: int, kind: int | tuple[int, ...], site: int = 0, symbols: type[Option] | None = None
    ) -> Pool:
        key = self.key(site)
        pool = self.earlier.get(key, ())
        if not pool or len(pool) != count or pool[0].kind != kind:
            pool = self.one_by_one(count, kind, symbols)
        if site > 0:
            self.throws[key] = pool
        else:
            self.loose += pool
        return [die for first in pool if (die := self.current(first))]

    def more(self, key: tuple[int, int], die: Die) -> Die | None:
        links = self.links.setdefault(die.serial, {})
        self.reached.add((die.serial, key))
        if key not in links and (thrown := super().more(key, die)):
            links[key] = thrown
        return self.current(links[key]) if key in links else None

    def treat(self, how: DieTreatment, pool: Pool) -> Pool:
        """Each die notes the treatment, with what is left of the limit, in case a follow-up holds it."""
        left = dict.fromkeys((die.serial for die in pool), how.limit)
        self.kinds[how.key], noted = how.kind, []
        for die in pool:
            if not die.is_on(how.on) and how.key in self.links.get(die.serial, ()):
                self.unlink(die.serial, how.key)
        for die in super().treat(how, pool):
            if die.serial not in left:
                left[die.serial] = left[die.parent] - 1
            noted.append(die.showing(die.face, die.natural))
            noted[-1].treatments += (how._replace(limit=left[die.serial]),)
        return noted

    # ---- What follow-ups do

    def throw_again(self, dice: Pool) -> None:
        """Dice that may set off others wait for the roll's own order, in which those follow them."""
        for die in dice:
            self.cut(die.serial)
            self.pending.add(die.serial)
        if not any(die.treatments for die in dice):
            for die in dice:
                self.current(die)

    def throw_all_again(self) -> None:
        for serial in list(self.links):
            self.cut(serial)
        self.pending.update(range(len(self)))

    def has_dice(self) -> bool:
        pools = [*self.throws.values(), *(pool for _, pool, _ in self.purchases)]
        return any(die.serial not in self.dropped for pool in pools for die in pool)

    def turn_toward(self, die: Die, face: int) -> None:
        if isinstance(die.faces, range):
            face = max(1, min(face, die.sides))
        else:
            face = min((abs(own - face), own) for own in die.faces)[1]
        if face != die.face:
            for key in list(self.links.get(die.serial, ())):
                if self.kinds[key] != "explode":  # whether it still explodes is for `treat` to say
                    self.unlink(die.serial, key)
            self.show(die, face, die.natural)

    def drop(self, dice: Pool) -> None:
        for die in dice:
            self.cut(die.serial)
            self.dropped.add(die.serial)

    def count_taken(self, follow_up: str) -> None:
        self.counts[follow_up] = self.counts.get(follow_up, 0) + 1

    def keep(self, name: str, value: object) -> None:
        self.values[name] = value

    def forget(self, name: str) -> None:
        self.values.pop(name, None)
        self.holds.pop(name, None)

    def hold(self, name: str, pool: Pool) -> None:
        self.holds[name] = pool, len(self)

    def held(self, name: str, own: Pool) -> Pool:
        return self.refreshed(*self.holds[name]) if name in self.holds else own

    def buy(self, home: str, pool: Pool, name: str) -> None:
        self.purchases.append((home, pool, len(self)))
        for each in self.holds.keys() & {home, name}:
            held, since = self.holds[each]
            self.holds[each] = [*held, *pool], since

    def bought(self, name: str) -> Pool:
        pools = [self.refreshed(pool, since) for home, pool, since in self.purchases if home == name]
        return [die for pool in pools for die in pool]

    def refreshed(self, pool: Pool, since: int) -> Pool:
        """The same dice as they are now, with those that they have exploded into since they were held."""
        kept, later = list[Die](), dict[int, Die]()
        for treatments, group in groupby(pool, key=lambda die: die.treatments):
            dice: Pool = [die for old in group if (die := self.current(old))]
            count = len(dice)
            for how in treatments:
                dice = self.treat(how, dice)
            kept += dice[:count]
            later.update((die.serial, die) for die in dice[count:] if die.serial >= since)
        for die in kept:
            later.pop(die.serial, None)
        return [*kept, *later.values()]
