"""Places what the designer did not, so that a new field or roll is on the sheet at once."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from math import prod

from ...model import Button, ButtonGrid, Chapter, Grid, List, Mention, Panel, Piece, Roll, Sheet, Show
from ..context import Context
from .layout import button, index_of, open_options, rows_of

_LARGEST_GRID = 60


def leaves(pieces: Iterable[Piece]) -> Iterator[Piece]:
    for piece in pieces:
        if isinstance(piece, Panel | Grid):
            yield from leaves(piece.pieces if isinstance(piece, Panel) else piece.columns)
        else:
            yield piece


def _buttons(context: Context, roll: Roll) -> Piece:
    axes = list(open_options(roll, {}).items())[:2]
    while axes and prod(len(context.tables[table].rows) for _, table in axes) > _LARGEST_GRID:
        axes.pop()
    if not axes:
        return button(context, roll, "", None, {})
    return ButtonGrid(roll.label, None, roll.name, (), *(name for name, _ in axes))


def _gathered(context: Context, pieces: list[Piece], rolls: Mapping[str, Roll]) -> tuple[Piece, ...]:
    """What has an entry for each row of one table goes into one grid."""
    groups: dict[object, list[Piece]] = {}
    for piece in pieces:
        table = None
        if isinstance(piece, Show) or (isinstance(piece, ButtonGrid) and not piece.columns):
            table = rows_of(context, piece, rolls)
        in_grid = table and context.tables[table].origin != "numbers"
        groups.setdefault(table if in_grid else piece, []).append(piece)
    return tuple(
        Grid("", None, str(key), tuple(p for p in group if isinstance(p, Show | ButtonGrid)))
        if len(group) > 1
        else group[0]
        for key, group in groups.items()
    )


def complete(
    context: Context,
    sheets: list[Sheet],
    chapters: Iterable[Chapter],
    lists: Mapping[str, List],
    rolls: Mapping[str, Roll],
) -> tuple[tuple[Piece, ...], tuple[Sheet, ...]]:
    """The header and the sheets. What is left over goes on the first sheet, in a box for each chapter."""
    placed: dict[str, set[str | None]] = {}
    for piece in leaves(piece for sheet in sheets for piece in sheet.pieces):
        if isinstance(piece, Show):
            placed.setdefault(piece.name, set()).add(piece.key)
        elif isinstance(piece, Button | ButtonGrid):
            placed[piece.roll] = {None}
    choosers = {name for sheet in sheets if sheet.when for name in sheet.when.fields}
    header = tuple(
        Show("", None, "field", name) for name in context.slots if name in choosers and name not in placed
    )
    placed |= {show.name: {None} for show in header}
    boxes = []
    for chapter in chapters:
        pieces: list[Piece] = []
        for entry in chapter.entries:
            if isinstance(entry, Mention) and None not in placed.get(entry.name, ()):
                pieces += _left_over(context, entry, placed.get(entry.name, set()), lists, rolls)
        if pieces:
            boxes.append(Panel(chapter.title, None, "box", _gathered(context, pieces, rolls)))
    first, *others = sheets or [Sheet("", None, ())]
    if first.pieces and isinstance(tab := first.pieces[0], Panel) and tab.kind == "tab":
        placed_first = (replace(tab, pieces=(*tab.pieces, *boxes)), *first.pieces[1:])
    else:
        placed_first = (*first.pieces, *boxes)
    return header, (replace(first, pieces=placed_first), *others)


def _left_over(
    context: Context,
    entry: Mention,
    keys: set[str | None],
    lists: Mapping[str, List],
    rolls: Mapping[str, Roll],
) -> list[Piece]:
    name = entry.name
    if entry.kind == "roll":
        return [] if rolls[name].hidden else [_buttons(context, rolls[name])]
    if entry.kind == "list":
        return [] if lists[name].style == "hidden" else [Show("", None, "list", name)]
    if entry.kind == "table" or (entry.kind == "rule" and context.rules[name].kind != "value"):
        return []
    if (context.slots[name] if entry.kind == "field" else context.rules[name]).style == "hidden":
        return []
    table = index_of(context, name)
    missing: list[str | None] = (
        [id for id in context.tables[table].ids if id not in keys] if table and keys else [None]
    )
    return [Show("", None, "field" if entry.kind == "field" else "value", name, key) for key in missing]
