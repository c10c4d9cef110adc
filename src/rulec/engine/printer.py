"""Expressions and types as Python."""

import json
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from fractions import Fraction
from typing import ClassVar

from .. import limits
from ..emit.printer import Binds, Code, Printer, Template, as_division, infix, is_whole
from ..model import (
    Apply,
    Call,
    Collection,
    Column,
    Constant,
    Die,
    Each,
    Expr,
    Field,
    Flag,
    Group,
    Indexed,
    Local,
    Loop,
    Number,
    Op,
    Option,
    Plain,
    Range,
    Rank,
    Row,
    Stored,
    Text,
    Type,
    Where,
)
from .names import Names

_TIGHT = (Binds.ATOM,)
_OPPOSITES: dict[Op, Op] = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def quoted(text: str) -> str:
    """A Python string, in which only what can be seen is left as it is."""
    escaped = json.dumps(text, ensure_ascii=False)
    return (
        escaped
        if escaped.isprintable()
        else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in escaped)
    )


def _is(expr: Expr, op: str) -> bool:
    return isinstance(expr, Apply) and expr.op == op


def _as_ids(among: Expr) -> Expr:
    """Listed options as plain ids. mypy would narrow a member of the enum, and then reject `== "id"`."""
    listed = _is(among, "list") and all(
        isinstance(item, Constant) and isinstance(item.type, Option) for item in among.children
    )
    return among.rebuilt(lambda item: replace(item, type=Text())) if listed else among


def as_tuple(items: list[str]) -> str:
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


class PythonPrinter(Printer):
    """`character` is the code for the character, and `locals` that for locals which are no plain variables.

    Dice come from `cup`. Collections are sequences, and everything else that it calls is in the runtime.
    """

    TEMPLATES: ClassVar[Mapping[str, Template]] = {
        "add": infix("+", Binds.SUM),
        "subtract": infix("-", Binds.SUM),
        "multiply": infix("*", Binds.PRODUCT),
        "negate": Template("-{0}", Binds.UNARY, _TIGHT),
        **{name: Template(f"{name}({{all}})") for name in ("abs", "min", "max", "sum")},
        **{name: Template(f"{name}_true({{0}})") for name in ("any", "all")},
        "floor": Template("math.floor({0})"),
        "ceil": Template("math.ceil({0})"),
        "round": Template("round_half_up({0})"),
        "within": Template("check_whole({3}, {0}, {1}, {2})"),
        **{sign: infix(sign, Binds.COMPARISON) for sign in _OPPOSITES},
        "and": Template("{0} and {1}", Binds.AND, (Binds.AND, Binds.AND)),
        "not": Template("not {0}", Binds.NOT, (Binds.SUM,)),
        "if": Template("{1} if {0} else {2}", Binds.CONDITIONAL, (Binds.OR, Binds.OR, Binds.CONDITIONAL)),
        "contains": infix("in", Binds.COMPARISON),
        "range": Template("between({all})"),
        "numbers": Template("each_between({all})"),
        "list": Template("[{all}]"),
        "values": Template("[*{0}.values()]", operands=_TIGHT),
        "count": Template("len({0})"),
        "total": Template("total_of({0})"),
        "without": Template("all_but({all})"),
        "take": Template("first_of({all})"),
        "nth": Template("nth_of({all})"),
        "item": Template("item_at({all})"),
        "sets": Template("sets_of({0})"),
        "runs": Template("runs_of({0})"),
        "lookup": Template("{0}[{1}]", operands=_TIGHT),
        "position": Template("{0}.position", operands=_TIGHT),
        "step": Template("{0}.stepped({1})", operands=_TIGHT),
        "dice_count": Template("count_in({0})"),
        "dice_sides": Template("sides_in({0})"),
        **{name: Template(f"cup.{name}({{all}})") for name in ("explode", "compound", "reroll")},
    }

    def __init__(
        self, names: Names, character: str = "character", locals: Mapping[str, str] | None = None
    ) -> None:
        self.names, self.character, self.locals = names, character, dict(locals or {})

    def annotation(self, type: Type) -> str:
        match type:
            case Number():
                return "int" if type.whole else "Fraction | int"
            case Flag():
                return "bool"
            case Range():
                return "Container[int]"
            case Option(table):
                return self.names.table(table)
            case Row(name):
                return self.names.row(name)
            case Die():
                return "Die"
            case Group():
                return "DiceGroup"
            case Collection(item):
                return "Pool" if isinstance(item, Die) else f"Sequence[{self.annotation(item)}]"
            case Indexed(table, item):
                return f"Mapping[{self.names.table(table)}, {self.annotation(item)}]"
        return "str"

    def literal(self, type: Type, value: Plain) -> str:
        if isinstance(type, Option):
            return f"{self.names.table(type.table)}.{self.names.option(type.table, str(value))}"
        if isinstance(value, tuple) and isinstance(type, Collection):
            return as_tuple([self.literal(type.item, item) for item in value])
        if isinstance(value, tuple):
            parts = [f"between({', '.join(self.literal(Number(), end) for end in pair)})" for pair in value]
            return parts[0] if len(parts) == 1 else f"AnyOf({', '.join(parts)})"
        if isinstance(value, Fraction):
            return f"Fraction({value.numerator}, {value.denominator})"
        if isinstance(value, str):
            return quoted(value)
        named = {limits.STORED: "STORED", limits.NUMBER: "NUMBER"}.get(abs(value))
        return f"{'-' * (value < 0)}{named}" if named else str(value)

    def print_constant(self, expr: Constant) -> Code:
        text = self.literal(expr.type, expr.value)
        return Code(text, Binds.UNARY if text[0] == "-" else Binds.ATOM)

    def print_local(self, expr: Local) -> Code:
        return Code(self.locals.get(expr.name) or self.names.local(expr.name))

    def print_field(self, expr: Field) -> Code:
        return Code(f"{self.character}.{self.names.member(expr.name)}")

    def print_stored(self, expr: Stored) -> Code:
        return Code(
            f"old.read({as_tuple([quoted(part) for part in expr.path])}, "
            f"{self.literal(expr.type, expr.fallback)})"
        )

    def print_column(self, expr: Column) -> Code:
        name, type = expr.name, expr.subject.type
        if isinstance(type, Option | Row):
            name = (
                self.names.fact(type.table, name)
                if isinstance(type, Option)
                else self.names.column(type.list, name)
            )
        return Code(f"{self(expr.subject, Binds.ATOM)}.{name}")

    def print_call(self, expr: Call) -> Code:
        rule = self.names.game.rules[expr.rule]
        name = f"{self.character}." * self.names.on_character(rule) + self.names.rule(rule)
        if rule.kind == "value" and not rule.parameters:
            return Code(name)
        return Code(
            f"{name}({', '.join(['cup'] * rule.body.throws + [self(part) for part in expr.arguments])})"
        )

    def inside(self, item: str) -> "PythonPrinter":
        """For code in which `item` is a plain variable."""
        if item not in self.locals:
            return self
        inner = copy(self)
        inner.locals = {name: code for name, code in self.locals.items() if name != item}
        return inner

    def clauses(self, loop: Loop) -> str:
        """`for item in items if …`, with the conditions of any `where` that has the same item."""
        tests = [loop.condition] if isinstance(loop, Where) else []
        items, inner = loop.items, self.inside(loop.item)
        while (
            isinstance(items, Where)
            and items.item == loop.item
            and not (isinstance(loop, Each) and loop.body.throws)
        ):
            tests.insert(0, items.condition)
            items = items.items
        passes = (
            " if " + " and ".join(inner(test, Binds.OR if len(tests) == 1 else Binds.AND) for test in tests)
            if tests
            else ""
        )
        return f"for {self.names.local(loop.item)} in {self.iterable(items)}{passes}"

    def iterable(self, items: Expr) -> str:
        if isinstance(items, Apply) and items.op == "values":
            return f"{self(items.arguments[0], Binds.ATOM)}.values()"
        return self(items, Binds.OR)

    def print_where(self, expr: Where) -> Code:
        return Code(f"[{self.names.local(expr.item)} {self.clauses(expr)}]")

    def print_each(self, expr: Each) -> Code:
        return Code(f"[{self.inside(expr.item)(expr.body, Binds.CONDITIONAL)} {self.clauses(expr)}]")

    def print_rank(self, expr: Rank) -> Code:
        keys = [self.inside(expr.item)(key) for key in expr.keys]
        key = f"lambda {self.names.local(expr.item)}: {keys[0] if len(keys) == 1 else as_tuple(keys)}"
        return Code(
            f"{'highest' if expr.highest else 'lowest'}_of({self(expr.items)}, {self(expr.count)}, {key})"
        )

    def print_apply(self, expr: Apply) -> Code:
        if expr.op in ("==", "!=", "contains") and isinstance(expr.arguments[0].type, Option):
            left, right = expr.arguments
            if expr.op != "contains" and isinstance(right, Constant) and not isinstance(left, Constant):
                return self.fill(self.TEMPLATES[expr.op], left, replace(right, type=Text()))
            if (ids := _as_ids(right)) is not right:
                return self.fill(self.TEMPLATES[expr.op], left, ids)
            if left.type != (right.type.item if isinstance(right.type, Collection) else right.type):
                sign = "in" if expr.op == "contains" else expr.op
                return Code(
                    f"{self(left, Binds.ATOM)}.value {sign} {self(right, Binds.SUM)}", Binds.COMPARISON
                )
        return super().print_apply(expr)

    def divisor(self, expr: Expr) -> str:
        assert isinstance(expr.type, Number)
        return f"not_zero({self(expr)})" if expr.type.low <= 0 <= expr.type.high else self(expr, Binds.UNARY)

    def op_divide(self, expr: Apply, top: Expr, bottom: Expr) -> Code:
        if is_whole(expr):  # the divisor can only be 1, -1 or 0
            return Code(f"{self(top, Binds.PRODUCT)} // {self.divisor(bottom)}", Binds.PRODUCT)
        return Code(f"Fraction({self(top)}, {self.divisor(bottom)})")

    def op_modulo(self, expr: Apply, top: Expr, bottom: Expr) -> Code:
        return Code(f"{self(top, Binds.PRODUCT)} % {self.divisor(bottom)}", Binds.PRODUCT)

    def op_floor(self, expr: Apply, operand: Expr) -> Code | None:
        parts = as_division(operand)
        return parts and Code(f"{self(parts[0], Binds.PRODUCT)} // {self.divisor(parts[1])}", Binds.PRODUCT)

    def op_ceil(self, expr: Apply, operand: Expr) -> Code | None:
        parts = as_division(operand)
        return parts and Code(f"divide_up({self(parts[0])}, {self.divisor(parts[1])})")

    def op_checked(self, expr: Apply, operand: Expr) -> Code:
        return Code(f"limit_{'number' if isinstance(expr.type, Number) else 'items'}({self(operand)})")

    def op_count(self, expr: Apply, items: Expr) -> Code | None:
        match items:
            case Where(
                _, pool, item, Apply(_, "==", (Column(_, Local(Die(), die), "face"), Constant() as face))
            ):
                return Code(f"count_showing({self(pool)}, {self(face)})") if die == item else None
        return None

    def op_sum(self, expr: Apply, items: Expr) -> Code | None:
        return Code(f"sum({self.iterable(items)})") if _is(items, "values") else None

    def op_or(self, expr: Apply, left: Expr, right: Expr) -> Code:
        sides = [
            self(side, Binds.OR if isinstance(side, Apply) and side.op == "or" else Binds.NOT)
            for side in (left, right)
        ]
        return Code(" or ".join(sides), Binds.OR)

    def op_not(self, expr: Apply, operand: Expr) -> Code | None:
        if isinstance(operand, Apply) and operand.op in _OPPOSITES:
            return self.code(replace(operand, op=_OPPOSITES[operand.op]))
        if isinstance(operand, Apply) and operand.op == "contains" and not _is(operand.arguments[1], "range"):
            value, among = operand.arguments
            return self.fill(infix("not in", Binds.COMPARISON), value, _as_ids(among))
        return self.code(operand.arguments[0]) if isinstance(operand, Apply) and operand.op == "not" else None

    def op_contains(self, expr: Apply, value: Expr, among: Expr) -> Code | None:
        if not (isinstance(among, Apply) and among.op == "range"):
            return None
        ends = [
            end
            for end in among.arguments
            if not (isinstance(end, Constant) and end.value in (limits.NUMBER, -limits.NUMBER))
        ]
        if not all(isinstance(end, Constant) for end in ends) and is_whole(value):
            return None
        low, high = among.arguments
        if len(ends) == 1:
            return self.fill(infix(">=" if ends[0] is low else "<=", Binds.COMPARISON), value, ends[0])
        return self.fill(Template("{1} <= {0} <= {2}", Binds.COMPARISON, (Binds.SUM,) * 3), value, low, high)

    def op_rows(self, expr: Apply) -> Code:
        assert isinstance(expr.type, Collection)
        return Code(f"{self.annotation(expr.type.item)}.rows")

    def op_concat(self, expr: Apply, *parts: Expr) -> Code:
        return Code(f"[{', '.join('*' + self(part, Binds.ATOM) for part in parts)}]")

    def op_flatten(self, expr: Apply, nested: Expr) -> Code:
        assert isinstance(expr.type, Collection)
        match nested:
            case Each(
                _, _, name, Apply(Collection(Die(_, _, None)), "throw", (count, Expr(Number()) as sides))
            ):
                if not (count.throws or sides.throws):
                    inner = self.inside(name)
                    return Code(f"cup.throw_all([({inner(count)}, {inner(sides)}) {self.clauses(nested)}])")
        item = self.names.local(" die" if isinstance(expr.type.item, Die) else " item")
        if isinstance(nested, Each) and not any(
            isinstance(part, Apply) and part.op == "flatten" for part in nested.walk()
        ):
            return Code(
                f"[{item} {self.clauses(nested)} for {item} in "
                f"{self.inside(nested.item)(nested.body, Binds.OR)}]"
            )
        part = self.names.local(" part")
        return Code(f"[{item} for {part} in {self(nested, Binds.OR)} for {item} in {part}]")

    def op_nth(self, expr: Apply, items: Expr, place: Expr) -> Code | None:
        return (
            Code(f"{self(items, Binds.ATOM)}[:1]")
            if isinstance(place, Constant) and place.value == 1
            else None
        )

    def op_fill(self, expr: Apply, value: Expr) -> Code:
        assert isinstance(expr.type, Indexed)
        return Code(f"same_for_all({self.names.table(expr.type.table)}, {self(value)})")

    def op_convert(self, expr: Apply, option: Expr) -> Code:
        assert isinstance(expr.type, Option)
        label = quoted(self.names.game.tables[expr.type.table].label)
        return Code(f"check_option({label}, {self(option)}, {self.annotation(expr.type)})")

    def op_current(self, expr: Apply, row: Expr) -> Code:
        return Code(f"{self.character}._now({self(row)})")

    def op_throw(self, expr: Apply, count: Expr, faces: Expr) -> Code:
        kind = self(faces)
        if isinstance(faces.type, Collection) and isinstance(faces.type.item, Option):
            face = self.names.local(" face")
            kind = (
                f"tuple({face}.position for {face} in {self(faces, Binds.OR)}), "
                f"{self.annotation(faces.type.item)}"
            )
        elif isinstance(faces, Apply) and faces.op == "list":
            kind = as_tuple([self(face) for face in faces.arguments])
        elif isinstance(faces.type, Collection) and not isinstance(faces, Constant):
            kind = f"tuple({kind})"
        return Code(f"cup.throw({self(count)}, {kind})")

    def op_show(self, expr: Apply, value: Expr) -> Code:
        if isinstance(value.type, Option):
            return Code(f"{self(value, Binds.ATOM)}.label")
        return Code(f"{'str' if isinstance(value.type, Number) else 'as_text'}({self(value)})")

    def op_text(self, expr: Apply, *parts: Expr) -> Code:
        text, values = "", []
        for part in parts:
            if isinstance(part, Apply) and part.op == "show" and isinstance(part.arguments[0].type, Number):
                part = part.arguments[0]
            if isinstance(part, Constant):
                text += quoted(str(part.value))[1:-1].replace("{", "{{").replace("}", "}}")
            else:
                values.append(part)
                text += f"{{{self(part, Binds.OR)}}}"
        if not values:
            return Code(
                quoted(
                    "".join(str(p.value) for part in parts for p in part.walk() if isinstance(p, Constant))
                )
            )
        # Before Python 3.12, an f-string can't hold these in its braces.
        plain = not any(char in self(value) for value in values for char in '"\\#:')
        code = f'f"{text}"' if plain else f'"".join([{", ".join(map(self, parts))}])'
        return Code(
            f"limit_text({code})"
            if sum(isinstance(v.type, Text) and not isinstance(v, Apply) for v in values) > 1
            else code
        )
