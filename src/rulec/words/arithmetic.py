"""Sums, products and rounding. They read from left to right, and a comma closes what stands before it."""

from ..model import Apply, Expr
from .grammar import listed
from .shapes import bare, fixed, operands, ordered_terms, sometimes, terms
from .teller import CHAIN, CLOSED, NAME, OPEN, Phrase, Teller

ROUNDED = {
    "floor": "rounded down",
    "ceil": "rounded up",
    "round": "rounded to the nearest whole number, halves upward",
}
_FRACTIONS = {2: "half", 3: "a third of", 4: "a quarter of", 5: "a fifth of", 10: "a tenth of"}


def _is_sum(expr: Expr) -> bool:
    return len(terms(expr)) > 1


def summed(teller: Teller, expr: Expr) -> Phrase:
    if any(sometimes(term) for _, term in terms(expr)):
        return teller.set_aside(expr)
    (sign, first), *rest = ordered_terms(expr)
    start = teller.part(first, OPEN if sign < 0 else CLOSED)
    parts = [teller.part(term, CHAIN if _is_plain_product(term) else OPEN) for _, term in rest]
    comma = "," if any(part.level > NAME for part in [start, *parts[:-1]]) or parts[-1].level > OPEN else ""
    text = f"minus {start}" if sign < 0 else start.text
    for (sign, _), part in zip(rest, parts, strict=True):
        text += f"{comma} {'plus' if sign > 0 else 'minus'} {part}"
    return Phrase(text, CLOSED if comma else CHAIN)


def _is_plain_product(expr: Expr) -> bool:
    return isinstance(expr, Apply) and expr.op == "multiply" and not any(map(_is_sum, expr.arguments))


def product(teller: Teller, expr: Expr) -> Phrase:
    factors = operands(expr, "multiply")
    factors.sort(key=lambda factor: (not _is_sum(factor), fixed(factor) is None))
    first, rest = teller.part(factors[0], CLOSED), [teller.part(factor) for factor in factors[1:]]
    if fixed(factors[0]) == 2 and len(rest) == 1:
        return Phrase(f"twice {rest[0]}", OPEN)
    joint = " times " if first.level == NAME else ", times "
    return Phrase(joint.join(map(str, [first, *rest])), CHAIN if first.level == NAME else CLOSED)


def quotient(teller: Teller, top: Expr, bottom: Expr) -> Phrase:
    whole, by = teller.part(top, CLOSED), fixed(bottom)
    if by in _FRACTIONS and whole.level <= OPEN:
        return Phrase(f"{_FRACTIONS[by]} {whole}", OPEN)
    if by == 2:
        return Phrase(f"{whole}, halved", CLOSED)
    comma = "," if whole.level > NAME else ""
    return Phrase(f"{whole}{comma} divided by {teller.part(bottom)}", CLOSED if comma else CHAIN)


def extreme(teller: Teller, expr: Apply) -> Phrase:
    values, least = operands(expr, expr.op), expr.op == "min"
    ends = [value for value in values if fixed(value) is not None]
    if len(values) == 2 and len(ends) == 1:
        other = next(value for value in values if value is not ends[0])
        return Phrase(
            f"{teller.part(other, CLOSED)}, but at {'most' if least else 'least'} {fixed(ends[0])}", CLOSED
        )
    which = ("low" if least else "high") + ("er" if len(values) == 2 else "est")
    return Phrase(f"the {which} of {listed(teller.part(value).text for value in values)}", OPEN)


def size(teller: Teller, value: Expr) -> Phrase:
    if isinstance(gap := bare(value), Apply) and gap.op == "subtract":
        return Phrase(f"the gap between {listed(teller.part(end).text for end in gap.arguments)}", OPEN)
    return Phrase(f"{teller.part(value)} without any minus sign", OPEN)
