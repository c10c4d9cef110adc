"""Builds arithmetic, and works out the range of each result."""

from fractions import Fraction
from math import ceil, floor

from ... import limits
from ...model import FLAG, TEXT, Apply, Constant, Expr, Number, Op
from ...syntax import Node, Word
from ..context import fail

TRUE, FALSE = Constant(FLAG, True), Constant(FLAG, False)
_FOUR_OPERATIONS = ("add", "subtract", "multiply", "divide")


def number(value: int | Fraction) -> Constant:
    plain = int(value) if value.denominator == 1 else value
    return Constant(Number(floor(value), ceil(value), value.denominator), plain)


def text(value: str) -> Constant:
    return Constant(TEXT, str(value))


def test(op: Op, *operands: Expr) -> Expr:
    return Apply(FLAG, op, operands)


def negated(condition: Expr) -> Expr:
    if isinstance(condition, Apply) and condition.op == "not":
        return condition.arguments[0]
    return test("not", condition)


def bounds(expr: Expr) -> Number:
    assert isinstance(expr.type, Number)
    return expr.type


def hull(*types: Number) -> Number:
    return Number(min(t.low for t in types), max(t.high for t in types), max(t.denominator for t in types))


def _exact_range(expr: Expr) -> tuple[Fraction, Fraction]:
    """Tighter than a fraction's type, whose ends are whole: half of 0..5 rounds down to 2 at most."""
    if isinstance(expr, Constant) and isinstance(expr.value, int | Fraction):
        return Fraction(expr.value), Fraction(expr.value)
    if isinstance(expr, Apply) and expr.op in _FOUR_OPERATIONS and not bounds(expr).whole:
        return _range_of(expr.op, *expr.arguments)
    return Fraction(bounds(expr).low), Fraction(bounds(expr).high)


def _range_of(op: Op, left: Expr, right: Expr) -> tuple[Fraction, Fraction]:
    (a, b), (c, d) = _exact_range(left), _exact_range(right)
    if op == "add":
        return a + c, b + d
    if op == "subtract":
        return a - d, b - c
    if op == "modulo":
        step = bounds(left).whole and bounds(right).whole
        return min(Fraction(0), c + step), max(Fraction(0), d - step)
    if op == "divide":
        nearest = Fraction(1, bounds(right).denominator)
        divisors = [x for x in (c, d, nearest, -nearest) if x and c <= x <= d]
        ends = [x / y for x in (a, b) for y in divisors]
        if c <= 0 <= d:  # a division by a thrown 0 counts as 0
            ends.append(Fraction(0))
    else:
        ends = [x * y for x in (a, b) for y in (c, d)]
    return min(ends), max(ends)


def binary(op: Op, left: Expr, right: Expr, at: Node | Word) -> Expr:
    a, b = bounds(left), bounds(right)
    if op in ("divide", "modulo") and b.fixed == 0:
        fail(at, "this divides by zero", "Divide by something else.")
    low, high = _range_of(op, left, right)
    denominator = a.denominator * b.denominator
    if op == "divide":
        denominator *= max(-b.low, b.high, 1)
    if denominator > limits.DENOMINATOR:
        fail(at, "this fraction is too fine", "Round a part of it with `floor`, `ceil` or `round`.")
    exact = Apply(Number(floor(low), ceil(high), denominator), op, (left, right))
    if low == high and low.denominator == 1 and not exact.throws and denominator > 1:
        # `0 / n` is whole, but has to be worked out: it is refused for n = 0.
        return Apply(number(low).type, "floor", (exact,)) if exact.locals or exact.fields else number(low)
    return limited(exact, at)


def limited(expr: Expr, at: Node | Word) -> Expr:
    """Guards a number that could pass the limit."""
    type = bounds(expr)
    if type.low > limits.NUMBER or type.high < -limits.NUMBER:
        fail(at, "this number is too large", f"Numbers go up to {limits.NUMBER:,}.")
    if type.high <= limits.NUMBER and type.low >= -limits.NUMBER:
        return expr
    inside = Number(max(type.low, -limits.NUMBER), min(type.high, limits.NUMBER), type.denominator)
    return Apply(inside, "checked", (expr,))


def negative(expr: Expr) -> Expr:
    if isinstance(expr, Constant) and isinstance(expr.value, int | Fraction):
        return number(-expr.value)
    type = bounds(expr)
    return Apply(Number(-type.high, -type.low, type.denominator), "negate", (expr,))


def absolute(expr: Expr) -> Expr:
    type = bounds(expr)
    low, high = max(0, type.low, -type.high), max(-type.low, type.high)
    return Apply(Number(low, high, type.denominator), "abs", (expr,))


def rounded(op: Op, expr: Expr) -> Expr:
    if bounds(expr).whole:
        return expr
    shift = Fraction(1, 2) if op == "round" else 0
    low, high = ((ceil if op == "ceil" else floor)(end + shift) for end in _exact_range(expr))
    return Apply(Number(low, high), op, (expr,))


def extreme(op: Op, operands: list[Expr]) -> Expr:
    pick, types = min if op == "min" else max, [bounds(operand) for operand in operands]
    type = Number(pick(t.low for t in types), pick(t.high for t in types), hull(*types).denominator)
    return Apply(type, op, tuple(operands))


def fraction_example(expr: Expr) -> str:
    """Such as "half of 5 is 2.5", from the first division or decimal in the expression."""
    for part in expr.walk():
        if isinstance(part, Apply) and part.op == "divide" and (by := bounds(part.arguments[1]).fixed):
            type = bounds(part.arguments[0])
            for value in (5, 7, type.high, type.high - 1):
                if type.low <= value <= type.high and value % by:
                    return f"{f'half of {value}' if by == 2 else f'{value} / {by}'} is {value / by:.4g}"
        if isinstance(part, Constant) and isinstance(part.value, Fraction):
            return f"{float(part.value):g} times 1 is {float(part.value):g}"
    return "half of 5 is 2.5"
