"""The parts of a file, as an editor lists them."""

from dataclasses import dataclass, replace

from ..check.sources import NAMED
from ..diagnostics import Span
from ..syntax import Node, Word
from ..syntax.cells import cells, plain_text

_HEADED = {
    *NAMED,
    *("chapter", "example", "odds", "sheet", "change"),
    *("column", "ask", "let", "result", "follow_up"),
}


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
    for part in node.children:
        if isinstance(part, Node) and part.kind in _HEADED:
            name = part.children[0]
            title = plain_text(name).strip() if name and name.type == "STRING" else name
            kind, inside = part.kind.replace("_", "-"), _rows(part) or _headings(part)
            found.append(Heading(kind, str(title or kind), (name or part).span, part.span, tuple(inside)))
        elif isinstance(part, Node) and part.kind in ("steps", "replace"):
            found += _headings(part)
    return found


def _rows(node: Node) -> list[Heading]:
    rows = [
        found
        for row in node.children
        if isinstance(row, Word) and row.type == "ROW" and (found := cells(row))
    ]
    return [Heading("option", str(id), id.span, id.span) for id, *_ in rows[node.kind == "table" :] if id]
