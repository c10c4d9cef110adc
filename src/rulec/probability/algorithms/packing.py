"""Two ways to put many numbers into one, so that Python's whole numbers do the looping."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from math import pow
from struct import unpack
from typing import TypeAlias

Terms: TypeAlias = list[tuple[int, int, Sequence[tuple[int, int]]]]

WIDE = 100  # bits for each statistic in a score: more than any sum within the limits needs
_HALF, _MASK = 1 << WIDE - 1, (1 << WIDE) - 1


def digits(bits: float) -> float:
    """Python keeps 30 bits in a digit."""
    return bits / 30 + 1


def multiplying(bits: float, other_bits: float) -> float:
    """The steps that Karatsuba's method takes."""
    short, long = (bits, other_bits) if bits < other_bits else (other_bits, bits)
    return 1 + digits(long) * (digits(short) if short < 2000 else 6 * pow(digits(short), 0.585)) / 80


def spreading(bits: float, shifts: float) -> float:
    """The steps that `spread` takes."""
    return shifts * (1.5 + digits(bits) / 50)


class Slots:
    """Holds a distribution over 0, 1, 2… as one number, with a weight in each slot.

    The product of two such numbers holds the distribution of the sum.
    """

    def __init__(self, weight_bits: float) -> None:
        self.bytes = max(8, int(weight_bits) // 8 + 1)
        self.bits = 8 * self.bytes

    def pack(self, weights: Mapping[int, int], low: int = 0) -> int:
        if len(weights) < 16:
            return sum([weight << (value - low) * self.bits for value, weight in weights.items()])
        size, get = self.bytes, weights.get
        slots = [get(value, 0).to_bytes(size, "little") for value in range(low, max(weights) + 1)]
        return int.from_bytes(b"".join(slots), "little")

    def unpack(self, packed: int, low: int = 0, stride: int = 1) -> dict[int, int]:
        size, count = self.bytes, packed.bit_length() // self.bits + 1
        data, number = packed.to_bytes(count * size, "little"), int.from_bytes
        weights: Iterable[int] = (
            unpack(f"<{count}Q", data)
            if size == 8
            else [number(data[at : at + size], "little") for at in range(0, len(data), size)]
        )
        values = range(low, low + count * stride, stride)
        return {value: weight for value, weight in zip(values, weights, strict=True) if weight}

    def terms(self, weights: Mapping[int, int], low: int = 0) -> Terms:
        """A short distribution, ready for `spread`. A run of equal weights is one term."""
        runs: list[list[int]] = []
        for value in sorted(weights):
            if runs and runs[-1][0] + runs[-1][2] == value and runs[-1][1] == weights[value]:
                runs[-1][2] += 1
            else:
                runs.append([value, weights[value], 1])
        return [((value - low) * self.bits, weight, _doublings(n, self.bits)) for value, weight, n in runs]

    @staticmethod
    def spread(packed: int, terms: Terms) -> int:
        """The product with a short distribution, whose slots would be mostly empty."""
        product = 0
        for shift, weight, doublings in terms:
            run = one = packed if weight == 1 else packed * weight
            for double, more in doublings:
                run += run << double
                if more:
                    run = one + (run << more)
            product += run << shift
        return product

    def gathered(self, placed: Mapping[int, int]) -> tuple[int, int]:
        """The sum of packed distributions, each moved up by its key, as the lowest key and one number."""
        parts = sorted(placed.items())
        while len(parts) > 1:  # in pairs, to copy less
            pairs = zip(parts[::2], parts[1::2], strict=False)
            joined = [(low, a + (b << (high - low) * self.bits)) for (low, a), (high, b) in pairs]
            parts = joined + parts[2 * len(joined) :]
        return parts[0]


@cache
def _doublings(length: int, bits: int) -> Sequence[tuple[int, int]]:
    """How to repeat something so many times: double it by one shift, and then perhaps add one more."""
    return [
        (bits * (length >> at), bits * (length >> at - 1 & 1)) for at in range(length.bit_length() - 1, 0, -1)
    ]


def shifts_in(terms: Terms) -> float:
    return sum([1 + 1.5 * len(doublings) for _, _, doublings in terms])


def statistics_in(score: int, count: int) -> list[int]:
    """A score holds each statistic `WIDE` bits further up, so adding scores adds every statistic."""
    values = []
    for _ in range(count):
        values.append(value := ((score + _HALF) & _MASK) - _HALF)
        score = (score - value) >> WIDE
    return values


def score_of(statistics: Iterable[int]) -> int:
    return sum([value << WIDE * at for at, value in enumerate(statistics)])


class Layout:
    """Numbers the combinations of some statistics without gaps, and so that the numbers still add.

    Each part is the scores that one die can have, and the number of such dice.
    """

    def __init__(self, count: int, parts: Iterable[tuple[Iterable[int], int]]) -> None:
        self.count = count
        self.lows, highs = [0] * count, [0] * count
        for scores, dice in parts:
            columns: Iterable[Sequence[int]] = (
                [list(scores)]
                if count == 1
                else zip(*[statistics_in(score, count) for score in scores], strict=True)
            )
            for at, column in enumerate(columns):
                self.lows[at] += dice * min(column)
                highs[at] += dice * max(column)
        self.spans = [high - low + 1 for low, high in zip(self.lows, highs, strict=True)]
        self.strides, self.size = [], 1
        for span in self.spans:
            self.strides.append(self.size)
            self.size *= span
        self.least = sum([low * stride for low, stride in zip(self.lows, self.strides, strict=True)])

    def number(self, score: int) -> int:
        if self.count == 1:
            return score
        return sum(
            [v * stride for v, stride in zip(statistics_in(score, self.count), self.strides, strict=True)]
        )

    def numbered(self, weights: dict[int, int]) -> dict[int, int]:
        if self.count == 1:
            return weights
        return {self.number(score): weight for score, weight in weights.items()}

    def combinations(self, weights: dict[int, int]) -> dict[tuple[int, ...], int]:
        if self.count == 1:
            return {(number,): weight for number, weight in weights.items()}
        least = self.least
        columns = [
            [(number - least) // stride % span + low for number in weights]
            for low, span, stride in zip(self.lows, self.spans, self.strides, strict=True)
        ]
        return dict(zip(zip(*columns, strict=True), weights.values(), strict=True))
