"""Finds `1,000`, which would be read as 1 and 0. It is a syntax error, so that no formatter hides it."""

from collections.abc import Iterator
from itertools import groupby

from ..diagnostics import Diagnostic
from .tree import Word, word


def without_separators(words: list[Word]) -> tuple[list[Word], list[Diagnostic]]:
    """The words with each such number as one, and a diagnostic for it."""
    commas = sorted(at for opener, found in _lists(words) for at in _separators(words, opener, found))
    kept: list[Word] = []
    diagnostics, done = [], 0
    for _, group in groupby(enumerate(commas), key=lambda pair: pair[1] - 2 * pair[0]):
        places = [at for _, at in group]
        parts = words[places[0] - 1 : places[-1] + 2 : 2]
        number = word("".join(parts), "NUMBER", parts[0].span._replace(end=parts[-1].span.end))
        message = f"the comma in `{number.span.text}` would make separate numbers of it"
        hint = f"Write `{number}`, or `{', '.join(part.lstrip('0') or '0' for part in parts)}` for several."
        diagnostics.append(Diagnostic(message, number.span, hint, str(number)))
        kept += [*words[done : places[0] - 1], number]
        done = places[-1] + 2
    return kept + words[done:], diagnostics


def _lists(words: list[Word]) -> Iterator[tuple[str, list[int]]]:
    """The places of the commas in each statement and each pair of brackets, with what opened that list."""
    lists: list[tuple[str, list[int]]] = [("", [])]
    for at, current in enumerate(words):
        if current == ",":
            lists[-1][1].append(at)
        elif current in ("(", "[", "showing"):
            lists.append((f"{words[at - 1]}(" if current == "(" else current, []))
        elif current in (")", "]") and len(lists) > 1:
            yield lists.pop()
        elif current.type in ("_END", "LBRACE", "RBRACE"):
            yield from lists
            lists = [("", [])]


def _separators(words: list[Word], opener: str, commas: list[int]) -> Iterator[int]:
    """No number is written `000`. But `1,500` may be two, unless the rest of its list speaks against that."""
    tight = {at for at in commas if words[at - 1].span.end + 1 == words[at + 1].span.start}
    last = None
    for at in commas:
        left, right = words[at - 1], words[at + 1].partition(".")[0]
        if not (left.isdigit() and len(left) <= 3 and right.isdigit() and len(right) == 3):
            continue
        goes_on = last == at - 2 and left[0] == "0"
        doubtful = (
            (opener == "" and len(left) < 3)
            or (opener in ("min(", "max(") and len(commas) > 1)
            or (opener == "[" and len(tight) < len(commas))
        )
        separates = right == "000" or (at in tight and (doubtful or goes_on or right[0] == "0"))
        if separates and (goes_on or left[0] != "0"):
            yield (last := at)
