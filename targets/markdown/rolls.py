"""A roll or an action: what it asks, its steps, and its follow-ups."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from rulec.flow import Flow, Spot
from rulec.flow.places import is_cost, overlap, spot_of
from rulec.model import (
    ROW,
    Ask,
    CharacterChange,
    FollowUp,
    Let,
    RandomTable,
    Require,
    Roll,
    Say,
    Slot,
    Step,
    Taken,
    When,
    all_steps,
    expressions_of,
)
from rulec.words import Line
from rulec.words.escaping import escaped
from rulec.words.grammar import capital, listed
from rulec.words.naming import field
from rulec.words.random_tables import opening, row_cells

from . import markup
from .book import Book
from .declarations import described, slot

Part = TypeVar("Part", Slot, FollowUp)

_LATE_COSTS = "You must be able to pay its costs before you begin, and you pay them before any other change."
_UNSURE_COSTS = "You must be able to pay every cost before you begin, even one that the dice may spare you."
_NEW_DICE = " Keep the dice that the roll still calls for, and throw any others that it now needs."


def _owner(roll: Roll, part: Slot | FollowUp) -> Roll:
    """The roll that an ask or a follow-up is written in."""
    for use in roll.uses:
        if any(part.span == same.span for same in (*use.roll.inputs, *use.roll.follow_ups)):
            return _owner(use.roll, part)
    return roll


def _by_owner(book: Book, roll: Roll, parts: Iterable[Part]) -> dict[str, list[Part]]:
    """Under the words that point to another roll. The roll's own are under none."""
    found: dict[str, list[Part]] = {}
    for part in parts:
        owner = _owner(roll, part)
        where = "" if owner is roll else f", as in {book.link(escaped(owner.label), 'roll', owner.name)}"
        found.setdefault(where, []).append(part)
    return found


def _only_says(step: Step) -> bool:
    return all(isinstance(inner, Say | When) for inner in all_steps([step]))


def _lines(book: Book, steps: Sequence[Step]) -> Iterator[Line]:
    for are_says, run in groupby(
        (step for step in steps if not (step.implied or isinstance(step, Ask))), _only_says
    ):
        lines = [described(book, book.english.step(s), s.doc if isinstance(s, Let) else "") for s in run]
        yield from [Line("Tell how it went:", tuple(lines))] if are_says and len(lines) > 2 else lines


def _places(book: Book, spots: Iterable[Spot]) -> str:
    names = sorted({spot.name.partition(".")[0] for spot in spots})
    return listed(field(book.english, name).text for name in names)


def _order_of_play(book: Book, roll: Roll) -> Iterator[str]:
    """Where it is not the order of the steps."""
    changed: set[Spot] = set()
    stale: set[Spot] = set()
    has_begun = has_late_costs = False
    if not (changes := book.flow(roll.name).changes):
        return
    for step in all_steps(roll.inlined):
        exprs = expressions_of(step)
        if changed and isinstance(step, Let | Require):
            reads = book.store.reads(*exprs)
            stale.update(spot for spot in changed if overlap([spot], reads))
        if isinstance(step, CharacterChange):
            changed |= book.store.writes(step)
        if is_cost(step):
            has_late_costs |= has_begun
        else:
            has_begun |= isinstance(step, CharacterChange) or any(expr.throws for expr in exprs)
    if stale:
        yield f"Its named values and its requirements go by {_places(book, stale)} from before any change."
    if any(is_cost(line.step) and line.chance.guarded for line in changes):
        yield _UNSURE_COSTS
    elif has_late_costs:
        yield _LATE_COSTS


def _follow_up(book: Book, flow: Flow, follow_up: FollowUp) -> Iterator[str]:
    english, steps, split = book.english, follow_up.steps, flow.later[follow_up.name].split
    while split < len(steps) and is_cost(steps[split]) and not expressions_of(steps[split])[0].locals:
        split += 1  # a fixed cost is the same on either side of the change, and reads best before it
    first, rest = steps[:split], steps[split:]
    yield book.doc(follow_up.doc)
    with english.about(follow_up):
        if offer := english.offer(follow_up):
            yield markup.paragraph(offer)
            yield "Then:" if offer.items else ""
        asks = tuple(slot(book, step.slot) for step in steps if isinstance(step, Ask))
        lines = [Line("Decide on:", asks)] if asks else []
        lines += _lines(book, [step for step in first if not _only_says(step)])
        touched = flow.later[follow_up.name].touched(*first)
        if flow.thrown_anew(touched | {Taken.local(follow_up.name)}):
            lines.append(Line(f"Work out the results anew.{_NEW_DICE}"))
        elif any(not flow.altered(follow_up).isdisjoint(let.locals) for let in flow.lets.values()):
            lines.append(Line("Work out the results anew."))
        yield markup.numbered([*lines, *_lines(book, [*filter(_only_says, first), *rest])])


def _redone(book: Book, flow: Flow, roll: Roll) -> Iterator[str]:
    """Told with the roll, since a follow-up that it takes in from another may redo its changes too."""
    labels: dict[frozenset[Spot], list[str]] = {}
    for follow_up in roll.follow_ups:
        steps = [line.step for line in flow.redone(follow_up)]
        if spots := frozenset(spot_of(step) for step in steps if isinstance(step, CharacterChange)):
            labels.setdefault(spots, []).append(book.defined(escaped(follow_up.label)))
    for spots, some in labels.items():
        yield (
            f"If you take {listed(some, 'or')}, first undo the changes to {_places(book, spots)} that it can "
            "alter, and make them anew afterwards. You can't take it once something else has changed that."
        )


def _follow_ups(book: Book, roll: Roll, level: int) -> Iterator[str]:
    flow, by_owner = book.flow(roll.name), _by_owner(book, roll, roll.follow_ups)
    offers = "; or ".join(
        listed((book.defined(escaped(part.label)) for part in parts), "or") + where
        for where, parts in by_owner.items()
    )
    yield " ".join(
        [f"Until your next roll, you may follow this one up with {offers}.", *_redone(book, flow, roll)]
    )
    for follow_up in by_owner.get("", ()):
        yield f"{'#' * (level + 1)} {escaped(follow_up.label)}"
        yield from _follow_up(book, flow, follow_up)


def _random_table(book: Book, label: str, table: RandomTable) -> Iterator[str]:
    yield " ".join(map(str, opening(book.english, table)))
    width = 3 if any(row.steps for row in table.rows) else 2
    rows = ([cell or "—" for cell in row_cells(book.english, row)[:width]] for row in table.rows)
    yield markup.table(["Roll", escaped(label), "What it does"][:width], rows)


def roll(book: Book, roll: Roll, level: int) -> Iterator[str]:
    english = book.english
    with english.about(roll):
        if roll.table:
            yield from _random_table(book, roll.label, roll.table)
            return
        asked = _by_owner(book, roll, (ask for ask in roll.inputs if not (roll.list and ask.name == ROW)))
        lines = [slot(book, ask) for ask in asked.pop("", ())]
        for where, asks in asked.items():
            lines.append(Line(capital(f"{listed(english.named(ask.label).text for ask in asks)}{where}.")))
        if roll.hidden:
            yield "Other rolls build on this one."
        if roll.list:
            yield f"Each entry in {field(english, roll.list)} has this {'action' if roll.action else 'roll'}."
        if lines:
            opening = "First decide on:" if roll.action else "Before you roll, decide on:"
            yield "It needs:" if roll.hidden else opening
            yield markup.bullets(lines)
        if steps := list(_lines(book, roll.steps)):
            yield "Then:" if lines and len(steps) > 1 else ""
            yield markup.numbered(steps)
            yield " ".join(_order_of_play(book, roll))
        if roll.follow_ups:
            yield from _follow_ups(book, roll, level)
