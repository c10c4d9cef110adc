"""The values that an example or an odds table gives to fields and inputs, in words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from rulec.engine import nested
from rulec.model import TEXT, Expr, Field, Flag, Local, Row, Settings, Slot, is_pool, is_selection
from rulec.words.escaping import escaped
from rulec.words.grammar import listed, ordinal

from .book import Book


def shown(book: Book, slot: Slot, value: Any) -> str:
    if is_pool(slot.item):
        return f"the {listed(map(ordinal, value))} on offer" if value else "none"
    if is_selection(slot.item):
        one = replace(slot, item=slot.item.item)
        return listed(shown(book, one, pick) for pick in value) if value else "none"
    if isinstance(slot.item, Row):
        return book.english.value(value, TEXT) if isinstance(value, str) else f"entry {value}"
    return book.english.value(value, slot.item)


def has_value(book: Book, name: Expr, value: str) -> str:
    """Such as "your level is 3"."""
    told = book.english.noun_phrase(name)
    return f"{told} {'are' if told.plural else 'is'} {value}"


def _setting(book: Book, slot: Slot, value: Any) -> str:
    name = Local(slot.type, slot.name) if slot.role in ("input", "ask") else Field(slot.type, slot.name)
    if not slot.index:
        if isinstance(slot.item, Flag):
            return book.english.clause(name, value).text
        return has_value(book, name, shown(book, slot, value))
    table = book.game.tables[slot.index]
    place = "entry " if table.origin == "numbers" else ""
    entries = {key: place + escaped(table.by_id[key].label) for key in value}
    if isinstance(slot.item, Flag) and all(value.values()):
        return has_value(book, name, f"marked for {listed(entries.values())}")
    if len(value) == len(table.rows) > 1 and len({*value.values()}) == 1:
        return has_value(book, name, f"{shown(book, slot, next(iter(value.values())))} throughout")
    return has_value(book, name, listed(f"{shown(book, slot, value[k])} for {entries[k]}" for k in value))


def row_title(book: Book, name: str, row: Mapping[str, Any]) -> str:
    title = row.get(book.game.lists[name].title or "")
    return f"“{escaped(title)}”" if title else "an entry"


def row_words(book: Book, name: str, row: Mapping[str, Any]) -> str:
    owner = book.game.lists[name]
    details = ", ".join(
        book.english.term(column.label)
        + ("" if row[column.name] is True else f": {shown(book, column, row[column.name])}")
        for column in owner.columns
        if row.get(column.name, "") != "" and column.name != owner.title
    )
    return row_title(book, name, row) + (f" ({details})" if details else "")


def in_words(book: Book, settings: Settings, inputs: Sequence[Slot] = ()) -> str:
    """As clauses. The roll that the `inputs` belong to must be in scope."""
    slots = {slot.name: slot for slot in inputs}
    told = []
    for name, value in nested(settings, book.game.lists).items():
        if slot := slots.get(name) or book.game.fields.get(name):
            told.append(_setting(book, slot, value))
        else:
            rows = listed(row_words(book, name, row) for row in value)
            told.append(f"you have {rows} in your {book.english.term(book.game.lists[name].label)}")
    return listed(told)
