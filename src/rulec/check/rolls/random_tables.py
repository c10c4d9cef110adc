"""A random table is a roll: its results are the `total` and its `entry`, and it says a `text`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import gcd

from ... import limits
from ...diagnostics import Span
from ...model import (
    TEXT,
    Apply,
    Band,
    Collection,
    Constant,
    Die,
    Expr,
    Let,
    Local,
    Number,
    Option,
    RandomRow,
    RandomTable,
    Require,
    Roll,
    Say,
    Step,
    Table,
    TableLink,
    TableRow,
    Use,
    When,
    all_steps,
    is_pool,
    or_zero,
)
from ...syntax import Word, ast, parse_as
from ...syntax.cells import cells, pieces
from ...syntax.tree import word
from ..character.parameters import measure
from ..character.thresholds import band_test
from ..context import Context, MistakeError, Scope, fail, unique
from ..expressions.arithmetic import number
from ..expressions.bonus_guard import Guard
from ..expressions.bonuses import bonus_of
from ..expressions.coercion import any_of, as_whole, first_match, known, shown, whole
from ..expressions.dice import throw
from ..expressions.texts import fragment, joined
from .steps import Locals, read_block
from .table_ranges import check_ranges, holds, is_range, read_ranges, ways, written

TABLE_NAMES = ("total", "entry", "text")


@dataclass(frozen=True)
class _Thrown:
    """A part of a text that takes dice: a value, or the name of a random table."""

    source: Expr | str
    at: ast.Expression = field(compare=False)


@dataclass(frozen=True)
class _Row:
    written: RandomRow
    parts: tuple[Expr | str | _Thrown, ...]


def with_rows(roll: Roll, node: ast.RandomTable, scope: Scope) -> Roll:
    """`roll` has no steps yet."""
    context, used = scope.context, set(TABLE_NAMES)
    scope = replace(scope, reserved=scope.reserved | used)
    dice = whole(node.dice, scope)
    if not dice.throws:
        fail(node.dice, "a random table is rolled on dice", f"Write `table {node.name} on d6`.")
    lines = [found for row in node.rows if (found := cells(row))]
    if lines and not (
        is_range(lines[0][0]) or (lines[0][0][:1].isdigit() and "d" not in lines[0][0].lower())
    ):
        del lines[0]  # its header
    if not lines:
        fail(node.name, f"the table `{node.name}` has no rows", "Write rows such as `| 1-3 | Wolves |`.")
    rows = []
    for line in lines:
        with context.attempt():
            rows.append(_read_row(line, scope, Locals(roll.name, used)))
    if len(rows) < len(lines) or context.has_error_in(node.span):
        raise MistakeError
    check_ranges(dice, [(line[0], row.written.numbers) for line, row in zip(lines, rows, strict=True)])
    return _Assembler(roll, node, rows, scope, used).roll(dice)


def _read_row(line: Sequence[Word], scope: Scope, roll: Locals) -> _Row:
    context, numbers = scope.context, read_ranges(line[0])
    if len(line) < 2 or any(line[3:]):
        fail(
            line[0],
            "a row has its numbers, a text, and perhaps changes",
            "Write `| 1-3 | Wolves | lose 1 hp |`.",
        )
    steps: list[Step] = []
    if line[2:] and line[2]:
        parsed = parse_as(ast.Cell, line[2].span.source, line[2].span)
        hint = "The third cell holds changes, such as `lose 1 hp`. Words go in the second."
        context.diagnostics += [replace(d, hint=f"{d.hint} {hint}".strip()) for d in parsed.diagnostics]
        if not parsed.tree:
            raise MistakeError
        steps, scope = read_block(parsed.tree.steps, scope, roll)
        if any(isinstance(step, Say | Require) for step in all_steps(steps)):
            fail(line[2], "a row can't have a `say` or a `require`", hint)
    read = [
        _read_part(piece, scope) if isinstance(piece, Span) else (plain := piece.replace("\\|", "|"), plain)
        for piece in pieces(line[1])
    ]
    text = tuple(as_written for as_written, _ in read)
    return _Row(RandomRow(numbers, text, tuple(steps)), tuple(part for _, part in read))


def _read_part(span: Span, scope: Scope) -> tuple[Expr | TableLink | str, Expr | _Thrown | str]:
    context, link = scope.context, None
    if not (node := fragment(span, context)):
        raise MistakeError
    if isinstance(node, ast.Name) and (name := node.word) not in scope.names:
        if isinstance(context.node_of(name), ast.RandomTable):
            context.refer_to_declared(name)
            return TableLink("roll", str(name)), _Thrown(str(name), node)
        if isinstance(context.node_of(name), ast.Table):
            link = TableLink("table", str(name))
            node = ast.Dice(None, word("d", "DICE_OF", span), ast.Brackets(node, span=span), span=span)
    known(value := scope.check(node))
    value = as_whole(value, node) if bonus_of(value) else value
    measure(context, value, node)
    text = _as_text(context, value, node)
    return link or value, _Thrown(value, node) if value.throws else text


def _as_text(context: Context, value: Expr, at: ast.Expression) -> Expr:
    """`{2d6} wolves` is so many wolves, and no list of faces."""
    has_total = is_pool(value.type) and isinstance(value.type.item, Die) and not value.type.item.table
    return shown(context, as_whole(value, at) if has_total else value, at)


class _Assembler:
    """Rows that throw the same thing share one step, so that a long table makes a short roll."""

    def __init__(
        self, blank: Roll, node: ast.RandomTable, rows: list[_Row], scope: Scope, used: set[str]
    ) -> None:
        self.blank, self.node, self.rows, self.used, self.context = blank, node, rows, used, scope.context
        ids = [written(row.written.numbers) for row in rows]
        entries = tuple(TableRow(id, id, ()) for id in ids)
        self.entries = Table(f"{blank.name} row", "Row", "", blank.span, (), entries, "threshold")
        self.context.add_table(self.entries)
        self.looping = [row for row in rows if TableLink("roll", blank.name) in row.written.text]

    def roll(self, dice: Expr) -> Roll:
        limit, deeper = self.limit(), None
        if limit:
            deeper = self.level(self.last_dice(dice), [r for r in self.rows if r not in self.looping], None)
            for _ in range(limit - 1):
                deeper = self.level(dice, self.rows, deeper)
        table = RandomTable(dice, tuple(row.written for row in self.rows), limit)
        return replace(self.level(dice, self.rows, deeper), table=table)

    def limit(self) -> int:
        name, limit = self.node.name, self.node.limit
        if self.looping and not limit:
            hint = f"Say how many levels deep: `table {name} on {self.node.dice.span.text} limit 1`."
            fail(name, f"`{name}` rolls on itself, and might never end", hint)
        if limit and not self.looping:
            fail(
                limit,
                "only a table that rolls on itself has a limit",
                f"Remove it, or put `{{{name}}}` in a row.",
            )
        if limit and not (limit.times.isdigit() and 0 < int(limit.times[:9]) <= limits.TABLE_DEPTH):
            fail(
                limit, f"a table's limit is a whole number from 1 to {limits.TABLE_DEPTH}", "Write `limit 1`."
            )
        return int(limit.times) if limit else 0

    def last_dice(self, dice: Expr) -> Expr:
        """One die with the chances that throwing again until the table ends would give."""
        if not (totals := ways(dice)):
            hint = "Use a few dice such as `2d6`, or roll twice on a second table."
            fail(self.node.dice, "a table that rolls on itself needs plain dice", hint)
        left = {n: k for n, k in totals.items() if not any(holds(r.written.numbers, n) for r in self.looping)}
        if not left:
            fail(self.node.name, "every row rolls on this table again", "Add a row that ends it.")
        common = gcd(*left.values())
        faces = tuple(total for total in sorted(left) for _ in range(left[total] // common))
        type = Number(faces[0], faces[-1])
        listed = Constant(Collection(type, len(faces), len(faces)), faces)
        return Apply(type, "total", (throw(number(1), listed, self.node.dice),))

    def level(self, dice: Expr, rows: list[_Row], deeper: Roll | None) -> Roll:
        total, used, span = Local(dice.type, "total"), set(self.used), self.node.name.span
        tests = [band_test(Band(row.written.numbers, None, total, None), total) for row in rows]

        def by_row(values: list[Expr]) -> Expr:
            return first_match(list(zip(tests, values[:-1], strict=False)), values[-1], values[-1].type)

        entry = by_row([Constant(Option(self.entries.name), written(row.written.numbers)) for row in rows])
        steps: list[Step] = [
            Let("total", "Roll", dice, dice.type, True, span=span),
            Let("entry", "Row", entry, entry.type, True, span=span),
        ]
        steps += [
            When(row.written.steps, test, span=span)
            for row, test in zip(rows, tests, strict=True)
            if row.written.steps
        ]
        parts, size = [list(row.parts) for row in rows], 0
        for thrown, places in _shared(rows):
            step, text = self.step(thrown, any_of([tests[row] for row, _ in places]), deeper, used)
            steps.append(step)
            size += len([*all_steps(step.roll.inlined if isinstance(step, Use) else [step])])
            if size > limits.ROLL_STEPS:
                hint = "Lower its limit, or roll on fewer tables."
                fail(self.node.name, f"this table comes to more than {limits.ROLL_STEPS:,} steps", hint)
            for row, at in places:
                parts[row][at] = text
        text = by_row([joined(*(part for part in some if not isinstance(part, _Thrown))) for some in parts])
        steps += [
            Let("text", "Text", text, TEXT, style="hidden", span=span),
            Say(Local(TEXT, "text"), span=span),
        ]
        return replace(self.blank, steps=tuple(map(Guard(self.context, steps).step, steps)))

    def step(self, thrown: _Thrown, when: Expr, deeper: Roll | None, used: set[str]) -> tuple[Step, Expr]:
        """What throws it, and its text."""
        source, at = thrown.source, thrown.at
        used.add(name := unique(source.lower() if isinstance(source, str) else "dice", used))
        if isinstance(source, Expr):
            let = Let(name, at.span.text.strip(), source, or_zero(source.type) or source.type, span=at.span)
            return When((let,), when, span=at.span), _as_text(self.context, Local(source.type, name), at)
        if source != self.blank.name and source in self.context.building:
            hint = "A table can roll on itself, with a `limit`, but not by way of another."
            fail(at, f"`{source}` leads to this table, which leads back to it", hint)
        is_same = deeper is not None and source == self.blank.name
        roll = deeper if deeper and is_same else self.context.built(source)
        names: dict[str, str] = {}
        for theirs in roll.lets:
            used.add(names.setdefault(theirs, unique(f"{name}_{theirs}", used)))
        label = ("Again" if is_same else roll.label) + name.removeprefix(source.lower()).replace("_", " ")
        use = Use(roll, (), tuple(names.items()), is_same, name, label, when, span=at.span)
        return use, Local(TEXT, names["text"])


def _shared(rows: list[_Row]) -> Iterator[tuple[_Thrown, list[tuple[int, int]]]]:
    """What is thrown, with its rows and its place in each. Every row's dice go from left to right."""
    order: list[_Thrown] = []
    places: list[list[tuple[int, int]]] = []
    for number_of_row, row in enumerate(rows):
        start = 0
        for at, part in enumerate(row.parts):
            if isinstance(part, _Thrown):
                if part not in order[start:]:
                    order.append(part)
                    places.append([])
                start = order.index(part, start) + 1
                places[start - 1].append((number_of_row, at))
    return zip(order, places, strict=True)
