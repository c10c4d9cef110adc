"""The syntax tree. A node's kind and children are those of its rule in grammar/rules.lark."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..diagnostics import Diagnostic, Source, Span


class Word(str):
    """A token, in its plain spelling. `type` is its terminal in the grammar, or NEWLINE or UNKNOWN."""

    type: str
    span: Span


def word(text: str, type: str, span: Span) -> Word:
    made = Word(text)
    made.type, made.span = type, span
    return made


class Node:
    """A part that was left out is None among the children."""

    __slots__ = ("children", "depth", "kind", "span")

    def __init__(self, kind: str, children: list[Any], span: Span | None = None) -> None:
        self.kind = str(kind)
        self.children = children
        self.depth = 0
        self.span: Span = span  # type: ignore[assignment]  # the parser sets it, unless the node is empty

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += [child for child in reversed(node.children) if isinstance(child, Node)]

    def __repr__(self) -> str:
        return f"{self.kind}({', '.join(map(repr, self.children))})"


@dataclass(frozen=True)
class Parsed:
    """`tree` lacks the statements that had a syntax error, and `broken` holds the names in them."""

    source: Source
    tree: Node | None
    words: list[Word]
    diagnostics: list[Diagnostic]
    broken: set[str]
