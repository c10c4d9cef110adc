"""Worked examples: each turn with its dice, its results and what it changes."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from rulec.engine import RollTrace, TracedDie
from rulec.engine.examples import Played, Turn
from rulec.model import (
    ROW,
    TEXT,
    Constant,
    Dice,
    Expectation,
    Flag,
    Given,
    Let,
    Local,
    Number,
    Option,
    Prose,
    Roll,
    Text,
    is_pool,
)
from rulec.words import Line
from rulec.words.escaping import escaped
from rulec.words.grammar import is_plural, listed, sentence, working

from . import markup
from .book import Book
from .settings import has_value, in_words, row_title, row_words, shown


def _face(traced: TracedDie, is_among_others: bool, is_dropped: bool) -> str:
    size = f" on a d{traced.die.sides}" if is_among_others else ""
    notes = [traced.history] if traced.history != str(traced.die) else []
    notes += ["dropped"] if is_dropped else ["hit"] if traced.mark == "hit" else []
    return escaped(f"{traced.die}{size} ({', '.join(notes)})" if notes else f"{traced.die}{size}")


def _throws(book: Book, turn: Turn, roll: Roll, trace: RollTrace) -> Iterator[tuple[str, str]]:
    """What has become of the dice of each let. A pool holds its dice, whichever a later let picks from it."""
    for name, label in (lets := {each.name: each.label for each in trace.dice}).items():
        dice = [each for each in trace.dice if each.name == name]
        mixed = len({each.die.sides for each in dice}) > 1
        if (let := roll.lets.get(name)) and is_pool(let.type):
            pool = book.build.engine.value(turn.made, roll, name)
            yield name, _showing(book, let, [_face(each, mixed, each.die not in pool) for each in dice])
            continue
        owner = f" for {book.english.named(label or 'follow-up')}" if len(lets) > 1 else ""
        faces = listed(_face(each, mixed, each.mark == "dropped") for each in dice)
        yield name, f"the dice{owner} show {faces}" if dice[1:] else f"the die{owner} shows {faces}"


def _showing(book: Book, let: Let, faces: list[str]) -> str:
    pool = book.english.phrase(Local(let.type, let.name))
    if not faces:
        return f"nothing is left of {pool}"
    return f"{pool} {'show' if pool.plural else 'shows'} {listed(faces)}"


def _values(book: Book, turn: Turn, roll: Roll, trace: RollTrace) -> Iterator[tuple[str, str]]:
    """Its own lets, and of those that it takes in, the results and what dice or follow-ups decide."""
    english, terms = book.english, {line.name: line.terms for line in trace.lines}
    decided = book.flow(roll.name).chance.names | english.settable
    pools = [[each.die for each in trace.dice if each.name == name] for name in roll.lets]
    for name, let in roll.lets.items():
        if let.origin and not (let.result or name in decided):
            continue
        if book.game.rolls[let.origin or roll.name].table and not let.result:
            continue  # the dice and the text tell it all
        value, local = book.build.engine.value(turn.made, roll, name), Local(let.type, name)
        if value == 0 and let.implied:
            continue
        if isinstance(let.type, Flag):
            yield name, english.clause(local, value).text
        elif isinstance(let.type, Number | Option | Text | Dice):
            told = english.value(value, let.type)
            if len(terms.get(name, ())) > 1:
                sources = ((amount, escaped(source), direct) for amount, source, direct in terms[name])
                told = f"{working(sources)} = {told}"
            yield name, has_value(book, local, told)
        elif is_pool(let.type) and not let.value.throws and list(value) not in pools:
            pools.append(list(value))  # the very same dice are told once
            yield name, _showing(book, let, [escaped(str(die)) for die in value])


def _change(book: Book, place: tuple[str, Any, str], old: Any, new: Any) -> str:
    english, (name, at, column) = book.english, place
    if name in book.game.lists and not column:
        label = english.term(book.game.lists[name].label)
        if new is None:
            return f"{row_title(book, name, old.to_dict())} leaves your {label}"
        return f"{row_words(book, name, new.to_dict())} joins your {label}"
    slot = book.game.stored[f"{name}.{column}" if column else name]
    subject = english.named(slot.label, "your").text
    if column:
        subject = f"for {row_title(book, name, at.to_dict())}, the {english.term(slot.label)}"
    elif slot.index:
        row, label = escaped(at.label), english.term(slot.label)
        is_numbered = book.game.tables[slot.index].origin == "numbers"
        subject = f"your {label} {row}" if is_numbered else f"your {row} {label}"
    verb = "go" if is_plural(slot.label) else "goes"
    return f"{subject} {verb} from {shown(book, slot, old)} to {shown(book, slot, new)}"


def _attempt(book: Book, turn: Turn, roll: Roll) -> str:
    attempt, settings = turn.attempt, turn.attempt.inputs
    you = "You try to" if turn.refused else "You"
    if attempt.follow_up:
        follow_up = next(part for part in roll.follow_ups if part.name == attempt.name)
        with book.english.about(follow_up):
            given = sentence(in_words(book, settings, follow_up.asks)) if settings else ""
        return f"{you} follow up with {book.english.defined(follow_up.label)}. {given}".strip()
    name = book.english.defined(roll.label)
    words = f"make the {name}" if "roll" in roll.label.lower() else f"make the {name} roll"
    words = f"take the action {name}" if roll.action else words
    if roll.list:
        rows, place = turn.before["fields"][roll.list], dict(settings).get(ROW)
        if isinstance(place, int) and 0 < place <= len(rows):
            words += f" for {row_title(book, roll.list, rows[place - 1])}"
        elif isinstance(place, str):
            words += f" for {book.english.value(place, TEXT)}"
        if isinstance(place, str) or (isinstance(place, int) and 0 < place <= len(rows)):
            settings = tuple(pair for pair in settings if pair[0] != ROW)
    return f"{you} {words}. {sentence(in_words(book, settings, roll.inputs)) if settings else ''}".strip()


def _worked(book: Book, turn: Turn, roll: Roll, known: set[str]) -> Iterator[str]:
    """`known` holds what the open roll has come to, so that a follow-up tells only what is new."""
    trace, again = book.build.engine.trace(turn.made), turn.attempt.follow_up
    throws, values = dict(_throws(book, turn, roll, trace)), dict(_values(book, turn, roll, trace))
    fixed = [name for name, let in roll.lets.items() if isinstance(let.value, Constant) and not let.result]
    stale = known if again else {values.get(name, "") for name in fixed}
    thrown, found = ([told for told in some.values() if told not in stale] for some in (throws, values))
    yield from (f"now {told}" if again else told for told in thrown)
    if found:
        yield f"so {listed(found)}" if thrown or again else listed(found)
    yield from (_change(book, *change) for change in trace.changes)
    if not roll.action:
        known.clear()
        known.update(throws.values(), values.values())


def _turn(book: Book, turn: Turn, known: set[str]) -> Line:
    roll = book.game.rolls[turn.roll]
    if turn.refused:
        return Line(f"{_attempt(book, turn, roll)} That is refused: “{escaped(turn.refused)}”")
    told = _worked(book, turn, roll, known)
    verdict = [Line(book.defined(f"“{escaped(turn.text)}”"))] if turn.text else []
    return Line(_attempt(book, turn, roll), (*(Line(sentence(part)) for part in told), *verdict))


def example(book: Book, played: Played) -> Iterator[str]:
    known: set[str] = set()
    started = False
    events = [event for event in played.events if not isinstance(event, Expectation)]
    for _, group in groupby(events, type):
        run = list(group)
        if given := [event for event in run if isinstance(event, Given)]:
            settings = tuple(pair for event in given for pair in event.settings)
            yield f"{'Now say' if started else 'Say'} that {in_words(book, settings)}."
        yield from (book.prose(event) for event in run if isinstance(event, Prose))
        for turn in (event for event in run if isinstance(event, Turn)):
            started = True
            with book.english.about(book.game.rolls[turn.roll]):
                yield markup.paragraph(_turn(book, turn, known))
    if not started:
        yield from _expected(book, played)


def _expected(book: Book, played: Played) -> Iterator[str]:
    """An example without a roll is about what follows from the character."""
    for event in played.events:
        if isinstance(event, Expectation):
            yield markup.paragraph(book.english.condition(event.condition, "then"))
