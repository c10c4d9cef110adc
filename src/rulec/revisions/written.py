"""Compares rules as they are written, for differences that plain English doesn't show."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import TypeVar

from ..diagnostics import Span
from ..syntax.scanner import scan

T = TypeVar("T")


@dataclass(frozen=True)
class Written:
    """One statement. Space, comments and the wrapping of prose make no difference to it."""

    words: tuple[str, ...]
    text: str = field(compare=False)


def written(spans: Iterable[Span]) -> list[Written]:
    found = []
    for span in spans:
        words = [word for word in scan(*span) if word.type != "COMMENT"]
        for is_end, group in groupby(words, lambda word: word.type == "NEWLINE" or word == ";"):
            if not is_end:
                line = list(group)
                text = span.source.text[line[0].span.start : line[-1].span.end]
                parts = [[word] if word.type == "STRING" else word.split() for word in line]
                key = [part for each in parts for part in each if part != ">" or line[0].type != "PROSE"]
                found.append(Written(tuple(key), " ".join(text.split())))
    return found


def only(items: Iterable[T], others: Iterable[T]) -> list[T]:
    return list((Counter(items) - Counter(others)).elements())


def differing(before: list[Written], after: list[Written]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The statements that only one side has, or all of them if only their order differs."""
    gone, came = only(before, after), only(after, before)
    if not (gone or came) and before != after:
        gone, came = before, after
    return tuple(line.text for line in gone), tuple(line.text for line in came)
