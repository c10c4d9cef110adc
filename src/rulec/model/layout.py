"""The sheet's layout. It is complete: whatever the designer did not place has been added."""

from dataclasses import dataclass
from typing import Literal

from .book import Settings
from .expressions import Expr


@dataclass(frozen=True)
class Piece:
    label: str
    when: Expr | None  # shown only while this holds


@dataclass(frozen=True)
class Panel(Piece):
    """A "row" sets its pieces side by side, and a "column" one above the other. A "box" has a frame."""

    kind: Literal["tab", "box", "row", "column"]
    pieces: tuple[Piece, ...]


@dataclass(frozen=True)
class Show(Piece):
    """A field, a value or a list. An indexed one shows every entry, or the entry `key`."""

    kind: Literal["field", "value", "list"]
    name: str
    key: str | None = None
    style: str = ""


@dataclass(frozen=True)
class Button(Piece):
    """A roll or an action with some inputs fixed, in the order of its inputs. The rest are asked."""

    roll: str
    inputs: Settings = ()


@dataclass(frozen=True)
class ButtonGrid(Piece):
    """A button for each option of the input `rows`, by each of `columns` if there is one."""

    roll: str
    inputs: Settings
    rows: str
    columns: str | None = None


@dataclass(frozen=True)
class Grid(Piece):
    """A line for each row of `table`. A column is an indexed Show, or a ButtonGrid over the same table."""

    table: str
    columns: tuple[Show | ButtonGrid, ...]


@dataclass(frozen=True)
class Remark(Piece):
    text: Expr


@dataclass(frozen=True)
class Sheet:
    """One kind of sheet. Its pieces are all tabs, or none is."""

    title: str
    when: Expr | None
    pieces: tuple[Piece, ...]
