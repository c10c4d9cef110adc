"""The one layout of a rules file. Only the space between words changes, and no line is joined or split."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from ..diagnostics import RulesError, Source, Span, display_width
from . import ast
from .cells import cells
from .parser import parse
from .spacing import gaps
from .tree import Node, Word, word as new_word

_INDENT = "  "
_OPENERS = ("LPAR", "LSQB", "LBRACE")
_CLOSERS = ("RPAR", "RSQB", "RBRACE")

Line = list[Word]


def formatted(path: str, text: str) -> str:
    """Keeps the file's kind of line ending and its byte order mark. A syntax error raises RulesError."""
    parsed = parse(Source(path, text))
    if parsed.diagnostics or not parsed.tree:
        raise RulesError(parsed.diagnostics)
    nodes = list(parsed.tree.walk())
    lines = _lines(parsed.words)
    starts = {part.span.start for node in nodes for part in _statements(node)}
    before = gaps(lines, nodes, starts)
    spelled = {word.span.start: word.span.text for line in lines for word in line}
    for node in nodes:
        if isinstance(node, ast.Table | ast.RandomTable | ast.Change):
            spelled |= _aligned_rows([part for part in _statements(node) if isinstance(part, Word)])
    _align_bands(nodes, lines, before)
    written = "".join(
        _written(line, _INDENT * depth, before, spelled) + "\n"
        for line, depth in zip(lines, _depths(lines, starts), strict=True)
    )
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    return mark + written.replace("\n", line_ending(text))


def line_ending(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def _statements(node: Node) -> Sequence[Node | Word]:
    match node:
        case ast.Table() | ast.RandomTable():
            return node.rows
        case ast.Change():
            return node.parts
        case ast.Roll() | ast.FollowUp() | ast.WhenBlock() | ast.Repeat():
            return node.steps
        case ast.System():
            return node.settings
        case ast.List():
            return node.members
        case ast.Threshold():
            return node.bands
        case ast.Odds() | ast.Case():
            return node.lines
        case ast.Sheet():
            return node.pieces
        case ast.Piece():
            return node.inside or ()
    return node.children() if isinstance(node, ast.File | ast.Example | ast.Working) else ()


def _lines(words: list[Word]) -> list[Line]:
    """With no blank line after another, or at either end of the file or of a block."""
    lines: list[Line] = []
    ends = 1
    for word in words:
        if word.type == "NEWLINE":
            ends += 1
            continue
        if ends > 1 and lines and lines[-1][-1].type != "LBRACE" and word.type != "RBRACE":
            lines.append([])
        if ends:
            lines.append([])
        lines[-1].append(word)
        ends = 0
    return lines


def _depths(lines: list[Line], starts: set[int]) -> Iterator[int]:
    opened: list[tuple[str, int]] = []  # each open bracket, with the depth at which it closes
    statement = depth = 0
    last = ""
    waiting = 0  # blank lines and comments, which stand as deep as the line below them
    for line in lines:
        code = [word for word in line if word.type != "COMMENT"]
        if not code:
            waiting += 1
            continue
        bracket, outer = opened[-1] if opened else ("LBRACE", -1)
        if code[0].type in _CLOSERS:
            depth = outer
        elif bracket == "LBRACE" and (code[0].span.start in starts or last == "LBRACE"):
            statement = depth = outer + 1
        elif code[0].type == "LBRACE":
            depth = statement
        elif last in ("THEN", "ELSE"):
            depth += 1
        else:
            depth = (statement if bracket == "LBRACE" else outer) + 1
        yield from [depth + (code[0].type in _CLOSERS)] * waiting
        yield depth
        waiting, last = 0, code[-1].type
        for word in code:
            if word.type in _OPENERS:
                opened.append((word.type, statement if word.type == "LBRACE" else depth))
            elif word.type in _CLOSERS:
                opened.pop()
    yield from [0] * waiting


def _written(line: Line, indent: str, before: dict[int, str], spelled: dict[int, str]) -> str:
    if line and line[0].type == "PROSE":
        return "\n".join(
            indent + re.sub(r"^>(?=\S)", "> ", part.strip()) for part in line[0].span.text.split("\n")
        )
    return (indent + "".join(before[word.span.start] + spelled[word.span.start] for word in line)).rstrip()


def _between_bars(cell: Word) -> str:
    """A pasted cell may hold a bar."""
    text = cell.span.text
    is_whole = len(cells(new_word(f"|{text}|", "ROW", Span(Source("", f"|{text}|"), 0, len(text) + 2)))) <= 1
    return text if "|" not in text or is_whole else re.sub(r"(?<!\\)\|", r"\\|", text)


def _aligned_rows(words: list[Word]) -> dict[int, str]:
    rows = {row.span.start: [_between_bars(cell) for cell in cells(row)] for row in words}
    widths = [max(map(display_width, column)) for column in zip_longest(*rows.values(), fillvalue="")]

    def written(row: list[str]) -> list[str]:
        if not row:
            return ["-" * (width + 2) for width in widths or [1]]
        return [f" {cell}{' ' * (w - display_width(cell))} " for cell, w in zip(row, widths, strict=False)]

    return {start: f"|{'|'.join(written(row))}|" for start, row in rows.items()}


def _align_bands(nodes: list[Node], lines: list[Line], before: dict[int, str]) -> None:
    """Sets the values of a threshold's bands one below the other, and then their texts."""
    line_of = {word.span.start: line for line in lines for word in line}

    def align(targets: list[Word]) -> None:
        leads = {}
        for target in targets:
            lead = [word for word in line_of[target.span.start] if word.span.start < target.span.start]
            if lead:
                leads[target.span.start] = sum(
                    display_width(before[w.span.start] + w.span.text) for w in lead
                )
        widest = max(leads.values(), default=0)
        before.update({start: " " * (widest - width + 1) for start, width in leads.items()})

    for threshold in (node for node in nodes if isinstance(node, ast.Threshold)):
        values, texts = [], []
        for band in threshold.bands:
            line = line_of[band.span.start]
            if "\n" not in band.span.text and not any(word.type in ("_END", "LBRACE") for word in line):
                values.append([word for word in line if word.span.start >= band.head.span.end][1])
                texts += [band.text] if band.text else []
        align(values)
        align(texts)
