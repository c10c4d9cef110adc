"""The sheets that the designer lays out."""

from collections.abc import Mapping, Sequence
from typing import Literal, cast

from ...model import Button, ButtonGrid, Expr, Grid, Option, Panel, Piece, Plain, Remark, Roll, Sheet, Show
from ...syntax import Word, ast
from ...syntax.cells import plain_text
from ..character.fields import read_style
from ..context import Context, MistakeError, allow_options, fail, fail_unknown, option
from ..expressions.coercion import condition
from ..expressions.names import option_of
from ..expressions.texts import template
from .settings import read_arguments

PANELS = ("tab", "box", "row", "column", "grid")
_SHOWN = ast.Roll | ast.Field | ast.Value | ast.List


def index_of(context: Context, name: str) -> str | None:
    """The table that a field or a value has an entry for."""
    if name in context.slots:
        return context.slots[name].index
    parameters = context.rules[name].parameters if name in context.rules else ()
    return parameters[0].type.table if parameters and isinstance(parameters[0].type, Option) else None


def open_options(roll: Roll, fixed: Mapping[str, object]) -> dict[str, str]:
    """The inputs that a grid of buttons can go over, with their tables."""
    slots = [slot for slot in roll.inputs if slot.role == "input" and not slot.index]
    return {s.name: s.item.table for s in slots if isinstance(s.item, Option) and s.name not in fixed}


def rows_of(context: Context, piece: Show | ButtonGrid, rolls: Mapping[str, Roll]) -> str | None:
    """The table that it has an entry or a button for each row of."""
    if isinstance(piece, ButtonGrid):
        return open_options(rolls[piece.roll], {})[piece.rows]
    return None if piece.key else index_of(context, piece.name)


def button(
    context: Context, roll: Roll, label: str, when: Expr | None, inputs: Mapping[str, Plain]
) -> Button:
    """Without a label of its own, a button with a fixed option is named after that option."""
    fixed = tuple(
        (key, value)
        for slot in roll.inputs
        for key, value in inputs.items()
        if key.partition(".")[0] == slot.name
    )
    tables = open_options(roll, {})
    labels = [context.tables[tables[key]].by_id[str(value)].label for key, value in fixed if key in tables]
    return Button(label or ", ".join(labels) or roll.label, when, roll.name, fixed)


class _Reader:
    def __init__(self, context: Context, rolls: Mapping[str, Roll], inherited: bool) -> None:
        self.context, self.rolls, self.inherited = context, rolls, inherited

    def when(self, node: ast.Expression | None) -> Expr | None:
        return condition(node, self.context.scope(no_dice="a sheet")) if node else None

    def pieces(self, nodes: Sequence[ast.Piece | ast.Remark], top: bool = False) -> tuple[Piece, ...]:
        found = []
        for child in nodes:
            with self.context.aside() as mistakes:
                piece = self.piece(child, top)
                if not isinstance(piece, Panel) or piece.pieces:
                    found.append(piece)
            if not self.inherited:  # a variant's sheet just loses what the variant removed
                self.context.diagnostics += mistakes
        return tuple(found)

    def piece(self, node: ast.Piece | ast.Remark, top: bool) -> Piece:
        context, options = self.context, node.options
        when = self.when(written.condition) if (written := option(options, ast.When)) else None
        if isinstance(node, ast.Remark):
            allow_options(context, options, ast.When)
            return Remark("", when, template(node.text, context.scope()))
        arrangement, (name, *entry) = node.arrangement, node.path.words
        label = plain_text(node.label) if node.label else ""
        if node.inside is not None:
            allow_options(context, options, ast.When)
            if name not in PANELS or arrangement or entry or node.arguments is not None:
                hint = 'Write `box "Title" { … }`, or `tab`, `row`, `column` or `grid`.'
                first = arrangement or name
                fail_unknown(first, f"a sheet has no `{first}`", () if name in PANELS else PANELS, hint)
            if name == "tab" and not (top and label):
                hint = 'Write `tab "Title" { … }` there.'
                fail(name, "a tab has a title, and stands directly in the sheet", hint)
            if name == "grid":
                return self.grid(node, label, when)
            kind = cast(Literal["tab", "box", "row", "column"], str(name))
            return Panel(label, when, kind, self.pieces(node.inside))
        if arrangement and arrangement != "grid":
            hint = "Put a comma between two things."
            fail(name, f"`{name}` follows `{arrangement}` with nothing between them", hint)
        declaration = context.node_of(name)
        if isinstance(declaration, _SHOWN):
            context.refer(name, declaration.name.span)
        elif name in context.broken:
            raise MistakeError
        else:
            shown = [
                key for key, d in context.declared.items() if "." not in key and isinstance(d.node, _SHOWN)
            ]
            fail_unknown(name, f"there is no field, value, list or roll `{name}`", shown, "Declare it first.")
        if isinstance(declaration, ast.Roll):
            return self.buttons(node, label, when)
        allow_options(context, options, ast.When, ast.Style)
        if isinstance(declaration, ast.List):
            return Show(label, when, "list", str(name), None, read_style(options, None, ("hidden",)))
        is_value = isinstance(declaration, ast.Value)
        what = context.built(name).body.type if is_value else context.slot(name)
        table = index_of(context, name)
        if node.arguments is not None or arrangement or (entry and not table):
            fail(node, f"`{name}` is shown as it is", f"Write `{name}` alone.")
        key = str(option_of(context, table, entry[0]).value) if table and entry else None
        return Show(label, when, "value" if is_value else "field", str(name), key, read_style(options, what))

    def buttons(self, node: ast.Piece, label: str, when: Expr | None, table: str | None = None) -> Piece:
        arrangement, name = node.arrangement, node.path.words[0]
        if name not in self.rolls:
            raise MistakeError
        roll = self.rolls[name]
        allow_options(self.context, node.options, ast.When)
        if roll.list:
            hint = f"Place `{roll.list}` instead."
            fail(name, f"`{name}` has its button on each row of `{roll.list}`", hint)
        axes: dict[str, Word] = {}
        rest: list[ast.Argument] = []
        for argument in node.arguments or ():
            match argument:
                case ast.NamedArgument(ast.Name("rows" | "columns" as key), ast.Name(axis)) if arrangement:
                    axes[key] = axis
                case _:
                    rest.append(argument)
        positional = [slot.name for slot in roll.inputs if slot.role == "input"]
        fixed = dict(read_arguments(self.context, name, rest, roll.inputs, positional))
        made = button(self.context, roll, label, when, fixed)
        if not arrangement and not table:
            return made
        free = open_options(roll, fixed)
        for axis in axes.values():
            if axis not in free or list(axes.values()).count(axis) > 1:
                hint = "It goes over inputs that are options."
                fail_unknown(axis, f"a grid can't go over `{axis}`", free.keys() - {axis}, hint)
            self.context.refer(axis, next(slot.span for slot in roll.inputs if slot.name == axis))
        order: list[str] = [axes["rows"]] if "rows" in axes else []
        order += [key for key in free if key not in axes.values() and table in (None, free[key])]
        if not order:
            hint = "Place it as a plain button."
            fail(name, f"`{name}` has no input{f' of `{table}`' if table else ''} for the grid's rows", hint)
        columns = axes.get("columns") or (order[1] if len(order) > 1 and not axes and not table else None)
        return ButtonGrid(
            label or roll.label, when, roll.name, made.inputs, str(order[0]), columns and str(columns)
        )

    def grid(self, node: ast.Piece, label: str, when: Expr | None) -> Grid:
        """Entries and buttons for the rows of one table, side by side."""
        pieces = [(child, self.piece(child, top=False)) for child in node.inside or ()]
        tables = [index_of(self.context, piece.name) for _, piece in pieces if isinstance(piece, Show)]
        opened = [
            open_options(self.rolls[p.roll], dict(p.inputs)) for _, p in pieces if isinstance(p, Button)
        ]
        tables += [next(iter(free.values()), None) for free in opened]
        if not tables or not tables[0]:
            hint = "Start it with such a field, or use `row`."
            fail(node, "a grid sets side by side what has an entry for each row of one table", hint)
        columns: list[Show | ButtonGrid] = []
        for child, piece in pieces:
            if isinstance(piece, Button) and isinstance(child, ast.Piece):
                title = plain_text(child.label) if child.label else ""
                piece = self.buttons(child, title, piece.when, tables[0])
            if (
                not isinstance(piece, Show | ButtonGrid)
                or rows_of(self.context, piece, self.rolls) != tables[0]
            ):
                fail(child, f"this has no entry for each `{tables[0]}`", "Move it out of the grid.")
            columns.append(piece)
        return Grid(label, when, tables[0], tuple(columns))


def read_sheet(context: Context, node: ast.Sheet, inherited: bool, rolls: Mapping[str, Roll]) -> Sheet:
    reader = _Reader(context, rolls, inherited)
    pieces = reader.pieces(node.pieces, top=True)
    tabs = [piece for piece in pieces if isinstance(piece, Panel) and piece.kind == "tab"]
    if tabs and len(tabs) < len(pieces):
        fail(node, "this sheet has tabs, and things outside them", "Move those into a tab.")
    return Sheet(plain_text(node.title) if node.title else "", reader.when(node.when), pieces)
