"""Small pieces of Python's layout."""

import textwrap
from collections.abc import Iterable

from ...emit.wrapping import series, wrap
from ...model import Named
from .literals import quoted

WIDTH = 110


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" if line else "" for line in lines]


def block(head: str, body: Iterable[str]) -> list[str]:
    return [head, *(indented(body) or ["    pass"])]


def heading(name: str, parameters: Iterable[str], returns: str) -> str:
    return series(f"def {name}(", parameters, f") -> {returns}:")


def docstring(*paragraphs: str) -> list[str]:
    lines: list[str] = []
    for paragraph in "\n\n".join(filter(None, paragraphs)).split("\n\n"):
        escaped = quoted(" ".join(paragraph.split()))[1:-1]
        lines += ["", *textwrap.wrap(escaped, WIDTH - 18, break_long_words=False, break_on_hyphens=False)]
    lines = ['"""' + "".join(lines[1:2]), *lines[2:]]
    return [lines[0] + '"""'] if len(lines) == 1 else [*lines, '"""']


def described(thing: Named) -> list[str]:
    return docstring(thing.label if thing.label[-1] in ".!?" else f"{thing.label}.", thing.doc)


def apart(*groups: list[str], by: int = 1) -> list[str]:
    return [line for group in filter(None, groups) for line in (*[""] * by, *group)][by:]


def finished(lines: Iterable[str]) -> str:
    parts = [part for line in lines for part in wrap(line, WIDTH)]
    return "".join([f"{part}  # noqa: E501\n" if len(part) > WIDTH else f"{part}\n" for part in parts])
