"""A small document printer. A document is a line of code with marks in it that say where it may break.

A group stays on its line if it fits. Otherwise each of its own breaks starts a new line, and what it holds
is indented between its brackets. The marks are control characters, which no quoted text holds.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

_OPEN, _CLOSE, _LAST_COMMA = "\x01", "\x02", "\x03"
_OPEN_BARE = "\x04"  # a group that has round brackets only if it is broken
_OPEN_CHAIN = "\x05"  # a group without brackets or indentation
BREAK = "\x06"  # a space, or a new line
_FLAT = str.maketrans({BREAK: " "} | dict.fromkeys(_OPEN + _CLOSE + _LAST_COMMA + _OPEN_BARE + _OPEN_CHAIN))


def group(opening: str, inside: str, closing: str) -> str:
    return f"{opening}{_OPEN}{inside}{_CLOSE}{closing}"


def series(opening: str, items: Iterable[str], closing: str) -> str:
    """With commas between the items. Broken, it has one on each line."""
    listed = [chain(item) for item in items]
    last = _LAST_COMMA if len(listed) > 1 else ""
    return group(opening, f",{BREAK}".join(listed) + last, closing) if listed else opening + closing


def chain(text: str) -> str:
    """Keeps its breaks apart from those around it. It may stand only where a line may break."""
    return f"{_OPEN_CHAIN}{text}{_CLOSE}" if BREAK in text else text


def bracketed_if_broken(text: str) -> str:
    return f"{_OPEN_BARE}{text}{_CLOSE}" if BREAK in text else text


def flat(text: str) -> str:
    return text.translate(_FLAT)


class _Group(NamedTuple):
    mark: str
    parts: list["str | _Group"]
    width: int


def _parsed(line: str) -> _Group:
    stack: list[tuple[str, list[str | _Group]]] = [(_OPEN_CHAIN, [])]
    for mark in (_OPEN, _CLOSE, _LAST_COMMA, _OPEN_BARE, _OPEN_CHAIN, BREAK):
        line = line.replace(mark, f"\0{mark}\0")
    for part in [*filter(None, line.split("\0")), _CLOSE]:
        if part in (_OPEN, _OPEN_BARE, _OPEN_CHAIN):
            stack.append((part, []))
        elif part != _CLOSE:
            stack[-1][1].append(part)
        else:
            mark, parts = stack.pop()
            closed = _Group(mark, parts, sum(map(_width, parts)))
            if stack:
                stack[-1][1].append(closed)
    return closed


def _width(part: str | _Group) -> int:
    return part.width if isinstance(part, _Group) else 0 if part == _LAST_COMMA else len(part)


def _flattened(part: str | _Group) -> str:
    return "".join(map(_flattened, part.parts)) if isinstance(part, _Group) else flat(part)


@lru_cache(maxsize=4096)  # under --watch, most lines are as they were
def wrap(line: str, width: int = 100, step: str = "    ") -> Sequence[str]:
    """The lines of a document."""
    if len(plain := flat(line)) <= width or plain == line:
        return [plain]
    lines = [""]

    def lay_out(whole: _Group, indent: str, after: int) -> None:
        """Lays out a group that is broken. `after` is the width of what must follow it on its line."""
        bracketed = whole.mark == _OPEN or (whole.mark == _OPEN_BARE and BREAK in whole.parts)
        bare, inner = whole.mark == _OPEN_BARE and bracketed, indent + step if bracketed else indent
        lines[-1] += "(" if bare else ""
        if bracketed:
            lines.append(inner)
            after = 0
        together = bracketed and len(inner) + whole.width <= width
        for at, part in enumerate(whole.parts):
            if together or isinstance(part, str):
                if part == BREAK and not together:
                    lines.append(inner)
                else:
                    lines[-1] += "," if part == _LAST_COMMA and not together else _flattened(part)
                continue
            following = 0
            for later in whole.parts[at + 1 :]:
                if later == BREAK or isinstance(later, _Group):
                    break
                following += len(later)
            else:
                following += after
            if len(lines[-1]) + part.width + following <= width or len(inner) > width // 2:
                lines[-1] += _flattened(part)
            else:
                lay_out(part, inner, following)
        if bracketed:
            lines.append(indent + (")" if bare else ""))

    lay_out(_parsed(line), line[: len(line) - len(line.lstrip())], 0)
    return lines
