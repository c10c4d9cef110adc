"""The dice on the table. A site is the place in the rules that throws them."""

from typing import NamedTuple


class Die(NamedTuple):
    """A die as some view shows it. `serial` is its identity, and counts the dice in the order thrown."""

    serial: int
    faces: tuple[int, ...]
    table: str | None
    extra: bool
    natural: int | None = None  # None while it waits to be thrown
    face: int | None = None
    dropped: bool = False
    throws: int = 0
    treated: tuple = ()  # each explode, compound or reroll that this view has put it through
    turns: int = 0


class Tabletop:
    """`land(faces, table)` gives the face of each die that is thrown."""

    def __init__(self, land, before=None):
        self.land = land
        self.dice = list(before.dice) if before else []
        self.standing = dict(before.standing) if before else {}
        self.reached = set()

    def _stand(self, key, make):
        self.reached.add(key)
        if key not in self.standing:
            self.standing[key] = make()
        return self.standing[key]

    def _new(self, faces, table, extra):
        self.dice.append(Die(len(self.dice), faces, table, extra))
        return len(self.dice) - 1

    def lying(self, serials):
        for serial in serials:
            die = self.dice[serial]
            if die.natural is None and not die.dropped:
                face = self.land(die.faces, die.table)
                self.dice[serial] = die._replace(natural=face, face=face)
        return tuple(self.dice[serial] for serial in serials if not self.dice[serial].dropped)

    def throw(self, site, count, faces, table):
        key = site, max(count, 0), faces
        return self.lying(self._stand(key, lambda: [self._new(faces, table, False) for _ in range(count)]))

    def treat(self, op, site, pool, limit, triggers):
        """Explodes, compounds or rerolls, wave by wave."""

        def noted(die, left):
            return die._replace(treated=(*die.treated, (op, site, left, triggers)))

        pool = [noted(die, limit) for die in pool]
        going = dict(enumerate(pool))
        for wave in range(limit):
            going = {at: die for at, die in going.items() if triggers(die)}
            for at, die in list(going.items()):
                if op == "explode":
                    children = self.lying([self._child(site, going.pop(at))])
                    going |= {len(pool): child for child in children}
                    pool += [noted(child, limit - wave - 1) for child in children]
                    continue
                face = self._again(site, die, wave)
                going[at] = die._replace(face=face)
                if op == "compound":
                    pool[at] = pool[at]._replace(face=pool[at].face + face)
                else:
                    pool[at] = pool[at]._replace(face=face, natural=face)
        return tuple(pool)

    def _child(self, site, die):
        return self._stand(
            (site, die.serial, die.throws, "extra"), lambda: self._new(die.faces, die.table, True)
        )

    def _again(self, site, die, wave):
        return self._stand(
            (site, die.serial, die.throws, die.turns, wave), lambda: self.land(die.faces, die.table)
        )

    def pick_up(self, serials):
        """They land when a view next needs them, and what they had led to is forgotten."""
        for serial in set(serials):
            die = self.dice[serial]
            self.dice[serial] = die._replace(natural=None, face=None, throws=die.throws + 1)

    def turn(self, seen, wanted):
        """The new face takes the place of whatever compounding or rerolling had made of the die."""
        die, face = self.dice[seen.serial], min(sorted(seen.faces), key=lambda face: abs(face - wanted))
        if face != seen.face:
            self.dice[die.serial] = die._replace(face=face, natural=seen.natural, turns=die.turns + 1)

    def drop(self, serial):
        self.dice[serial] = self.dice[serial]._replace(dropped=True)

    def in_play(self):
        """The dice that no explosion has added."""
        thrown = [held for held in self.standing.values() if isinstance(held, list)]
        return [serial for serials in thrown for serial in serials if not self.dice[serial].dropped]

    def now(self, held, since):
        """The same dice as they lie now, with what they have exploded into `since` so many were thrown."""
        standing = {*self.in_play(), *(at for key, at in self.standing.items() if key[-1] == "extra")}
        kept, later = [], {}
        for die in (die for die in held if die.serial in standing):
            pool = self.lying([die.serial])
            for op, site, limit, triggers in die.treated:
                pool = self.treat(op, site, pool, limit, triggers)
            kept += pool[:1]
            later |= {each.serial: each for each in pool[1:] if each.serial >= since}
        return (*kept, *later.values())

    def sweep(self):
        """Law 4: a throw that the roll no longer comes to leaves the table."""
        self.standing = {key: held for key, held in self.standing.items() if key in self.reached}
