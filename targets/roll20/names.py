"""Names on Roll20. A stored value's name follows from its own path alone, so no revision moves it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from rulec import limits
from rulec.emit.naming import ascii_name
from rulec.model import Game, Option, Rule, Settings, Slot

_RESERVED = re.compile(
    r"character_(name|id|avatar|token)|token_(name|id)|bar[123]|selected|target|tracker|.*_max"
)


@lru_cache(maxsize=limits.FIELDS)
def attribute(*path: str) -> str:
    """The sheet's own attributes start with `rc_`, and Roll20 takes any `repeating_` for a row."""
    name = re.sub("repeating_+", "repeating", ascii_name("_".join(path)).lower())
    if not name[0].isalpha() or name.startswith("rc_"):
        name = f"x_{name}"
    return f"{name}_" if _RESERVED.fullmatch(name) else name


def section(name: str) -> str:
    """An underscore in a section's name stops it from saving."""
    return ascii_name(name).lower().replace("_", "-")


def button(roll: str, inputs: Settings = ()) -> str:
    words = [roll]
    for _, value in inputs:
        words.append(f"minus{-value}" if isinstance(value, int) and value < 0 else str(value))
    return re.sub("_+", "-", ascii_name("_".join(words)).lower()).strip("-") or "roll"


def index_of(part: Slot | Rule) -> str | None:
    """The table that a field or a value has an entry for."""
    if isinstance(part, Slot):
        return part.index
    type = part.parameters[0].type if part.parameters else None
    return type.table if isinstance(type, Option) else None


def paths(game: Game, part: Slot | Rule) -> Iterator[tuple[str, ...]]:
    """The path of each of its entries."""
    name = part.column or part.name if isinstance(part, Rule) else part.name
    if table := index_of(part):
        yield from ((name, id) for id in game.tables[table].ids)
    else:
        yield (name,)
