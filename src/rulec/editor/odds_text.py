"""Odds as a Markdown table that fits in a hover."""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate, groupby

from ..model import Game, Number, Option, Type
from ..probability import Odds, percent
from ..words.escaping import escaped

_ROWS = 20
_BAR = 16
_TAIL = 200  # the rarest values at either end, one roll in so many, share a row with their neighbours


def odds_table(game: Game, label: str, type: Type, odds: Odds) -> str:
    numbers = isinstance(type, Number)
    rows = list(_bands(odds) if numbers else _outcomes(game, type, odds))
    left, tallest = sum(odds.weights.values()), max((weight for _, weight in rows), default=1)
    heads = ["Chance", "At least"] if numbers else ["Chance"]
    lines = [[escaped(label), *heads, ""], [":--", *["--:"] * len(heads), ":--"]]
    for name, weight in rows:
        chances = [_percent(part, odds.total) for part in [weight, left][: len(heads)]]
        lines.append([name, *chances, "█" * round(_BAR * weight / tallest)])
        left -= weight
    notes = [f"Average {float(odds.mean):,.2f}."] if numbers and odds else []
    for reason, chance in odds.refusals.items():
        notes.append(f"Refused {_percent(*chance.as_integer_ratio())} of the time: {escaped(reason)}")
    return "\n\n".join(["\n".join(f"| {' | '.join(line)} |" for line in lines), *notes[:_ROWS]])


_percent = partial(percent, places=1)


def _outcomes(game: Game, type: Type, odds: Odds) -> Iterator[tuple[str, int]]:
    weights = list(odds.weights.items())
    for value, weight in weights[:_ROWS]:
        if isinstance(type, Option):
            value = game.tables[type.table].by_id[value].label
        yield ("no", "yes")[value] if isinstance(value, bool) else escaped(value), weight
    if rest := weights[_ROWS:]:
        yield f"{len(rest)} more", sum(weight for _, weight in rest)


def _bands(odds: Odds) -> Iterator[tuple[str, int]]:
    """Each value by itself, or if there are many, ranges of equal width."""
    values = list(odds)
    below = list(accumulate(odds.weights.values(), initial=0))
    usual = [
        v for at, v in enumerate(values) if min(below[at + 1], below[-1] - below[at]) * _TAIL > below[-1]
    ]

    def band(value: int) -> int:
        if len(values) <= _ROWS:
            return value
        width = (usual[-1] - usual[0]) // _ROWS + 1
        return int((min(max(value, usual[0]), usual[-1]) - usual[0]) // width)

    for _, group in groupby(values, band):
        low, *others = group
        yield f"{low}..{others[-1]}" if others else str(low), sum(odds.weights[v] for v in (low, *others))
