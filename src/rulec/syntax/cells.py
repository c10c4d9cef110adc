"""The inside of the words that have one: table rows, texts and prose."""

import re
from textwrap import dedent
from unicodedata import normalize

from ..diagnostics import Span
from .tree import Word, word

_CELL = re.compile(r'\|((?:[\w\s]*(?<!\w)"(?:[^"\\]|\\.)*"[\w\s:]*(?=\|))|(?:\\\||[^|])*)(?=\|)')
_RULER = re.compile(r"[\s|:]*(?:--|:-|-:)[-\s|:]*")
_PIECE = re.compile(r"\\[\\{}\"n]|\{[^{}\n]*\}|\n[^\S\n]*> ?|[^\S\n]+(?=\n)|[{}]")
_ESCAPES = {"\\\\": "\\", "\\{": "{", "\\}": "}", '\\"': '"', "\\n": "\n"}


class PastedRow(Word):
    """A row without outer bars. Where its cells are depends on the rest of its table."""

    cells: list[Word]


def is_ruler(line: str) -> bool:
    return bool(_RULER.fullmatch(line))


def cell_at(padded: Span) -> Word:
    start = padded.end - len(padded.text.lstrip())
    span = Span(padded.source, start, start + len(padded.text.strip()))
    return word(normalize("NFC", span.text), "CELL", span)


def cells(row: Word) -> list[Word]:
    """The cells of a row, without their padding. Markdown's `|---|` row has none."""
    if isinstance(row, PastedRow):
        return list(row.cells)
    source, start, _ = row.span
    matches = () if is_ruler(row) else _CELL.finditer(row.span.text)
    return [cell_at(Span(source, start + match.start(1), start + match.end(1))) for match in matches]


def is_quoted(cell: Word) -> bool:
    return len(cell) > 1 and cell[0] in '"“' and cell[-1] in '"”'


def pieces(text: Word) -> list[str | Span]:
    """A text, a cell or a block of prose: its words, and the span inside each `{…}`."""
    raw, prose = text.span.text, text.type == "PROSE"
    quotes = 3 if raw.startswith('"""') else 1
    if text.type == "CELL" and not is_quoted(text):
        quotes = 0
    at, end = (raw.index(">") + 1, len(raw.rstrip())) if prose else (quotes, len(raw) - quotes)
    at += prose and raw[at : at + 1].isspace() and raw[at] != "\n"
    found: list[str | Span] = []
    plain = ""
    for match in _PIECE.finditer(raw, at, end):
        plain += raw[at : match.start()]
        at, piece = match.end(), match.group()
        if piece[0] == "{" and len(piece) > 1:
            found += [
                plain,
                Span(text.span.source, text.span.start + match.start() + 1, text.span.start + at - 1),
            ]
            plain = ""
        elif piece[0] == "\n":
            plain += "\n" if prose else piece
        elif piece[0] == "\\":
            plain += piece if prose and piece[1] not in "{}" else _ESCAPES[piece]
        else:
            plain += piece.strip()
    found.append(plain + raw[at:end])
    return [normalize("NFC", piece) if isinstance(piece, str) else piece for piece in found if piece]


def plain_text(text: Word) -> str:
    """A text in which `{…}` means nothing: a label, a title or a setting."""
    if text.startswith('"""'):
        return dedent(text[3:-3]).strip()
    return re.sub(r"\\[\\{}\"n]", lambda match: _ESCAPES[match.group()], text[1:-1])
