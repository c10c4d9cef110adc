"""Proofreading of the whole game."""

from collections.abc import Iterable, Mapping
from math import prod

from .. import limits
from ..diagnostics import Source
from ..model import ButtonGrid, Roll, Sheet
from ..syntax import ast
from .book.default_layout import leaves
from .book.layout import open_options
from .character.fields import stored_reads
from .context import Context


def warn_of_unused(context: Context, main: Source) -> None:
    """A table stands in the rulebook and a value on the sheet, so only rules and thresholds can be idle."""
    used = set(context.references.values())
    for name, declaration in context.declarations(ast.Rule, ast.Threshold).items():
        if declaration.name.span not in used and declaration.node.span.source is main:
            hint = "Use it in a roll or a value, or remove it."
            context.warn(declaration.name, f"nothing uses `{name}`", hint)


def check_defaults(context: Context) -> None:
    reads = {key: stored_reads(context, slot.default) for key, slot in context.slots.items()}
    for key, slot in context.slots.items():
        for name in sorted(name for name in reads[key] if reads.get(name)):
            why = "whose own default is worked out too"
            message = f"the default of `{key}` is worked out from `{name}`, {why}"
            context.report_at(slot.span, message, "Give one of them a fixed default.")


def check_size(context: Context) -> None:
    stored = 0
    for slot in context.slots.values():
        stored += len(context.tables[slot.index].rows) if slot.index else 1
        if stored > limits.FIELDS:
            message = f"a character can store {limits.FIELDS:,} values, and this goes past that"
            context.report_at(slot.span, message, "Use a list, to which players add what they need.")
            return


def check_buttons(context: Context, sheets: Iterable[Sheet], rolls: Mapping[str, Roll]) -> None:
    buttons = 0
    for piece in leaves(piece for sheet in sheets for piece in sheet.pieces):
        if isinstance(piece, ButtonGrid):
            tables = open_options(rolls[piece.roll], {})
            axes = [tables[axis] for axis in (piece.rows, piece.columns) if axis]
            buttons += prod(len(context.tables[table].rows) for table in axes)
            if buttons > limits.BUTTONS:
                message = f"a sheet can have {limits.BUTTONS:,} buttons, and this roll's go past that"
                hint = "Place it as one button, which asks for its inputs."
                context.report_at(rolls[piece.roll].span, message, hint)
                return
