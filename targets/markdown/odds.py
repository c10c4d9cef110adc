"""Odds tables and their charts, with what they assume."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from math import prod
from typing import Any, TypeVar

from rulec.model import ROW, Axis, Case, Flag, Number, OddsTable, Option, Policy, Roll, Settings, is_selection
from rulec.probability import (
    Budget,
    Calculator,
    Cell,
    TooMuchWorkError,
    default_table,
    defaults_taken,
    svg,
    table_odds,
)
from rulec.words import Line
from rulec.words.escaping import escaped
from rulec.words.grammar import capital, sentence
from rulec.words.naming import with_arguments

from . import markup
from .book import Book
from .figures import Dimension, Figures, grids
from .settings import in_words

# A third of what `rulec odds` may spend: a rulebook is built at every save.
_STEPS = 20_000_000
Answer = TypeVar("Answer")

_MOST_REMEMBERED = 500
_MOST_SITUATIONS = 2_000
_TOO_MUCH_WORK = "These odds are left out: they take too much work. `rulec odds --sample` can estimate them."
_TOO_MANY_TABLES = "In a game this large, this roll gets odds only if an `odds` line asks for them."
_NO_SIMPLE_TABLE = "No odds are given here: they take too much work, or need more than a new character has."


def _dimension(book: Book, roll: Roll, axis: Axis) -> Dimension:
    slot = book.game.settable(roll)[axis.name.partition(".")[0]]
    label = capital(book.english.setting(axis.name, slot))
    if isinstance(slot.item, Option):
        rows = book.game.tables[slot.item.table].by_id
        return Dimension(label, [rows[str(value)].label for value in axis.values])
    if is_selection(slot.item):
        table = book.game.tables[slot.item.item.table] if isinstance(slot.item.item, Option) else None
        picks = [value if isinstance(value, tuple) else (value,) for value in axis.values]
        named = [[table.by_id[pick].label if table else str(pick) for pick in some] for some in picks]
        return Dimension(label, [", ".join(some) or "None" for some in named])
    if isinstance(slot.item, Flag):
        return Dimension(label, ["Yes" if value else "No" for value in axis.values])
    return Dimension(label, [str(value) for value in axis.values], isinstance(slot.item, Number))


def _policy(book: Book, roll: Roll, policy: Policy) -> Line:
    english = book.english
    follow_up = next(part for part in roll.follow_ups if part.name == policy.follow_up)
    labels = {ask.name: ask.label for ask in follow_up.asks}

    def words() -> str:
        told = f"you take {english.defined(follow_up.label)} once, if it is on offer"
        told += f" and {english.clause(policy.condition)}" if policy.condition else ""
        answers = [(labels[name.partition(".")[0]], value) for name, value in policy.answers]
        left = "; ".join(map(escaped, defaults_taken(roll, policy)))
        return told + with_arguments(english, answers) + (f" ({left})" if left else "")

    return english.line(words)


def _assumed(book: Book, roll: Roll, settings: Settings, policies: tuple[Policy, ...], lead: str) -> str:
    # The one row that a default table adds to a list goes without saying, unless it is given values.
    settings = tuple((name, value) for name, value in settings if name != ROW and value != ((),))
    told = [sentence(lead + in_words(book, settings, roll.inputs))] if settings else []
    return " ".join(told + [str(_policy(book, roll, policy)) for policy in policies])


def _assumptions(book: Book, roll: Roll, table: OddsTable) -> Iterator[str]:
    first, *rest = table.cases
    shared = tuple(pair for pair in first.settings if all(pair in case.settings for case in rest))
    policies = first.policies if all(case.policies == first.policies for case in rest) else ()

    def own(case: Case) -> str:
        settings = tuple(pair for pair in case.settings if pair not in shared)
        return _assumed(book, roll, settings, () if policies else case.policies, "")

    with book.english.about(roll):
        yield _assumed(book, roll, shared, policies, "here ")
        cases = [(case.label, words) for case in table.cases if (words := own(case))]
    yield markup.bullets(Line(f"{book.defined(escaped(label))}: {words}") for label, words in cases)


def _refusals(cells: list[Cell]) -> str:
    refused = [cell.odds[0] for cell in cells if cell.odds[0].refusals]
    kinds: dict[str, str] = {}  # reasons that differ only in their numbers are told once
    for reason in (reason for odds in refused for reason in odds.refusals):
        kinds.setdefault(re.sub(r"-?\d+", "", reason), f"“{escaped(reason)}”")
    where = "Where the chances fall short of 100%" if any(refused) else "Where there is a dash"
    return f"{where}, the roll is refused: {' '.join(kinds.values())}" if refused else ""


def _figures(book: Book, roll: Roll, table: OddsTable, cells: list[Cell]) -> list[Figures]:
    dimensions = [_dimension(book, roll, axis) for axis in table.axes]
    if len(table.cases) > 1 or table.cases[0].label:
        dimensions.append(Dimension("Case", [case.label for case in table.cases]))
        each = len(cells) // len(table.cases)
        cells = [cell for at in range(each) for cell in cells[at::each]]
    return [
        Figures(book.game, measure, dimensions, [cell.odds[at] for cell in cells])
        for at, measure in enumerate(table.measures)
    ]


@lru_cache(maxsize=4)
def _answers(character_rules: object) -> dict[object, Any]:
    return {}


def _values(calculator: Calculator) -> str:
    return repr(calculator.saved and calculator.saved["fields"])


def _remembered(book: Book, roll: Roll, question: object, work: Callable[[], Answer]) -> Answer:
    """A save under `--watch` or `preview` seldom touches every roll, so the last ones' odds are kept."""
    if book.answers is None:
        game = book.game
        parts = game.tables, game.fields, game.lists, game.rules
        book.answers = _answers((game.requirements, *(tuple(part.values()) for part in parts)))
    if len(book.answers) > _MOST_REMEMBERED:
        book.answers.clear()
    if (key := (roll, question)) not in book.answers:
        book.answers[key] = work()
    answer: Answer = book.answers[key]
    return answer


def _worked_out(book: Book, calculator: Calculator, table: OddsTable, told: OddsTable) -> Iterator[str]:
    """`told` is the table as the reader is to see it, with all that the calculator's character brings."""
    roll = book.game.rolls[table.roll]
    if len(table.cases) * prod(len(axis.values) for axis in table.axes) > _MOST_SITUATIONS:
        yield f"This table is left out: it would have more than {_MOST_SITUATIONS:,} rows."
        return
    try:
        question = replace(table, prose=()), _values(calculator)
        cells = _remembered(book, roll, question, lambda: table_odds(calculator, table, Budget(_STEPS)))
    except TooMuchWorkError:
        yield _TOO_MUCH_WORK
        return
    measures = _figures(book, roll, table, cells)
    yield from _assumptions(book, roll, told)
    if told.style != "table" and (charts := [chart for figures in measures if (chart := figures.chart())]):
        path = f"charts/{book.chart_names.new(table.title, 'odds')}.svg"
        book.charts[path] = svg(*charts)
        yield f"![A chart of the table below: {escaped(table.title)}]({path})"
    for grid in grids(measures):
        if len(measures) == 1 and isinstance(measures[0].type, Flag) and measures[0].label not in grid.head:
            yield f"These are the chances for “{escaped(measures[0].label)}”."
        rows = ([*map(escaped, row[: grid.keys]), *row[grid.keys :]] for row in grid.rows)
        yield markup.table([*map(escaped, grid.head)], rows, range(grid.keys, len(grid.head)))
    yield _refusals(cells)


def named_table(book: Book, table: OddsTable, level: int) -> Iterator[str]:
    yield f"{'#' * level} Odds: {escaped(table.title)}"
    yield from map(book.prose, table.prose)
    yield from _worked_out(book, book.calculator, table, table)


def simple_table(book: Book, roll: Roll, level: int) -> Iterator[str]:
    """For a roll without a table of its own. An example's character is more typical than a new one."""
    throws = any(let.value.throws for let in roll.lets.values())
    if roll.hidden or roll.name in book.with_odds or not (roll.results and throws):
        return
    yield f"{'#' * level} Odds: {escaped(roll.label)}"
    if not book.simple_tables_left:
        yield _TOO_MANY_TABLES
        return
    book.simple_tables_left -= 1
    given, engine = book.example_characters.get(roll.name, ()), book.build.engine
    calculator = Calculator(engine, engine.character(given).to_dict()) if given else book.calculator
    if not (
        table := _remembered(book, roll, _values(calculator), lambda: default_table(calculator, roll.name))
    ):
        yield _NO_SIMPLE_TABLE
        return
    # A row that the table adds to a list is never the one rolled, if the example has one.
    with_rows = book.game.lists.keys() & dict(given)
    own = {name: value for name, value in table.cases[0].settings if name not in with_rows}
    swept = {axis.name for axis in table.axes}
    shown = (*(pair for pair in given if pair[0] not in swept and pair[0] not in own), *own.items())
    told = replace(table, cases=(Case("", shown, ()),), style="table")
    yield from _worked_out(book, calculator, table, told)
