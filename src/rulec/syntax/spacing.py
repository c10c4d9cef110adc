"""Where the formatter puts a space within a line."""

import re
from collections.abc import Iterator

from ..diagnostics import Span
from . import ast
from .grammar import token_pattern
from .tree import Node, Word

_VALUES = {"NAME", "NUMBER", "STRING", "DICE", "TRUE", "FALSE"}
_ENDS_VALUE = _VALUES | {"RPAR", "RSQB"}
_STARTS_VALUE = _VALUES | {"DICE_OF", "LPAR", "LSQB", "MINUS", "PLUS"}


def gaps(lines: list[list[Word]], nodes: list[Node], starts: set[int]) -> dict[int, str]:
    """The space before each word, by the word's offset. `starts` are the offsets of statements."""
    quoted = {offset for span in _quoted(nodes) for offset in range(span.start + 1, span.end)}
    found = {}
    last: Word | None = None
    sign = False  # whether `last` is a `+` or a `-` with nothing on its left
    for line in lines:
        joined: list[Word] = []
        for at, word in enumerate(line):
            start = word.span.start
            if at == 0 or last is None:
                gap = ""
            elif start in quoted:
                gap = re.sub(r"\s+", " ", word.span.source.text[last.span.end : start])
            elif word.type == "COMMENT":
                gap = "  "
            else:
                tight = sign or _touches(last, word)
                gap = "" if tight and _stay_apart([*joined[-2:], word]) else " "
            found[start] = gap
            joined = [*([] if gap else joined[-2:]), word]
            if word.type != "COMMENT":
                sign = word in ("+", "-") and (start in starts or not last or last.type not in _ENDS_VALUE)
                last = word
    return found


def _quoted(nodes: list[Node]) -> Iterator[Span]:
    """Expressions that players read as they were typed, since the designer gave no words for them."""
    for node in nodes:
        if isinstance(node, ast.Requirement) and not node.message:
            yield node.condition.span
        elif isinstance(node, ast.Show) and not node.label:
            yield node.value.span


def _touches(left: Word, right: Word) -> bool:
    if right in (",", ";", ":", ")", "]", ".") or left in ("(", "[", ".") or left.type == "DICE_OF":
        return True
    if left == "..":
        return right.type in _STARTS_VALUE
    if right in ("..", "(", "["):
        return left.type in _ENDS_VALUE
    return (left == "{" and right == "}") or (left == ")" and right.type in ("DICE", "DICE_OF"))


def _stay_apart(words: list[Word]) -> bool:
    """Whether they are the same words without space between them: `d (6)` calls a rule, `d(6)` is a die."""
    spelled = [word.span.text for word in words]
    matches = list(token_pattern().finditer("".join(spelled)))
    return [match.group() for match in matches] == spelled and (
        matches[-2].lastgroup != "DICE_OF" or words[-2].type == "DICE_OF"
    )
