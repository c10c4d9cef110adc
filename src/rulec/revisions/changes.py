"""What differs between two versions of a game, in its own terms. Moving text is no change."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from ..check.words import range_in_words
from ..english import English
from ..model import Game, Named, Note, Prose, Roll, Rule, Table
from .stored import Outcome


@dataclass(frozen=True)
class Change:
    """`before` and `after` are the statements that no longer hold, and those that now do."""

    heading: str
    subject: str
    summary: str = ""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Told:
    heading: str
    label: str
    lines: tuple[str, ...]
    order: tuple[str, ...] = ()  # the lines whose order has a meaning


def roll_title(game: Game, roll: Roll) -> str:
    return f"{game.lists[roll.list].label}: {roll.label}" if roll.list else roll.label


def _roll_lines(english: English, roll: Roll) -> _Told:
    with english.about(roll):
        changes = [str(line) for line in english.steps([*roll.costs, *roll.effects])]
        lines = [*map(str, map(english.slot, roll.inputs)), *map(str, english.steps(roll.body)), *changes]
        for follow_up in roll.follow_ups:
            with english.about(follow_up):
                steps = [
                    f"{follow_up.label}: {line}"
                    for line in english.steps([*follow_up.before, *follow_up.after])
                ]
                offer = [
                    *map(str, map(english.slot, follow_up.asks)),
                    *map(str, english.steps(follow_up.offered)),
                ]
            offer += [f"Limit {follow_up.limit} for each roll."] if follow_up.limit else []
            lines += [*(f"{follow_up.label}: {line}" for line in offer), *steps]
            changes += steps
    return _Told(
        "Rolls",
        roll_title(english.game, roll),
        tuple(lines),
        tuple(sorted(changes, key=lambda line: line.partition(": ")[0])),
    )


def _rule_lines(english: English, rule: Rule) -> _Told:
    if not rule.bands:
        with english.about(rule):
            budget = [str(english.expression(rule.out_of, "It is out of "))] if rule.out_of else []
        return _Told("Rules", rule.label, (str(english.rule(rule)), *budget))
    lines = []
    with english.about(rule):
        for band in rule.bands:
            ends = [(low, high) for low, high in band.numbers]
            numbers = ", ".join(range_in_words(*pair) for pair in ends)
            head = (
                str(english.condition(band.condition)).rstrip(".")
                if band.condition
                else numbers or "Otherwise"
            )
            text = f" {english.expression(band.text, 'It says ')}" if band.text else ""
            lines.append(f"{english.expression(band.value, f'{head}: ')}{text}")
    return _Told(
        "Thresholds", rule.label, tuple(lines), tuple(lines) if any(b.condition for b in rule.bands) else ()
    )


def _told(game: Game) -> dict[str, _Told]:
    """Every declaration but the tables, as statements."""
    english = English(game)
    told = {
        name: _Told("The character", slot.label, (str(english.slot(slot)),))
        for name, slot in game.fields.items()
    }
    for name, rows in game.lists.items():
        with english.about(rows):
            lines = [*map(english.slot, rows.columns), *map(english.requirement, rows.requirements)]
        told[name] = _Told("The character", rows.label, tuple(map(str, lines)))
    told[" requirements"] = _Told(
        "The character", "Requirements", tuple(str(english.requirement(r)) for r in game.requirements)
    )
    told |= {name: _rule_lines(english, rule) for name, rule in game.rules.items() if rule.kind != "wording"}
    told |= {name: _roll_lines(english, roll) for name, roll in game.rolls.items()}
    for kind, label in (("ruling", "Rulings"), ("unwritten", "Unwritten parts")):
        notes = [entry.prose for entry in game.entries() if isinstance(entry, Note) and entry.kind == kind]
        told[f" {kind}"] = _Told("The book", label, tuple(_words(english, prose) for prose in notes))
    paragraphs = [_words(english, entry) for entry in game.entries() if isinstance(entry, Prose)]
    told[" prose"] = _Told(
        "The book", "Text", tuple(part for text in paragraphs for part in text.split("\n") if part)
    )
    return told


def _words(english: English, prose: Prose) -> str:
    """A paragraph to a line."""
    text = "".join(
        p if isinstance(p, str) else f"({str(english.expression(p)).rstrip('.').lower()})"
        for p in prose.pieces
    )
    return "\n".join(" ".join(paragraph.split()) for paragraph in text.split("\n\n"))


def _only(lines: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
    return tuple((Counter(lines) - Counter(others)).elements())


def _declarations(old: Game, new: Game, renamed: Mapping[str, str]) -> Iterator[Change]:
    before = {renamed.get(name, name): told for name, told in _told(old).items()}
    after = _told(new)
    for name, now in after.items():
        if not (was := before.get(name)):
            yield Change(now.heading, now.label, "is new", after=now.lines)
        elif (gone := _only(was.lines, now.lines), came := _only(now.lines, was.lines)) != (
            (),
            (),
        ) or was.label != now.label:
            yield Change(
                now.heading, now.label, f"was called {was.label}" * (was.label != now.label), gone, came
            )
        elif was.order != now.order:
            yield Change(now.heading, now.label, "goes in another order", was.order, now.order)
    yield from (
        Change(was.heading, was.label, "is gone") for name, was in before.items() if name not in after
    )


def _cells(game: Game, table: Table) -> dict[str, dict[str, tuple[str, str]]]:
    english = English(game)
    return {
        row.id: {
            c.name: (c.label, english.value(cell, c.type))
            for c, cell in zip(table.columns, row.cells, strict=True)
        }
        for row in table.rows
    }


def _table(old: Game, new: Game, name: str) -> Iterator[Change]:
    was, now = old.tables[name], new.tables[name]
    before, after = _cells(old, was), _cells(new, now)
    matched = {}
    for row in now.rows:
        subject = f"{now.label}, {row.label}"
        if not (former := next((id for id in (row.id, *row.was) if id in was.by_id), None)):
            yield Change(
                "Tables",
                subject,
                "is new",
                after=tuple(f"{label}: {text}" for label, text in after[row.id].values()),
            )
            continue
        matched[former] = row.id
        if was.by_id[former].label != row.label:
            yield Change("Tables", subject, f"was called {was.by_id[former].label}")
        for column, (label, text) in after[row.id].items():
            if (earlier := before[former].get(column, (label, None))[1]) != text:
                yield Change(
                    "Tables",
                    subject,
                    f"{label}: {text}" + (f" (was {earlier})" if earlier is not None else " (new)"),
                )
    yield from (
        Change("Tables", f"{now.label}, {row.label}", "is gone") for row in was.rows if row.id not in matched
    )
    kept = {column.name for column in now.columns}
    yield from (
        Change("Tables", now.label, f"has no column {c.label} any more")
        for c in was.columns
        if c.name not in kept
    )
    if list(matched) != [id for id in was.ids if id in matched]:
        yield Change("Tables", now.label, "has its rows in another order")


def _without_echoes(found: Iterable[Change]) -> Iterator[Change]:
    """A change to a roll shows again in each roll that builds on it. It is told once."""
    told: set[str] = set()
    echoes = []
    for change in found:
        if change.heading == "Rolls" and not change.summary:
            own = [tuple(line for line in side if line not in told) for side in (change.before, change.after)]
            told.update(change.before, change.after)
            if not any(own):
                echoes.append(change.subject)
                continue
            change = replace(change, before=own[0], after=own[1])
        yield change
    if echoes:
        yield Change("Rolls", "Changed in the same way", ", ".join(echoes))


def _written(game: Game) -> dict[str, Named]:
    return {name: table for name, table in game.tables.items() if table.origin == "table"}


def changes(old: Game, new: Game, outcomes: Iterable[Outcome]) -> list[Change]:
    renamed = {
        o.name: o.into[0] for o in outcomes if len(o.into) == 1 and not o.worked_out and "=" not in o.name
    }
    renamed |= {name.partition(".")[0]: into.partition(".")[0] for name, into in renamed.items()}
    before, after = _written(old), _written(new)
    found = [Change("Tables", table.label, "is new") for name, table in after.items() if name not in before]
    found += [change for name in after if name in before for change in _table(old, new, name)]
    found += [Change("Tables", table.label, "is gone") for name, table in before.items() if name not in after]
    return [*found, *_without_echoes(_declarations(old, new, renamed))]
