"""Prints expressions as code. A language supplies its templates, and a method for each special case."""

from collections.abc import Mapping
from enum import IntEnum
from fractions import Fraction
from typing import ClassVar, NamedTuple

from .. import limits
from ..model import Apply, Constant, Expr, Number, Op

OPPOSITES: dict[Op, Op] = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


class Binds(IntEnum):
    """How tightly a piece of code holds together."""

    ANYHOW = 0
    CONDITIONAL = 1
    OR = 2
    AND = 3
    NOT = 4
    COMPARISON = 5
    SUM = 6
    PRODUCT = 7
    UNARY = 8
    ATOM = 9


class Code(NamedTuple):
    text: str
    binds: Binds = Binds.ATOM


class Template(NamedTuple):
    """`{0}`, `{1}`… are the operands and `{all}` is all of them. `operands` says how tight each must be."""

    text: str
    binds: Binds = Binds.ATOM
    operands: tuple[Binds, ...] = ()


def infix(sign: str, binds: Binds) -> Template:
    left = Binds.SUM if binds == Binds.COMPARISON else binds
    return Template(f"{{0}} {sign} {{1}}", binds, (left, Binds(binds + 1)))


class Printer:
    """A `Where` goes to `print_where`. An Apply goes to `op_<op>` if that gives code, or to TEMPLATES."""

    TEMPLATES: ClassVar[Mapping[str, Template]] = {}

    def __call__(self, expr: Expr, binds: Binds = Binds.ANYHOW) -> str:
        """The expression's code, in brackets if it holds together less tightly than `binds`."""
        code = self.code(expr)
        return code.text if code.binds >= binds else f"({code.text})"

    def code(self, expr: Expr) -> Code:
        code: Code = getattr(self, f"print_{type(expr).__name__.lower()}")(expr)
        return code

    def print_apply(self, expr: Apply) -> Code:
        special = getattr(self, f"op_{expr.op}", None)
        code = special(expr, *expr.arguments) if special else None
        return code or self.fill(self.TEMPLATES[expr.op], *expr.arguments)

    def fill(self, template: Template, *operands: Expr) -> Code:
        tightness = (*template.operands, *[Binds.ANYHOW] * len(operands))
        texts = [self(operand, binds) for operand, binds in zip(operands, tightness, strict=False)]
        return Code(template.text.format(*texts, all=", ".join(texts)), template.binds)


def is_whole(expr: Expr) -> bool:
    return not isinstance(expr.type, Number) or expr.type.whole


def as_division(expr: Expr) -> tuple[Expr, Expr] | None:
    """A fraction as two whole numbers, where that is plain to see. Rounding it then needs no fractions."""
    match expr:
        case Apply(_, "divide", (top, bottom)) if is_whole(top) and is_whole(bottom):
            return top, bottom
        case Apply(
            _, "multiply", (Constant(_, Fraction() as by), other) | (other, Constant(_, Fraction() as by))
        ):
            type = other.type
            if isinstance(type, Number) and type.whole:
                reach = abs(by.numerator) * max(-type.low, type.high)
                if max(reach, by.denominator, abs(by.numerator)) <= limits.NUMBER:
                    times, under = (Constant(Number(n, n), n) for n in (by.numerator, by.denominator))
                    return Apply(Number(-reach, reach), "multiply", (times, other)), under
    return None
