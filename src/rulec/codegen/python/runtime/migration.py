"""Data that older rules saved, on its way to today's."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

from .fields import Field, Path
from .values import Item, RuleError


class OldData:
    """The saved fields of a character, or of one row."""

    def __init__(self, fields: dict[str, Any], version: int) -> None:
        self.fields, self.version = fields, version

    def rows(self, name: str) -> list[OldData]:
        rows = self.fields.get(name)
        return (
            [OldData(row, self.version) for row in rows if isinstance(row, dict)]
            if isinstance(rows, list)
            else []
        )

    def holder(self, path: Path) -> dict[str, Any]:
        found = self.fields.get(path[0]) if path[1:] else self.fields
        return found if isinstance(found, dict) else {}

    def has(self, path: Path) -> bool:
        return path[-1] in self.holder(path)

    def read(self, path: Path, fallback: Item) -> Item:
        """The value at `path`, which must be of the fallback's kind."""
        if not self.has(path):
            return fallback
        kind: Any = type(fallback)
        value: Item = Field("", path[-1], kind).read(path[-1], self.holder(path)[path[-1]], saved=True)
        return value

    def move(self, target: Path, sources: Sequence[Path]) -> None:
        def taken() -> object:
            path = next(filter(self.has, sources))
            value = self.holder(path).pop(path[-1])
            if path[1:] and not self.fields[path[0]]:
                del self.fields[path[0]]
            return value

        self.derive(target, sources, taken)

    def derive(self, target: Path, sources: Sequence[Path], formula: Callable[[], object]) -> None:
        """If the formula is refused, the old values stay, and the player is shown them."""
        blocked = target[1:] and not isinstance(self.fields.get(target[0], {}), dict)
        if any(map(self.has, sources)) and not blocked:
            with contextlib.suppress(RuleError):
                value = formula()
                (self.fields.setdefault(target[0], {}) if target[1:] else self.fields)[target[-1]] = value
