"""Finds a table whose first row is an option, and no header."""

import re
from collections.abc import Sequence

from ...diagnostics import Diagnostic
from ...syntax import Word, ast
from ...syntax.cells import cells
from ..context import Context

_CORNERS = ("id", "key", "name", "option", "row")


def _look(context: Context, cell: Word) -> object:
    """What the cells of a column have in common, and their heading seldom has."""
    if cell in ("true", "false"):
        return "flag"
    if re.match(r"[-+−–.]|[dD]?\d", cell):
        return "number"
    tables = [table for table in context.owners.get(cell.partition(",")[0], ()) if table in context.declared]
    return tables or (cell.startswith(('"', "“")), cell[:1].isupper())


def may_lack_header(
    context: Context, node: ast.Table, header: list[Word], lines: Sequence[list[Word]]
) -> bool:
    corner, *headings = header
    if not corner or not headings or not cells(node.rows[1]):
        return False
    if corner.lower() in _CORNERS or corner.lower().removesuffix("s") == node.name.lower().removesuffix("s"):
        return False
    if any(cell in ("label", "was") or re.fullmatch(r'\w+\s*(:\s*\w+|".*)', cell) for cell in headings):
        return False
    return any(corner[0].isupper() == line[0][:1].isupper() for line in lines) and all(
        not cell or any(_look(context, cell) == _look(context, line[at]) for line in lines)
        for at, cell in enumerate(headings, 1)
    )


def missing_header(corner: Word) -> Diagnostic:
    message = f"the first row of a table names its columns, so `{corner}` would be no option"
    hint = "Add the header above it, such as `| | name |`. If this is the header, empty its first cell."
    return Diagnostic(message, corner.span, hint)


def check_header_is_read(context: Context, header: list[Word]) -> None:
    """Plain words can be headings or cells. Only a column that the rules read tells them apart."""
    named = {*context.references, *context.references.values()}  # `Table[a, b]` makes a heading a use
    if not any(cell.span in named or cell in context.broken for cell in header[1:]):
        context.diagnostics.append(missing_header(header[0]))
