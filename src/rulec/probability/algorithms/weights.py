"""Distributions as whole-number weights. A probability is a weight over the sum of them all."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import gcd, lcm, log2, prod
from typing import Any, TypeAlias, TypeVar

Key = TypeVar("Key")
Weights: TypeAlias = dict[int, int]
Powers: TypeAlias = list[tuple[Weights, int]]  # the sum of so many independent draws from each


def added(
    one: Mapping[Any, int], other: Mapping[Any, int], growing: Callable[[int], None] | None = None
) -> dict[Any, int]:
    """The distribution of the sum of two independent values. It is quicker if the shorter comes first."""
    total: dict[Any, int] = {}
    get = total.get
    for a, weight in one.items():
        for b, other_weight in other.items():
            total[a + b] = get(a + b, 0) + weight * other_weight
        if growing:
            growing(len(total))
    return total


def mixed(parts: Sequence[tuple[Mapping[Key, int], int]]) -> dict[Key, int]:
    """A draw from one of the distributions, each chosen by its weight."""
    totals = [sum(part.values()) for part, _ in parts]
    common = lcm(*totals)
    mixture: dict[Key, int] = {}
    get = mixture.get
    for (part, share), total in zip(parts, totals, strict=True):
        scale = share * (common // total)
        for value, weight in part.items():
            mixture[value] = get(value, 0) + weight * scale
    return mixture


def tally(pairs: Iterable[tuple[Key, int]]) -> dict[Key, int]:
    weights: dict[Key, int] = {}
    get = weights.get
    for value, weight in pairs:
        weights[value] = get(value, 0) + weight
    return weights


def extreme(parts: Sequence[Mapping[Any, int]], highest: bool) -> dict[Any, int]:
    """The distribution of the highest or the lowest of independent values."""
    reached, before, found = [0] * len(parts), 0, {}
    for value in sorted(set().union(*parts), reverse=not highest):
        reached = [so_far + part.get(value, 0) for so_far, part in zip(reached, parts, strict=True)]
        if (now := prod(reached)) > before:
            found[value], before = now - before, now
    return found


def reduced(weights: dict[Key, int]) -> dict[Key, int]:
    common = gcd(*weights.values())
    return weights if common == 1 else {value: weight // common for value, weight in weights.items()}


def weight_bits(powers: Iterable[tuple[Mapping[Any, int], int]]) -> float:
    return sum([count * log2(sum(weights.values())) for weights, count in powers])
