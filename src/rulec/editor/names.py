"""What the name at a place means, and where else it is written."""

from collections.abc import Iterable, Iterator
from unicodedata import normalize

from ..check import Analysis, Symbol
from ..diagnostics import Source, Span
from ..syntax import Node

# A file and an offset. Unlike a Span, it is the same in every game that uses the file.
Place = tuple[str, int]


def place_of(span: Span) -> Place:
    return span.source.path, span.start


def spelling(span: Span) -> str:
    return normalize("NFC", span.text)


def main_source(analysis: Analysis) -> Source:
    return next(iter(analysis.files))


def nodes_at(analysis: Analysis, offset: int) -> Iterator[Node]:
    """The nodes around a place in the main file, from its declaration inward."""
    node: Node | None = analysis.files[main_source(analysis)].tree
    while node and (node := next((n for n in node.children() if n.span.start <= offset < n.span.end), None)):
        yield node


def _links(analysis: Analysis) -> Iterator[tuple[Span, Span]]:
    """Uses with their definitions, but not the implied ones, such as the `sides` that `d(size)` reads."""
    for use, definition in analysis.context.references.items():
        if spelling(use).casefold() == spelling(definition).casefold():
            yield use, definition


def name_at(analysis: Analysis, offset: int) -> Span | None:
    """The name that the cursor is in or right after."""
    source = main_source(analysis)
    spans = [*analysis.context.symbols, *(span for link in _links(analysis) for span in link)]
    around = [span for span in spans if span.source is source and span.start <= offset <= span.end]
    return max(around, key=lambda span: span.start, default=None)


def definition_of(analysis: Analysis, name: Span) -> Span:
    return dict(_links(analysis)).get(name, name)


def symbol_of(analysis: Analysis, name: Span) -> Symbol | None:
    """For something that a variant replaces, the symbol that takes its place."""
    symbols = analysis.context.symbols
    spans = [name, definition_of(analysis, name), *occurrences([analysis], place_of(name))]
    return next((symbols[span] for span in spans if span in symbols), None)


def occurrences(analyses: Iterable[Analysis], place: Place) -> list[Span]:
    """Each place that has to bear the same name as this one, in any of these games."""
    spans: dict[Place, Span] = {}
    linked: dict[Place, set[Place]] = {}
    for analysis in analyses:
        for pair in (*_links(analysis), *((span, span) for span in analysis.context.symbols)):
            for one, other in (pair, pair[::-1]):
                spans[place_of(one)] = one
                linked.setdefault(place_of(one), set()).add(place_of(other))
    found, pending = set(), {place} & linked.keys()
    while pending:
        found |= pending
        pending = {other for one in pending for other in linked[one]} - found
    return [spans[one] for one in sorted(found)]
