"""The rows of the game's tables."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from functools import lru_cache
from types import MappingProxyType
from typing import Any, ClassVar, Self, TypeVar

from .values import Item, RuleError


class Option(StrEnum):
    """A row of a table. It equals its id, and has the table's columns as attributes."""

    label: str
    position: int
    rows: ClassVar[tuple[Self, ...]]
    former_ids: ClassVar[Mapping[str, str]]
    row_names: ClassVar[Mapping[str, str]]  # by which numbered rows are known when their numbers change

    @classmethod
    def define(
        cls,
        columns: Sequence[str],
        *rows: Sequence[object],
        was: Mapping[str, str] | None = None,
        names: Mapping[str, str] | None = None,
    ) -> None:
        cls.rows, cls.former_ids, cls.row_names = tuple(cls), was or {}, names or {}
        for position, (option, *cells) in enumerate(rows, 1):
            vars(option).update(zip(columns, cells, strict=True), position=position)

    def stepped(self, steps: int) -> Self:
        """The option so many rows further on, stopping at either end."""
        return self.rows[max(0, min(self.position - 1 + steps, len(self.rows) - 1))]


Choice = TypeVar("Choice", bound=Option)


def check_option(label: str, value: object, table: type[Choice]) -> Choice:
    try:
        return table._value2member_map_[value]  # type: ignore[return-value]
    except (KeyError, TypeError):
        raise RuleError(
            f"{label} must be one of {', '.join(table.rows[:20])}, not {str(value)[:40]!r}."
        ) from None


def matching_option(value: object, table: type[Choice]) -> Choice | None:
    """The row with this id or former id, or else the only one that is called so, however it is spelt."""
    if not isinstance(value, str | int) or isinstance(value, bool):
        return None
    text = table.former_ids.get(str(value), str(value))
    if text in table.rows:
        return table(text)
    names = [*table.former_ids.items()]
    names += [(name, row) for row in table.rows for name in (row, row.label, table.row_names.get(row, row))]
    found = {id for name, id in names if plain_spelling(name) == plain_spelling(text)}
    return table(found.pop()) if len(found) == 1 else None


def plain_spelling(name: str) -> str:
    return " ".join(name.lower().replace("_", " ").split())


def option_or_first(value: object, table: type[Choice]) -> Choice:
    return table(str(value)) if value in table.rows else table.rows[0]


@lru_cache(maxsize=256, typed=True)
def same_for_all(table: type[Option], value: object) -> Mapping[Any, Any]:
    return MappingProxyType(dict.fromkeys(table.rows, value))


def entries_of(table: type[Choice], values: Sequence[Item]) -> Mapping[Choice, Item]:
    return dict(zip(table.rows, values, strict=True))


def check_entries(
    label: str, given: object, defaults: Mapping[Choice, Item], check: Callable[[str, Any, Choice], Item]
) -> Mapping[Choice, Item]:
    """A value for each row of a table, from a mapping that may leave rows out."""
    entries, table = dict(defaults), type(next(iter(defaults)))
    for key, value in (given if isinstance(given, Mapping) else dict.fromkeys(entries, given)).items():
        option = check_option(f"An entry of {label}", str(key), table)
        entries[option] = check(f"{label} ({option.label})", value, option)
    return MappingProxyType(entries)
