"""Finds the rows of a table that was pasted from a spreadsheet, or from Markdown without its outer bars."""

import re

from ..diagnostics import Source, Span
from .cells import PastedRow, cell_at, is_ruler

_LINE = re.compile(r"\n([^\n]*)")
_END = re.compile(r"\s*\}|(?:table|field|resource|list|value|rule|threshold|roll|action) \w+[^\t|]*[{=:]")
_COMMENT = re.compile(r"\s*#(?!\t| *\|)")
_BARRED = re.compile(r"\s*\|.*\|\s*(#.*)?")
_BETWEEN_BARS = re.compile(r'(?:^|\|)([\w\s]*(?<!\w)"(?:[^"\\]|\\.)*"[\w\s:]*(?=\||$)|(?:\\\||[^|])*)')
_BETWEEN_TABS = re.compile(r"(?:^|\t)([^\t]*)")


def pasted_rows(source: Source, start: int, end: int) -> list[PastedRow]:
    """Of the table whose `{` ends at `start`. There are none if it is written in the usual way."""
    lines = []
    if source.text[start:end].partition("\n")[0].partition("#")[0].strip():
        return []
    for line in _LINE.finditer(source.text, start, end):
        if _END.match(line[1]):
            break
        if line[1].strip() and not _COMMENT.match(line[1]):
            lines.append(Span(source, *line.span(1)))
    loose = [line for line in lines if not _BARRED.fullmatch(line.text)]
    if any("\t" in line.text.lstrip() for line in loose) and not all("|" in line.text for line in loose):
        return _rows(loose, _BETWEEN_TABS, loose[0] == lines[0])
    if any("|" in line.text and not line.text.lstrip().startswith("|") for line in loose):
        return _rows(loose, _BETWEEN_BARS, loose[0] == lines[0])
    return []


def _split(line: Span, cell: re.Pattern[str]) -> list[Span]:
    # With a space in front, an empty first cell is a match of its own.
    found = (match.span(1) for match in cell.finditer(" " + line.text))
    return [line._replace(start=line.start + max(0, a - 1), end=line.start + b - 1) for a, b in found]


def _filled(row: list[Span]) -> list[int]:
    return [at for at, cell in enumerate(row) if cell.text.strip()] or [0]


def _rows(lines: list[Span], cell: re.Pattern[str], has_header: bool) -> list[PastedRow]:
    """Empty cells at the start of every row are its indentation. Those at the end may have been trimmed."""
    rows = {line: _split(line, cell) for line in lines if not is_ruler(line.text)}
    body = list(rows)[1:] if has_header else list(rows)
    indent = min((_filled(rows[line])[0] for line in body), default=0)
    for line in body:
        is_barred = line.text.lstrip().startswith("|")
        rows[line] = rows[line][1 if is_barred and cell is _BETWEEN_BARS else indent :]
    if has_header and rows:
        header = next(iter(rows))
        first = _filled(names := rows[header])[0]
        lacks_one = any(len(rows[line]) > len(names) - first for line in body)
        rows[header] = names[first - 1 if first and lacks_one else first :]
        width = _filled(rows[header])[-1] + 1
    else:
        width = max((_filled(row)[-1] + 1 for row in rows.values()), default=0)
    made = []
    for line in lines:
        row = PastedRow(line.text)
        row.type, row.span, row.cells = "ROW", line, []
        if spans := rows.get(line):
            padded = spans + [line._replace(start=line.end)] * width
            row.cells = [cell_at(span) for span in padded[: max(width, _filled(spans)[-1] + 1)]]
        made.append(row)
    return made
