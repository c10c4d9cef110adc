"""The parts of a file, as an editor lists them."""

from dataclasses import dataclass, replace

from ..diagnostics import Span
from ..syntax import Node, Word, ast
from ..syntax.cells import cells, plain_text


@dataclass(frozen=True)
class Heading:
    kind: str
    title: str
    name: Span
    extent: Span
    inside: tuple["Heading", ...] = ()


def outline(tree: Node) -> list[Heading]:
    """What follows a chapter's line is inside that chapter."""
    headings: list[Heading] = []
    for heading in _headings(tree):
        if heading.kind != "chapter" and headings and (chapter := headings[-1]).kind == "chapter":
            extent = chapter.extent._replace(end=heading.extent.end)
            headings[-1] = replace(chapter, extent=extent, inside=(*chapter.inside, heading))
        else:
            headings.append(heading)
    return headings


def _headings(node: Node) -> list[Heading]:
    found = []
    for part in node.children():
        if isinstance(part, ast.Named | ast.Change) and not isinstance(part, ast.Parameter):
            inside = _rows(part) or _headings(part)
            found.append(Heading(part.noun, str(part.name), part.name.span, part.span, tuple(inside)))
        elif isinstance(part, ast.Chapter | ast.Example | ast.Odds | ast.Sheet):
            title = plain_text(part.title).strip() if part.title else ""
            found.append(Heading(part.noun, title or part.noun, (part.title or part).span, part.span))
        elif isinstance(part, ast.Replace | ast.WhenBlock | ast.Working):
            found += _headings(part)
    return found


def _rows(node: Node) -> list[Heading]:
    rows = []
    if isinstance(node, ast.Table):
        rows = list(filter(None, map(cells, node.rows)))[1:]
    elif isinstance(node, ast.Change):
        rows = [found for row in node.parts if isinstance(row, Word) and (found := cells(row))]
    return [Heading("option", str(id), id.span, id.span) for id, *_ in rows if id]
