"""The numbers in a random table's first column: each that the dice can show is in one row."""

import operator
import re
from collections import Counter
from collections.abc import Sequence

from ... import limits
from ...model import Apply, Constant, Expr
from ...syntax import Word
from ..character.tables import squeeze
from ..character.thresholds import Ends
from ..context import fail
from ..expressions.arithmetic import bounds

_NUMBER = r"-?[0-9]{1,9}"
_RANGE = re.compile(
    rf"({_NUMBER})(?:(?:-|\.\.)({_NUMBER})|(\+|\.\.| or more))?|\.\.({_NUMBER})|({_NUMBER}) or less"
)
_OPERATIONS = {
    "add": operator.add,
    "concat": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
}


def is_range(cell: Word) -> bool:
    return all(_RANGE.fullmatch(part) for part in squeeze(cell).split(","))


def read_ranges(cell: Word) -> tuple[Ends, ...]:
    """As on percentile dice, `00` is 100."""
    found: list[Ends] = []
    for part in squeeze(cell).split(","):
        if not (match := _RANGE.fullmatch(part)):
            hint = "Write `4`, `1-3`, `12+` or `..2`. If a spreadsheet made it a date, format it as text."
            fail(cell, "a row of a random table starts with its numbers", hint)
        low, high, onward, *up_to = match.groups()
        ends = (low, None if onward else high or low) if low else (None, up_to[0] or up_to[1])
        first, last = (None if end is None else 100 if end == "00" else int(end) for end in ends)
        if first is not None and last is not None and first > last:
            fail(cell, "this range runs backwards, so it holds nothing", f"Write `{last}-{first}`.")
        found.append((first, last))
    return tuple(found)


def written(numbers: Sequence[Ends]) -> str:
    def one(low: int | None, high: int | None) -> str:
        if low is None or high is None:
            return f"{high} or less" if low is None else f"{low} or more"
        return str(low) if low == high else f"{low} to {high}"

    return ", ".join(one(*ends) for ends in numbers)


def holds(numbers: Sequence[Ends], total: int) -> bool:
    return any((low is None or low <= total) and (high is None or total <= high) for low, high in numbers)


def ways(dice: Expr) -> Counter[int] | None:
    """In how many ways each total comes up. None unless it is a few plain dice and fixed numbers."""
    match dice:
        case Constant(_, int(value)):
            return Counter([value])
        case Apply(_, "total", (pool,)):
            return ways(pool)
        case Apply(_, "throw", (Constant(_, int(count)), Constant(_, int() | tuple() as faces))) if count > 0:
            die = Counter(range(1, faces + 1) if isinstance(faces, int) else faces)
            return _combined([die] * count, "add") if all(isinstance(face, int) for face in die) else None
        case Apply(_, op, parts) if op in _OPERATIONS:
            each = [found for part in parts if (found := ways(part))]
            return _combined(each, op) if len(each) == len(parts) else None
    return None


def _combined(parts: Sequence[Counter[int]], op: str) -> Counter[int] | None:
    totals, *rest = parts
    for part in rest:
        if totals.total() * part.total() > limits.ITEMS:
            return None
        totals = Counter(_OPERATIONS[op](a, b) for a in totals.elements() for b in part.elements())
    return totals if totals.total() <= limits.ITEMS else None


def check_ranges(dice: Expr, rows: Sequence[tuple[Word, Sequence[Ends]]]) -> None:
    reach = bounds(dice)
    edges = {
        end + by
        for _, numbers in rows
        for ends in numbers
        for end in ends
        if end is not None
        for by in (-1, 0, 1)
    }
    totals = ways(dice) or [n for n in (reach.low, reach.high, *edges) if reach.low <= n <= reach.high]
    reached, above = set(), rows[0][0]
    for total in sorted(totals, key=lambda n: (n < 0, abs(n))):
        cells = [cell for cell, numbers in rows if holds(numbers, total)]
        if not cells:
            hint = "Widen a row, or add one. The first can be open, as `..1`, and the last too, as `12+`."
            fail(above, f"the dice can give {total}, which is in no row", hint)
        if cells[1:]:
            fail(cells[1], f"{total} is in two rows", "Narrow one of them.")
        reached.add((above := cells[0]).span)
    for cell, _ in rows:
        if cell.span not in reached:
            fail(cell, f"the dice never give {cell}", "Remove this row, or change the dice after `on`.")
