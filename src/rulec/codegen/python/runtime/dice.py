"""Dice, and where their faces come from."""

from __future__ import annotations

import random
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, product
from typing import Any, NamedTuple

from ....limits import DICE, SIDES, STORED
from .options import Option
from .values import Item, RuleError, check_text, check_whole


class DiceError(RuleError):
    """The given faces don't fit the roll. If they are too few, `faces` are those of the next die."""

    def __init__(self, message: str, faces: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.faces = faces


class Die:
    """A thrown die. It is the same die, whatever later changes its face."""

    __slots__ = ("extra", "face", "faces", "natural", "parent", "serial", "sides", "symbols", "treatments")

    def __init__(
        self,
        serial: int,
        faces: Sequence[int],
        face: int,
        natural: int,
        extra: bool = False,
        symbols: type[Option] | None = None,
    ) -> None:
        self.serial, self.faces, self.sides = serial, faces, len(faces)
        self.face, self.natural, self.extra = face, natural, extra
        self.symbols = symbols  # the table whose rows its faces are, by their positions
        self.parent = -1  # the die that it exploded from
        self.treatments: tuple[DieTreatment, ...] = ()  # that it has been through

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Die) and self.serial == other.serial

    def __hash__(self) -> int:
        return self.serial

    def __int__(self) -> int:
        return self.face

    def __str__(self) -> str:
        return self.symbols.rows[self.face - 1].label if self.symbols else str(self.face)

    def __repr__(self) -> str:
        return f"<d{self.sides}: {self}>"

    def showing(self, face: int, natural: int) -> Die:
        die = Die(self.serial, self.faces, face, natural, self.extra, self.symbols)
        die.parent, die.treatments = self.parent, self.treatments
        return die

    @property
    def kind(self) -> int | Sequence[int]:
        return self.sides if isinstance(self.faces, range) else self.faces

    def is_on(self, faces: Container[int] | None) -> bool:
        """Whether it shows one of these faces or, if none are named, its top face."""
        if faces is None:
            return self.face == (self.sides if isinstance(self.faces, range) else max(self.faces))
        return self.face in faces


Pool = Sequence[Die]
NO_SITE = -(2**52)  # for the throws of a rule that a follow-up calls


def faces_of(kind: int | tuple[int, ...]) -> Sequence[int]:
    if isinstance(kind, int) and kind > SIDES:
        raise RuleError(f"A die can't have more than {SIDES:,} sides.")
    if not (faces := range(1, kind + 1) if isinstance(kind, int) else kind):
        raise RuleError("A die has no faces.")
    return faces


@lru_cache(maxsize=1024)
def every_throw(first: int, count: int, kind: int | tuple[int, ...]) -> tuple[int, list[Pool | None]]:
    """Each way that a few dice can land, so that one draw of so many bits throws them all.

    None fills the list up to a power of two. Such a draw is made again, which keeps the dice unbiased.
    """
    faces = faces_of(kind)
    if first > 64 or count > 12 or len(faces) ** count > 2048:
        return 0, []
    pools: list[Pool | None] = [
        *product(*([Die(first + n, faces, f, f) for f in faces] for n in range(count)))
    ]
    bits = (len(pools) - 1).bit_length()
    return bits, pools + [None] * (2**bits - len(pools))


@lru_cache(maxsize=256)
def plan_throws(first: int, *handfuls: tuple[int, int]) -> list[tuple[int, list[Pool | None]]] | None:
    plan = []
    for count, sides in handfuls:
        if count > 0:
            plan.append(every_throw(first, count, sides))
            first += count
    return plan if all(pools for _, pools in plan) else None


class PlannedDice(list[tuple[int, int]]):
    """So many dice of each size. `plan` throws them, if they are the first of their roll."""

    plan: list[tuple[int, list[Pool | None]]] | None = None


def planned_once(work: Callable[..., list[tuple[int, int]]]) -> Callable[..., PlannedDice]:
    """A character makes the same roll again and again, so its pool is worked out once."""
    latest: tuple[object, PlannedDice] = None, PlannedDice()

    def handfuls(*given: object) -> PlannedDice:
        nonlocal latest
        known, found = latest
        if known != given:
            found = PlannedDice(work(*given))
            found.plan, latest = plan_throws(0, *found), (given, found)
        return found

    return handfuls


class DieTreatment(NamedTuple):
    """An "explode", a "compound" or a "reroll": each die that is `on` sets off one more throw."""

    kind: str
    key: tuple[int, int]
    limit: int
    on: Container[int] | None


class Plenty(list[int | str]):
    """Given faces, of which a roll may leave some over."""


class Cup(list[Die]):
    """Throws the dice of one roll, and holds every throw in order. A `site` is for a DiceTray to go by."""

    bits: Callable[[int], int] = staticmethod(random.getrandbits)
    given: list[int | str] | None = None  # the faces to show; the last one is the next
    exact = is_rehearsal = False
    values: Mapping[str, Any] = {}  # that follow-ups have set
    counts: Mapping[str, int] = {}  # how often each has been taken

    def load(self, rng: random.Random | None, dice: Iterable[int | str] | None) -> None:
        if dice is not None:
            self.given, self.exact = list(dice)[::-1], not isinstance(dice, Plenty)
        elif rng is not None:
            self.bits = rng.getrandbits

    def land(self, faces: Sequence[int], symbols: type[Option] | None) -> int:
        if self.is_rehearsal:
            return faces[0]
        if self.given is None:
            while (index := self.bits((len(faces) - 1).bit_length())) >= len(faces):
                pass
            return faces[index]
        if not self.given:
            raise DiceError(f"Too few dice are given: the roll also throws a d{len(faces)}.", faces)
        given = self.given.pop()
        face = next((row.position for row in symbols.rows if row == given), given) if symbols else given
        if type(face) is not int or face not in faces:
            raise DiceError(f"Die {len(self) + 1} is a d{len(faces)}, which can't show {given}.")
        return face

    def finish(self) -> None:
        """The roll has all its dice."""
        if self.given and self.exact:
            raise DiceError(f"Too many dice are given: {len(self.given)} more than the roll throws.")

    def one(self, faces: Sequence[int], symbols: type[Option] | None = None) -> Die:
        if len(self) >= DICE:
            raise RuleError(f"One roll can't throw more than {DICE:,} dice.")
        face = self.land(faces, symbols)
        self.append(die := Die(len(self), faces, face, face, False, symbols))
        return die

    def one_by_one(self, count: int, kind: int | tuple[int, ...], symbols: type[Option] | None) -> Pool:
        if count <= 0:
            return ()
        if len(self) + count > DICE:
            raise RuleError(f"One roll can't throw more than {DICE:,} dice.")
        faces = faces_of(kind)
        return [self.one(faces, symbols) for _ in range(count)]

    def throw(
        self, count: int, kind: int | tuple[int, ...], site: int = 0, symbols: type[Option] | None = None
    ) -> Pool:
        """`kind` is a number of sides, or the faces."""
        if count <= 0:
            return ()
        bits, pools = every_throw(len(self), count, kind)
        if symbols or not pools:
            return self.one_by_one(count, kind, symbols)
        while (pool := pools[self.bits(bits)]) is None:
            pass
        self += pool
        return pool

    def throw_all(self, handfuls: Sequence[tuple[int, int]], site: int = 0) -> Pool:
        """Throws so many dice of each size, as one pool."""
        start, bits = len(self), self.bits
        plan = handfuls.plan if type(handfuls) is PlannedDice and not start else plan_throws(start, *handfuls)
        if plan is None:
            return [die for count, sides in handfuls for die in self.throw(count, sides)]
        for size, pools in plan:
            while (pool := pools[bits(size)]) is None:
                pass
            self += pool
        return self[start:]

    def key(self, site: int) -> tuple[int, int]:
        return site, 0

    def more(self, key: tuple[int, int], die: Die) -> Die | None:
        """The throw that a die sets off."""
        if self.is_rehearsal:
            return None
        later = self.one(die.faces)
        later.extra, later.parent = True, die.serial
        return later

    def treat(self, how: DieTreatment, pool: Pool) -> Pool:
        """Wave by wave."""
        dice, wave = list(pool), list(enumerate(pool))
        for _ in range(how.limit):
            wave = [
                (at, later) for at, die in wave if die.is_on(how.on) and (later := self.more(how.key, die))
            ]
            if not wave:
                break
            for at, later in wave:
                if how.kind == "explode":
                    dice.append(later)
                elif how.kind == "compound":
                    dice[at] = dice[at].showing(dice[at].face + later.face, dice[at].natural)
                else:
                    dice[at] = dice[at].showing(later.face, later.face)
        return dice

    def explode(self, pool: Pool, limit: int, on: Container[int] | None = None, site: int = 0) -> Pool:
        return self.treat(DieTreatment("explode", self.key(site), limit, on), pool)

    def compound(self, pool: Pool, limit: int, on: Container[int] | None = None, site: int = 0) -> Pool:
        return self.treat(DieTreatment("compound", self.key(site), limit, on), pool)

    def reroll(self, pool: Pool, limit: int, on: Container[int], site: int = 0) -> Pool:
        return self.treat(DieTreatment("reroll", self.key(site), limit, on), pool)

    def held(self, name: str, own: Pool) -> Pool:
        return own

    def bought(self, name: str) -> Pool:
        return ()


class HandCup(Cup):
    """Places its dice one by one, with given faces or for a rehearsal."""

    def throw(
        self, count: int, kind: int | tuple[int, ...], site: int = 0, symbols: type[Option] | None = None
    ) -> Pool:
        return self.one_by_one(count, kind, symbols)

    def throw_all(self, handfuls: Sequence[tuple[int, int]], site: int = 0) -> Pool:
        return [die for count, sides in handfuls for die in self.throw(count, sides, site)]


def new_cup(rng: random.Random | None, dice: Iterable[int | str] | None) -> Cup:
    cup = Cup() if dice is None else HandCup()
    cup.load(rng, dice)
    return cup


def rehearsal_cup() -> Cup:
    cup = HandCup()
    cup.is_rehearsal = True
    return cup


def total_of(pool: Pool) -> int:
    total = 0
    for die in pool:
        total += die.face
    return total


def count_showing(pool: Pool, face: int) -> int:
    count = 0
    for die in pool:
        if die.face == face:
            count += 1
    return count


class FaceVerdicts(dict[int, bool]):
    """Whether each face passes a rule, worked out when that face first comes up."""

    test: Callable[[int], bool]

    def __missing__(self, face: int) -> bool:
        return self.setdefault(face, self.test(face))


@lru_cache(maxsize=256)
def verdicts_of(rule: Callable[..., bool], *given: object) -> FaceVerdicts:
    verdicts = FaceVerdicts()
    verdicts.test = lambda face: rule(face, *given)
    return verdicts


def count_passing(pool: Pool, verdicts: FaceVerdicts) -> int:
    count = 0
    for die in pool:
        if verdicts[die.face]:
            count += 1
    return count


def ranked(items: Sequence[Item], count: int, key: Callable[[Item], Any], highest: bool) -> Sequence[Item]:
    """Among equals, the die that was thrown first comes first."""
    if items and isinstance(items[0], Die):
        items = sorted(items, key=hash)
    return sorted(items, key=key, reverse=highest)[: max(0, count)]


def highest_of(items: Sequence[Item], count: int, key: Callable[[Item], Any]) -> Sequence[Item]:
    return ranked(items, count, key, highest=True)


def lowest_of(items: Sequence[Item], count: int, key: Callable[[Item], Any]) -> Sequence[Item]:
    return ranked(items, count, key, highest=False)


class DiceGroup(NamedTuple):
    """A set of equal faces, or a run with its top face."""

    face: int
    size: int


def sets_of(pool: Pool) -> Sequence[DiceGroup]:
    return [DiceGroup(*found) for found in sorted(Counter(die.face for die in pool).items())]


def runs_of(pool: Pool) -> Sequence[DiceGroup]:
    faces = enumerate(sorted({die.face for die in pool}))
    runs = [[face for _, face in run] for _, run in groupby(faces, key=lambda pair: pair[1] - pair[0])]
    return [DiceGroup(run[-1], len(run)) for run in runs]


def cancel_of(pool: Pool, by: Pool) -> Pool:
    """Each die of `by` takes out the earliest die of the pool that shows its face."""
    faces, gone = Counter(die.face for die in by), set()
    for die in sorted(pool, key=hash):
        if faces[die.face]:
            faces[die.face] -= 1
            gone.add(die)
    return [die for die in pool if die not in gone]


class DicePair(NamedTuple):
    left: int
    right: int


def highest_first(items: Sequence[Die | int]) -> list[int]:
    return sorted(map(int, items), reverse=True)


def pairs_of(a: Sequence[Die | int], b: Sequence[Die | int]) -> Sequence[DicePair]:
    return list(map(DicePair, highest_first(a), highest_first(b)))


def compare_of(a: Sequence[Die | int], b: Sequence[Die | int]) -> int:
    left, right = highest_first(a), highest_first(b)
    return (left > right) - (left < right)


def check_picks(label: str, picks: object, offered: Pool, low: int, high: int) -> Pool:
    """Picked dice, or their places among those on offer, counted from 1."""
    if not isinstance(picks, list | tuple):
        picks = [picks]
    elif all(isinstance(pick, Die) for pick in picks):  # the lowest of `pool + pool` are one die
        picks = list(dict.fromkeys(picks))
    places = [offered.index(pick) + 1 if pick in offered else pick for pick in picks]
    chosen = {check_whole(f"A pick for {label}", place, 1, len(offered)) for place in places}
    if len(chosen) < len(places):
        raise RuleError(f"{label} picks one die twice.")
    check_whole(f"The number of dice for {label}", len(chosen), low, high)
    return [offered[place - 1] for place in sorted(chosen)]


DICE_TERM = re.compile(r"([-+])\s*(?:([0-9]{0,9})\s*d([0-9]{1,9})|([0-9]{1,9})(d?))\s*")


def check_dice(label: str, value: object) -> str:
    """Dice that are not thrown yet, in one spelling: "2d6 + d4 - 1" is "2d6+1d4-1", and "3D+2" is "3d6+2"."""
    typed = "+" + check_text(label, value).lower().replace("\u2212", "-").replace("\u2013", "-")
    parts, bonus, fits = [], 0, len(typed) <= 100 and not DICE_TERM.sub("", typed)
    for sign, count, sides, number, bare in DICE_TERM.findall(typed) if fits else ():
        if sides or bare:
            parts.append(f"{int(count or number or 1)}d{int(sides or 6)}")
            fits = fits and sign == "+" and 1 <= int(sides or 6) <= SIDES
        else:
            bonus += int(sign + number)
    dice = "+".join(parts)
    if not (fits and parts and count_in(dice) <= DICE and abs(bonus) <= STORED):
        raise RuleError(f"{label} must be dice such as 2d6 or 1d8+3, not {str(value)[:40]!r}.")
    return f"{dice}{bonus:+}" if bonus else dice


def parts_in(dice: str) -> Sequence[str]:
    return re.findall("[0-9]+d[0-9]+", dice)


def count_in(dice: str) -> int:
    return sum([int(part.partition("d")[0]) for part in parts_in(dice)])


def sides_in(dice: str) -> int:
    return max([int(part.partition("d")[2]) for part in parts_in(dice)])


def bonus_in(dice: str) -> int:
    return int(found[0]) if (found := re.search("[-+][0-9]+$", dice)) else 0


def dice_alone(dice: str, one_size: bool) -> str:
    if bonus_in(dice):
        raise RuleError(f"This roll has no use for the bonus of {dice}.")
    if one_size and len(parts_in(dice)) > 1:
        raise RuleError(f"This roll throws dice of one size, not {dice}.")
    return dice


def faces_and_bonus(faces: list[int], bonus: int) -> list[int]:
    return [*faces, bonus] if bonus else faces
