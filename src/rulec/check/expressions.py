"""Gives each expression its type."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from .. import limits
from ..model import (
    RANGE,
    Apply,
    Collection,
    Dice,
    Die,
    Expr,
    Flag,
    Number,
    Op,
    Option,
    Range,
    Rank,
    Row,
    Text,
    Type,
    is_pool,
)
from ..syntax import Node
from .arithmetic import FALSE, TRUE, binary, bounds, limited, negated, negative, number, test
from .coercion import (
    as_collection,
    as_flag,
    as_number,
    as_whole,
    fit,
    known,
    mismatch,
    related,
    symbol_face,
    unify,
)
from .collections import check_each, check_sequence, check_where, concatenated, position
from .context import Scope, fail
from .dice import check_dice, forbid_minus
from .functions import check_call
from .names import THROW_FIRST, check_at, check_dot, check_name, is_variable
from .texts import template
from .words import describe

_ARITHMETIC: dict[str, Op] = {
    "plus": "add",
    "minus": "subtract",
    "times": "multiply",
    "over": "divide",
    "modulo": "modulo",
}


def _number(node: Node, scope: Scope, expected: Type | None) -> Expr:
    if len(node.children[0]) > 30:
        fail(node, "this number is too long", f"Numbers go up to {limits.NUMBER:,}.")
    return limited(
        number(Fraction(node.children[0]) if "." in node.children[0] else int(node.children[0])), node
    )


def _arithmetic(node: Node, scope: Scope, expected: Type | None) -> Expr:
    first, second = node.children
    left, right = scope.check(first), scope.check(second)
    known(left, right)
    if node.kind == "plus":
        if isinstance(left.type, Text) or isinstance(right.type, Text):
            fail(node, "texts are not added", 'Put them side by side: "{first} {second}".')
        types = [side.type for side in (left, right)]
        if all(isinstance(t, Collection) and not isinstance(t.item, Number) for t in types):
            return concatenated([left, right], node)
    if (
        node.kind == "times"
        and first.kind == "number"
        and second.kind == "dice"
        and second.span.text[0] in "dD"
    ):
        meant = first.span.text + second.span.text
        hint = (
            f"For {first.span.text} dice, write `{meant}`. To keep it as it is, "
            f"write `{second.span.text} * {first.span.text}`."
        )
        scope.context.warn(node, "this multiplies one die", hint, meant)
    return binary(_ARITHMETIC[node.kind], as_number(left, first), as_number(right, second), node)


def _needs_context(node: Node, scope: Scope) -> bool:
    """A bare option or die size, which the other side of a comparison gives its meaning."""
    return (
        node.kind == "name" and not is_variable(scope, node.children[0]) and node.children[0] != "it"
    ) or node.kind == "sequence"


def _hint(expr: Expr, scope: Scope) -> Type | None:
    type = expr.type.item if isinstance(expr.type, Collection) else expr.type
    if isinstance(type, Die) and type.table:
        return Option(type.table)
    return type if isinstance(type, Option | Dice | Flag | Text) else None


def _pair(first: Node, second: Node, scope: Scope, expected: Type | None = None) -> tuple[Expr, Expr]:
    if (
        expected is None
        and not scope.stored
        and _needs_context(first, scope)
        and not _needs_context(second, scope)
    ):
        right = scope.check(second)
        return scope.check(first, _hint(right, scope)), right
    left = scope.check(first, expected)
    return left, scope.check(second, expected or _hint(left, scope))


def _single(expr: Expr, at: Node, scope: Scope) -> Expr:
    """What a value is compared as."""
    match expr.type:
        case Die(_, _, str()):
            return symbol_face(scope.context, expr)
        case Collection(Die(_, _, str() as table), _, 1):
            return fit(scope.context, expr, Option(table), at)
        case Collection(Option() as item, _, 1):
            return fit(scope.context, expr, item, at)
        case Collection(Number(), _, most) if most > 1 and not isinstance(expr, Rank):
            hint = "Write `sum(…)` for their total, or test each: `any(…)`, `all(…)` or `count(… where …)`."
            fail(at, "these are several numbers, and one is needed to compare", hint)
        case Collection() | Die():
            return as_number(expr, at)
    return expr


def _compare(node: Node, scope: Scope, expected: Type | None) -> Expr:
    first, sign, second = node.children
    if scope.stored and sign in ("==", "!=") and first.kind in ("name", "dot"):
        if second.kind == "name":
            meant = f'"{second.span.text}"'
            hint = f"For an old option, write {meant}. For two old numbers, write `a - b == 0`."
            fail(second, f"`{second.span.text}` could be an old option or an old field", hint, meant)
        if second.kind in ("text", "true", "false"):
            first, second = second, first  # its kind tells how to read the old value
    left, right = _pair(first, second, scope)
    known(left, right)
    left, right, op = _single(left, first, scope), _single(right, second, scope), sign[:]
    match left.type, right.type:
        case Number(), Number():
            return test(op, left, right)
        case Option(one), Option(other) if related(scope.context, one, other):
            if op in ("==", "!="):
                return test(op, left, right)
            right = fit(scope.context, right, left.type, second)
            return test(op, position(scope.context, left), position(scope.context, right))
        case ((Flag() | Text() | Dice() | Row()), _) if left.type == right.type:
            if op not in ("==", "!="):
                fail(
                    sign, f"{describe(left.type)} is neither more nor less than another", "Use `==` or `!=`."
                )
            return test(op, left, right)
    hint = (
        "Write `in` to look for a number in a range."
        if right.type == RANGE
        else "Compare things of one kind."
    )
    mismatch(right, describe(left.type), second, hint)


def _membership(node: Node, scope: Scope, expected: Type | None) -> Expr:
    first, second = node.children
    forbid_minus(second)
    if _needs_context(first, scope):
        value, among = _pair(first, second, scope)
    else:
        value = scope.check(first)
        hint = _hint(value, scope)
        among = scope.check(second, Collection(hint) if hint else None)
    known(value, among)
    if isinstance(among.type, Number):
        found = test("==", as_number(value, first), among)
    elif isinstance(among.type, Range):
        value = (
            as_number(value, first)
            if isinstance(among, Apply) and among.op == "range"
            else as_whole(value, first)
        )
        found = test("contains", value, among)
    else:
        among, type = as_collection(scope.context, among, second)
        if is_pool(among.type) and is_pool(value.type) and value.type.most == 1:
            return _one_die_in(node, value, value.type, among)
        if is_pool(among.type) and not isinstance(value.type, Die):
            hint_text = f"Write `{first.span.text} in {second.span.text}.face` to look for a face."
            mismatch(value, "a thrown die", first, hint_text)
        value = value if is_pool(among.type) else _single(value, first, scope)
        tables = [side.table for side in (value.type, type.item) if isinstance(side, Option)]
        if not (unify(value.type, type.item) or (len(tables) == 2 and related(scope.context, *tables))):
            mismatch(value, describe(type.item), first)
        if not isinstance(type.item, Number | Option | Text | Die | Row | Dice | Flag):
            mismatch(among, "a range, a pool, a table or a list", second)
        found = test("contains", value, among)
    return negated(found) if node.kind == "not_in" else found


def _one_die_in(node: Node, die: Expr, type: Collection, pool: Expr) -> Expr:
    """`highest(pool) in dark`. An empty pool has no die, so it is in no other."""
    if not unify(type, pool.type):
        mismatch(die, "one of those dice", node.children[0])
    if die.throws:
        fail(node.children[0], "a die that is thrown here is in no other pool", THROW_FIRST)
    left_over = Apply(Number(0, 1), "count", (Apply(replace(type, fewest=0), "without", (die, pool)),))
    found = test("<", left_over, Apply(Number(type.fewest, 1), "count", (die,)))
    return negated(found) if node.kind == "not_in" else found


def _range(node: Node, scope: Scope, expected: Type | None) -> Expr:
    ends = [None, *node.children] if node.kind == "up_to" else node.children
    inner = scope if scope.no_dice else scope.without_dice("the ends of a range")
    low, high = (
        as_whole(inner.check(end), end) if end else number(sign * limits.NUMBER)
        for end, sign in zip(ends, (-1, 1), strict=True)
    )
    if bounds(low).low > bounds(high).high:
        meant = "..".join(end.span.text for end in reversed(ends))
        fail(node, "this range runs backwards, so it holds nothing", f"Write `{meant}`.", meant)
    return Apply(RANGE, "range", (low, high))


def _logic(node: Node, scope: Scope, expected: Type | None) -> Expr:
    sides = [scope.check(side, TRUE.type) for side in node.children]
    flags = [as_flag(side, at) for side, at in zip(sides, node.children, strict=True)]
    return negated(flags[0]) if node.kind == "not" else test("and" if node.kind == "and" else "or", *flags)


def _if(node: Node, scope: Scope, expected: Type | None) -> Expr:
    when, first, second = node.children
    decides = scope.check(when, TRUE.type)
    then, otherwise = _pair(first, second, scope, expected)
    decides = as_flag(decides, when)
    known(then, otherwise)
    if isinstance(then.type, Option) and isinstance(otherwise.type, Option) and then.type != otherwise.type:
        wider = max(then.type, otherwise.type, key=lambda type: len(scope.context.tables[type.table].rows))
        then, otherwise = fit(scope.context, then, wider, first), fit(scope.context, otherwise, wider, second)
    if not unify(then.type, otherwise.type):
        if RANGE in (then.type, otherwise.type):
            then, otherwise = (
                fit(scope.context, then, RANGE, first),
                fit(scope.context, otherwise, RANGE, second),
            )
        elif all(isinstance(side.type, Number | Die | Collection) for side in (then, otherwise)):
            then, otherwise = as_number(then, first), as_number(otherwise, second)
    if not (type := unify(then.type, otherwise.type)):
        mismatch(otherwise, describe(then.type), second, "Both ways of an `if` give the same kind of value.")
    return Apply(type, "if", (decides, then, otherwise))


CHECKERS: dict[str, Callable[[Node, Scope, Type | None], Expr]] = {
    "number": _number,
    "text": lambda node, scope, _: template(node.children[0], scope),
    "true": lambda *_: TRUE,
    "false": lambda *_: FALSE,
    "name": check_name,
    "dot": check_dot,
    "at": check_at,
    "call": check_call,
    "dice": check_dice,
    "brackets": lambda node, scope, expected: scope.check(node.children[0], expected),
    "sequence": check_sequence,
    "each": check_each,
    "where": check_where,
    "negative": lambda node, scope, _: negative(as_number(scope.check(node.children[0]), node.children[0])),
    **dict.fromkeys(_ARITHMETIC, _arithmetic),
    **dict.fromkeys(["range", "up_to"], _range),
    **dict.fromkeys(["in", "not_in"], _membership),
    **dict.fromkeys(["and", "or", "not"], _logic),
    "compare": _compare,
    "if": _if,
}
