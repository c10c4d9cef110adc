"""What a field, a column, an input or an ask can hold."""

from .. import limits
from ..model import Apply, Constant, Dice, Expr, Flag, Number, Option, Row, Slot, Type, is_optional_row
from .collections import members
from .grammar import listed, spelled
from .lines import Line
from .naming import field, plain
from .shapes import bare, cases, fixed
from .teller import CHAIN, LOOSE, Teller

_TRACKS = {"boxes": "boxes", "dots": "dots", "clock": "a clock"}


def _range(teller: Teller, low: Expr | None, high: Expr | None) -> str:
    if low and high:
        return f"a number from {teller.part(low)} to {teller.part(high, LOOSE)}"
    if end := low or high:
        return f"a number, at {'least' if low else 'most'} {teller.part(end, LOOSE)}"
    return "any whole number"


def _kind(teller: Teller, type: Type) -> str:
    """Of all but numbers, whose ends the slot tells."""
    match type:
        case Flag():
            return "yes or no"
        case Dice():
            return "some dice, such as 2d6 or 1d8+3"
        case Row(name):
            return f"an entry in {field(teller, name)}"
        case Option(name):
            return _options(teller, name)
    return "a line of text"


def _options(teller: Teller, name: str) -> str:
    table = teller.game.tables[name]
    if len(table.rows) <= 6 or table.origin != "table":
        return listed((plain(teller, id, Option(name)) for id in table.ids), "or")
    return f"any {_row_of(teller, name)}"


def _row_of(teller: Teller, table: str) -> str:
    return teller.voice.reference(teller.voice.text(teller.noun(Option(table))), "table", table)


def _holds(teller: Teller, slot: Slot) -> str:
    if slot.choices and is_optional_row(slot.item):
        return f"none, or one of the {members(teller, slot.choices)}"
    if slot.choices and slot.low and slot.high:
        low, high = teller.part(slot.low), teller.part(slot.high)
        amount = f"{low} or more" if fixed(slot.high) == limits.DICE else f"{low} to {high}"
        return f"pick {low if slot.low == slot.high else amount} of the {members(teller, slot.choices)}"
    if slot.choices:
        choices = bare(slot.choices)
        if isinstance(choices, Apply) and choices.op == "list":
            return listed((teller.part(choice).text for choice in choices.arguments), "or")
        if len(found := cases(choices)) == 2 and (test := found[0][0]):
            first, second = (teller.part(value) for _, value in found)
            return f"one of {first} if {teller.clause(test)}, and otherwise one of {second}"
        return f"one of {teller.part(choices)}"
    if isinstance(slot.item, Number):
        track = f", marked as {_TRACKS[slot.style]}" if slot.style in _TRACKS else ""
        return _range(teller, slot.low, slot.high) + track
    return "free text" if slot.style == "paragraph" else _kind(teller, slot.item)


def _entries(teller: Teller, slot: Slot, table: str) -> str:
    rows = teller.game.tables[table].rows
    if slot.length:
        return f"as many entries as {teller.part(slot.length, CHAIN)}, each "
    if teller.game.tables[table].origin == "numbers":
        return f"{spelled(len(rows))} entries, each "
    if teller.game.tables[table].origin == "options":
        return f"for each of {listed(teller.voice.text(row.label) for row in rows)}, "
    return f"for each {_row_of(teller, table)}, "


def _default(teller: Teller, slot: Slot) -> str:
    is_fixed = isinstance(slot.default, Constant)
    blank = isinstance(slot.default, Constant) and not (slot.default.value or isinstance(slot.item, Number))
    if slot.required or blank or (slot.choices and not is_fixed) or isinstance(slot.item, Row):
        return ""
    value = teller.part(slot.default, LOOSE)
    if slot.role in ("input", "ask"):
        return f" (normally {value})" if value.level < LOOSE else f". Normally it is {value}"
    if slot.follows:
        return f". Until you change it, it is {value}"
    subject = "Each" if slot.index else "It"
    return f". {subject} starts {'at' if isinstance(slot.item, Number) else 'as'} {value}"


def slot_line(teller: Teller, slot: Slot) -> Line:
    def words() -> str:
        text = f"{teller.defined(slot.label)}: {_entries(teller, slot, slot.index) if slot.index else ''}"
        with teller.calling(slot.key, Option(slot.index) if slot.index else slot.item):
            text += _holds(teller, slot) + _default(teller, slot)
        use = "matters" if slot.role in ("input", "ask") else "is in use"
        return f"{text}. It {use} only if {teller.clause(slot.when)}" if slot.when else text

    return teller.line(words)
