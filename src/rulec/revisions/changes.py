"""What differs between two versions of a game, in its own terms. Moving text is no change."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from ..model import Ask, Band, Game, Let, Note, Prose, Require, Roll, Rule, Table, TableRow
from ..words import English
from ..words.grammar import between
from ..words.random_tables import opening, row_cells
from .stored import Outcome

_CHARACTER = "The character"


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
        if table := roll.table:
            rows = ["{}: “{}” {}".format(*row_cells(english, row)).strip() for row in table.rows]
            return _Told("Tables", roll.label, (*map(str, opening(english, table)), *rows))
        told = [(step, str(english.step(step))) for step in roll.steps]
        lines = [line for _, line in told]
        order = [line for step, line in told if not isinstance(step, Ask | Let | Require)]
        for follow_up in sorted(roll.own_follow_ups, key=lambda follow_up: follow_up.name):
            with english.about(follow_up):
                steps = filter(None, [english.offer(follow_up), *english.steps(follow_up.steps)])
                own = [f"{follow_up.label}: {line}" for line in steps]
            lines, order = lines + own, order + own
    return _Told("Rolls", roll_title(english.game, roll), tuple(lines), tuple(order))


def _band(english: English, band: Band) -> str:
    head = ", ".join(between(*ends) for ends in band.numbers) or "Otherwise"
    if band.condition:
        head = str(english.condition(band.condition)).rstrip(".")
    text = f" {english.expression(band.text, 'It says ')}" if band.text else ""
    return f"{english.expression(band.value, f'{head}: ')}{text}"


def _rule_lines(english: English, rule: Rule) -> _Told:
    with english.about(rule):
        if bands := tuple(_band(english, band) for band in rule.bands):
            is_ordered = any(band.condition for band in rule.bands)
            return _Told("Thresholds", rule.label, bands, bands if is_ordered else ())
        budget = [str(english.expression(rule.out_of, "It is out of "))] if rule.out_of else []
        return _Told("Rules", rule.label, (str(english.rule(rule)), *budget))


def _told(game: Game) -> dict[str, _Told]:
    """Every declaration but the tables, as statements."""
    english = English(game)
    told = {name: _Told(_CHARACTER, s.label, (str(english.slot(s)),)) for name, s in game.fields.items()}
    for name, rows in game.lists.items():
        with english.about(rows):
            lines = [*map(english.slot, rows.columns), *map(english.requirement, rows.requirements)]
        told[name] = _Told(_CHARACTER, rows.label, tuple(map(str, lines)))
    requirements = tuple(str(english.requirement(each)) for each in game.requirements)
    told[" requirements"] = _Told(_CHARACTER, "Requirements", requirements)
    told |= {name: _rule_lines(english, rule) for name, rule in game.rules.items() if not rule.is_part}
    told |= {name: _roll_lines(english, roll) for name, roll in game.rolls.items()}
    for kind, label in (("ruling", "Rulings"), ("unwritten", "Unwritten parts")):
        notes = [entry.prose for entry in game.entries() if isinstance(entry, Note) and entry.kind == kind]
        told[f" {kind}"] = _Told("The book", label, tuple(_words(english, prose) for prose in notes))
    paragraphs = [_words(english, entry) for entry in game.entries() if isinstance(entry, Prose)]
    told[" prose"] = _Told("The book", "Text", tuple(filter(None, "\n".join(paragraphs).split("\n"))))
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


def _declaration(was: _Told | None, now: _Told) -> Change | None:
    if not was:
        return Change(now.heading, now.label, "is new", after=now.lines)
    gone, came = _only(was.lines, now.lines), _only(now.lines, was.lines)
    if was.label != now.label:
        return Change(now.heading, now.label, f"was called {was.label}", gone, came)
    if gone or came:
        return Change(now.heading, now.label, "", gone, came)
    if was.order != now.order:
        return Change(now.heading, now.label, "goes in another order", was.order, now.order)
    return None


def _declarations(old: Game, new: Game, renamed: Mapping[str, str]) -> Iterator[Change]:
    before = {renamed.get(name, name): told for name, told in _told(old).items()}
    after = _told(new)
    changed = set()
    for name, now in after.items():
        if change := _declaration(before.get(name), now):
            changed.add(name)
            yield change
    yield from (
        Change(was.heading, was.label, "is gone") for name, was in before.items() if name not in after
    )
    unchanged = (roll for name, roll in new.rolls.items() if name not in changed)
    if built_on := [roll_title(new, roll) for roll in unchanged if _builds_on(roll, changed)]:
        yield Change("Rolls", "Changed with the rolls that they build on", ", ".join(built_on))


def _builds_on(roll: Roll, names: set[str]) -> bool:
    return any(use.roll.name in names or _builds_on(use.roll, names) for use in roll.uses)


def _cells(english: English, table: Table, row: TableRow) -> dict[str, str]:
    return {c.name: english.value(cell, c.type) for c, cell in zip(table.columns, row.cells, strict=True)}


def _table(old: English, new: English, name: str) -> Iterator[Change]:
    was, now = old.game.tables[name], new.game.tables[name]
    labels, matched = {column.name: column.label for column in now.columns}, {}
    for row in now.rows:
        subject, cells = f"{now.label}, {row.label}", _cells(new, now, row)
        told = {column: f"{labels[column]}: {text}" for column, text in cells.items()}
        if not (former := next((was.by_id[id] for id in (row.id, *row.was) if id in was.by_id), None)):
            yield Change("Tables", subject, "is new", after=tuple(told.values()))
            continue
        matched[former.id], earlier = row.id, _cells(old, was, former)
        if former.label != row.label:
            yield Change("Tables", subject, f"was called {former.label}")
        for column in (column for column in cells if earlier.get(column) != cells[column]):
            history = f"was {earlier[column]}" if column in earlier else "new"
            yield Change("Tables", subject, f"{told[column]} ({history})")
    for row in (row for row in was.rows if row.id not in matched):
        yield Change("Tables", f"{now.label}, {row.label}", "is gone")
    for lost in (column for column in was.columns if column.name not in labels):
        yield Change("Tables", now.label, f"has no column {lost.label} any more")
    if list(matched) != [id for id in was.ids if id in matched]:
        yield Change("Tables", now.label, "has its rows in another order")


def changes(old: Game, new: Game, outcomes: Iterable[Outcome]) -> list[Change]:
    moves = (o for o in outcomes if len(o.into) == 1 and not o.worked_out and "=" not in o.name)
    renamed = {move.name: move.into[0] for move in moves}
    renamed |= {name.partition(".")[0]: into.partition(".")[0] for name, into in renamed.items()}
    before, after = ({n: t for n, t in game.tables.items() if t.origin == "table"} for game in (old, new))
    found = [Change("Tables", table.label, "is new") for name, table in after.items() if name not in before]
    found += [
        change for name in after if name in before for change in _table(English(old), English(new), name)
    ]
    found += [Change("Tables", table.label, "is gone") for name, table in before.items() if name not in after]
    return [*found, *_declarations(old, new, renamed)]
