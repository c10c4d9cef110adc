"""What a saved character records of the rules that it has been through."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from .fields import Field
from .options import Option, matching_option
from .values import RuleError

STORED_FORMAT = 2


def mapping_in(data: object, key: str) -> Mapping[str, Any]:
    """A record may have been edited by hand. A part that is of the wrong kind counts as empty."""
    found = data.get(key) if isinstance(data, Mapping) else None
    return found if isinstance(found, Mapping) else {}


def texts_in(data: Mapping[str, Any], key: str) -> list[str]:
    found = data.get(key)
    return [each for each in found if isinstance(each, str)] if isinstance(found, list) else []


def is_same_game(
    saved: Mapping[str, Any], game: Mapping[str, Any], names: Collection[str], carried: Collection[str]
) -> bool:
    """Without two ids to compare, a game is known by a title, or by its file and half of its `names`."""
    mark, fields = mapping_in(saved.get("rulec"), "game"), saved["fields"]
    if "system" not in saved:
        return True
    if mark.get("system") != saved["system"]:
        return str(saved["system"]).strip().lower() in game["systems"]
    titles = texts_in(mark, "titles")
    if titles and titles[0] in (*game["titles"][1:], *game["uses"]):
        return True
    if mark.get("id") and game["id"]:
        return bool(mark["id"] == game["id"])
    is_alike = 2 * sum(name in carried or name in fields for name in names) >= min(len(names), len(fields))
    return any(title in game["titles"] for title in titles) or (mark.get("file") == game["file"] and is_alike)


def tables_in(fields: Mapping[str, Field], scope: str = "") -> Iterator[tuple[str, type[Option]]]:
    """Each place that stores ids: `field`, `field[]` for the keys of its entries, and `list:column`."""
    for name, field in fields.items():
        if field.table:
            yield scope + name, field.table
        if field.index:
            yield f"{name}[]", field.index
        if field.row:
            yield from tables_in(field.row._FIELDS, f"{name}:")


class StoredHistory:
    """`renames` has the former names of each `field`, `field.entry`, `list:column` and `=option`."""

    def __init__(self, record: Mapping[str, Any], fields: Mapping[str, Field]) -> None:
        if record.get("format", 1) not in (1, STORED_FORMAT):
            raise RuleError("A later release of rulec has saved this character. Compile the rules with that.")
        renames, numbered = mapping_in(record, "renames"), mapping_in(record, "numbered")
        self.renames = {name: texts_in(renames, name) for name in renames}
        self.formulas = texts_in(record, "formulas")
        self.numbered = {place: mapping_in(numbered, place) for place in numbered}
        self.known = {*self.renames, *self.formulas}  # the steps of rules that have opened it before
        self.forward: dict[str, str] = {}  # today's renames
        self.tables = dict(tables_in(fields))
        for table in self.tables.values():
            for old, new in table.former_ids.items():
                self.rename(f"={new}", [f"={old}"])

    def rename(self, new: str, olds: Sequence[str], first: Sequence[str] = ()) -> None:
        """The `first` of them goes before those that are recorded."""
        self.renames[new] = list(dict.fromkeys([*first, *self.renames.get(new, ()), *olds]))
        self.forward |= dict.fromkeys(olds, new)

    def other_names(self, name: str) -> list[str]:
        """The name, and then what else its value has been called, the nearest first."""
        names = [name]
        for each in names:
            nearest = [self.forward.get(each, each), *self.renames.get(each, ())]
            names += [other for other in dict.fromkeys(nearest) if other not in names]
        return names

    def renumbering(self, place: str) -> dict[str, str]:
        """Today's id of each row of the numbered table that `place` had. One that is gone gives its name."""
        old = {id: str(name) for id, name in self.numbered[place].items()}

        def shared(table: type[Option]) -> int:
            return sum(name in old.values() for name in table.row_names.values())

        table = self.tables.get(place) or max(filter(shared, self.tables.values()), key=shared, default=None)
        if not table:
            return {}
        self.numbered[place] = table.row_names
        found = {id: str(row) for id, name in old.items() if (row := matching_option(name, table))}
        if all(id == now for id, now in found.items()):  # no row has moved, so the others have new names
            found |= {id: id for id in old if id in table.rows}
        return old | found

    def to_dict(self) -> dict[str, Any]:
        numbered = self.numbered | {place: table.row_names for place, table in self.tables.items()}
        return {
            "renames": self.renames,
            "formulas": self.formulas,
            "numbered": {place: dict(rows) for place, rows in numbered.items() if rows},
        }
