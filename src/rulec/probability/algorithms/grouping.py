"""Scores that are read from the sets or the runs of a pool."""

from collections.abc import Sequence
from functools import cache, partial
from math import comb
from typing import NamedTuple

from ...codegen.python.runtime.dice import DiceGroup
from ..budget import Budget
from ..graph.nodes import Variable
from ..values import ReplanError
from .packing import Layout, Slots, multiplying
from .ranking import Contest, Part, is_sparse
from .scoring import Scorer
from .weights import Powers, Weights, weight_bits

# The dice of each throw that show a later face, the length of the open run, and the best ranks so far.
_States = dict[tuple[tuple[int, ...], int, tuple[int, ...]], int]


class _Worth(NamedTuple):
    """What each group scores, and its rank if it has one. The best ranks gain more, by their places."""

    groups: dict[DiceGroup, tuple[int, int | None]]
    gains: list[list[int]]
    places: int


class Grouping:
    """`groups` is the sets or the runs of `base`. A `contest` may rank them."""

    def __init__(self, groups: Variable, contest: Contest | None) -> None:
        self.groups, self.contest, self.base = groups, contest, groups.operands[0]
        self.line = None

    def _worth(self, scorer: Scorer, faces: Sequence[int], dice: int) -> _Worth:
        sizes = range(1, 1 + (dice if self.groups.op == "sets" else min(dice, len(faces))))
        scorer.budget.spend(40 * len(faces) * len(sizes))
        score, plain = scorer.sink(self.groups)
        if not plain:
            raise ReplanError(listed=self.base.sources)
        scores = {group: score(group) for group in [DiceGroup(f, size) for f in faces for size in sizes]}
        if not self.contest:
            return _Worth({group: (found, None) for group, found in scores.items()}, [], 0)
        marks = scorer.marks[self.contest.base]
        stretches, sinks = self.contest.stretches(scorer, min(dice, len(faces)) + 1)
        if not all(sink.plain for sink in sinks):
            raise ReplanError(listed=self.base.sources)
        last = sinks[stretches[-1]].score
        while stretches and sinks[stretches[-1]].score is last:
            stretches.pop()
        ranks, parted = (
            self.contest.ranked(scorer, marks.items),
            {g: marks.parted(s) for g, s in scores.items()},
        )
        worth = _Worth({group: (found, None) for group, (found, _) in parted.items()}, [], len(stretches))
        # Neighbours in rank that gain the same need not be told apart.
        for _, group in sorted(
            [(ranks[numbers[0]], group) for group, (_, numbers) in parted.items() if numbers]
        ):
            found, (number,) = parted[group]
            item = marks.items[number]
            gains = [sinks[stretch].score(item) - last(item) for stretch in stretches]
            if worth.gains[-1:] != [gains]:
                worth.gains.append(gains)
            worth.groups[group] = found + last(item), len(worth.gains) - 1
        return worth

    def part(self, scorer: Scorer, throws: Powers) -> Part:
        marks, counts = scorer.marks[self.base], tuple([count for _, count in throws])
        cells: dict[int | None, list[Weights]] = {}
        for throw, (weights, _) in enumerate(throws):
            for marked, weight in weights.items():
                score, numbers = marks.parted(marked)
                if numbers[1:]:
                    raise ReplanError(listed=self.base.sources)
                face = marks.items[numbers[0]].face if numbers else None
                cell = cells.setdefault(face, [{} for _ in throws])[throw]
                cell[score] = cell.get(score, 0) + weight
        faces = sorted([face for face in cells if face is not None])
        worth = self._worth(scorer, faces, sum(counts))
        reach = [([0, *[s for cell in cells.values() for s in cell[at]]], n) for at, n in enumerate(counts)]
        reach.append(([0, *[score for score, _ in worth.groups.values()]], min(sum(counts), len(faces))))
        reach.append(([0, *[gain for gains in worth.gains for gain in gains]], worth.places))

        def powers(layout: Layout) -> Powers:
            bits = weight_bits(throws) + 1
            if is_sparse(layout, bits, throws):
                raise ReplanError(listed=self.base.sources)
            scorer.budget.hold(layout.size, bits)
            least = sum([count * min(map(layout.number, scores)) for scores, count in reach])
            sweep = _Sweep(worth, layout, least, Slots(bits), scorer.budget)
            return [(sweep.through(counts, faces, cells, self.groups.op == "runs"), 1)]

        return Part(reach, powers)


class _Sweep:
    """Goes through the faces from the lowest up. Slot 0 is for `least`, which no score is ever below."""

    def __init__(self, worth: _Worth, layout: Layout, least: int, slots: Slots, budget: Budget) -> None:
        self.least = least
        self.worth, self.layout, self.slots, self.budget = worth, layout, slots, budget
        self.groups = {group: (layout.number(score), rank) for group, (score, rank) in worth.groups.items()}

    def through(
        self, counts: tuple[int, ...], faces: list[int], cells: dict[int | None, list[Weights]], runs: bool
    ) -> Weights:
        states: _States = {(counts, 0, ()): self._moved(1, -self.least)}
        order: list[int | None] = [*([None] if None in cells else []), *faces]
        last = [max([at for at, f in enumerate(order) if cells[f][throw]]) for throw in range(len(counts))]
        for at, face in enumerate(order):
            terms, final = [self.layout.numbered(cell) for cell in cells[face]], [end == at for end in last]
            shown = cache(partial(self._shown, terms, final))
            after = cache(partial(self._after, face, runs and face is not None and face + 1 in cells, runs))
            following: _States = {}
            get = following.get
            for (left, run, best), packed in states.items():
                ways = shown(left)
                self.budget.spend(
                    len(ways) * (5 + multiplying(packed.bit_length(), ways[-1][2].bit_length()))
                )
                for rest, size, factor, low in ways:
                    open_run, ranks, score = after(size, run, best)
                    product = self._moved(packed * factor, low + score) if low + score else packed * factor
                    key = rest, open_run, ranks
                    following[key] = get(key, 0) + product
            states = following
            self.budget.hold(len(states), self.layout.size * self.slots.bits)
        total = 0
        for (_, _, best), packed in states.items():
            gain = sum([self.worth.gains[rank][place] for place, rank in enumerate(best)])
            total += self._moved(packed, self.layout.number(gain))
        return self.slots.unpack(total, self.least)

    def _moved(self, packed: int, by: int) -> int:
        return packed << by * self.slots.bits if by >= 0 else packed >> -by * self.slots.bits

    def _after(
        self, face: int | None, goes_on: bool, runs: bool, size: int, run: int, best: tuple[int, ...]
    ) -> tuple[int, tuple[int, ...], int]:
        """Once so many dice show the face: the open run, the best ranks, and the score gained."""
        if face is None or not (size or run):
            return 0, best, 0
        if size and goes_on:
            return run + 1, best, 0
        group = (face, size) if not runs else (face, run + 1) if size else (face - 1, run)
        score, rank = self.groups[DiceGroup(*group)]
        return 0, best if rank is None else tuple(sorted([*best, rank])[: self.worth.places]), score

    def _shown(
        self, cells: list[Weights], final: list[bool], left: tuple[int, ...]
    ) -> list[tuple[tuple[int, ...], int, int, int]]:
        """The ways to show a face: the dice left, how many show it, their packed scores, and the least."""
        ways: list[tuple[tuple[int, ...], int, int, int]] = [((), 0, 1, 0)]
        for count, cell, all_show in zip(left, cells, final, strict=True):
            self.budget.spend(len(ways) * (count + 1) * 10)
            low = min(cell, default=0)
            die, numbers = (
                self.slots.pack(cell, low),
                [count] if all_show else range(count + 1 if cell else 1),
            )
            choices = [(number, comb(count, number) * die**number) for number in numbers]
            ways = [
                ((*rest, count - number), size + number, factor * more, least + number * low)
                for rest, size, factor, least in ways
                for number, more in choices
            ]
        return ways
