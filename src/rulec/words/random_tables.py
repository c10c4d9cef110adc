"""A random table: how it is rolled on, and what each row says and does."""

from ..model import Expr, RandomRow, RandomTable, TableLink
from .grammar import ranges
from .lines import Line
from .shapes import bare, op_of
from .steps import step_line
from .teller import Teller


def opening(teller: Teller, table: RandomTable) -> list[Line]:
    lines = [teller.line(lambda: f"roll {teller.phrase(_unsummed(table.dice))}, and read that row")]
    parts = [part for row in table.rows for part in row.text]
    if any(isinstance(part, TableLink) for part in parts):
        lines.append(Line("Where a row names a table, roll on that."))
    if table.limit:
        deep = "one level" if table.limit == 1 else f"{table.limit} levels"
        lines.append(Line(f"It can lead back to itself, {deep} deep."))
        lines.append(Line("At that depth, roll again if you get a row that would go deeper."))
    return lines


def _unsummed(expr: Expr) -> Expr:
    return bare(expr).children[0] if op_of(bare(expr)) == "total" else expr


def _part(teller: Teller, part: str | Expr | TableLink) -> str:
    if isinstance(part, str):
        return part.replace(part.strip(), teller.voice.text(part.strip()))
    if isinstance(part, Expr):
        return str(teller.line(lambda: f"({teller.phrase(_unsummed(part))})")).removesuffix(".")
    named = teller.game.rolls[part.name] if part.kind == "roll" else teller.game.tables[part.name]
    return f"({teller.voice.reference(teller.voice.text(named.label), part.kind, part.name)})"


def row_cells(teller: Teller, row: RandomRow) -> tuple[str, str, str]:
    """Its numbers, its text with what is worked out in brackets, and its changes."""
    changes = " ".join(str(step_line(teller, step)) for step in row.steps if not step.implied)
    return ranges(row.numbers), "".join(_part(teller, part) for part in row.text), changes
