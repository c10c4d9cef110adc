"""Tables, thresholds, rules, values and lists."""

from collections.abc import Iterator

from rulec.model import Band, Flag, List, Local, Number, Option, Plain, Range, Rule, Slot, Table, Text, Type
from rulec.words import Line
from rulec.words.escaping import escaped, one_line
from rulec.words.grammar import capital, listed, plural, ranges, spaced

from . import markup
from .book import Book


def _cell(book: Book, value: Plain, type: Type, signed: bool) -> str:
    if isinstance(type, Text):
        return escaped(str(value)) or "—"
    if value == ():
        return "—"
    if isinstance(value, tuple) and not isinstance(type, Range):
        return ", ".join(book.english.value(item, getattr(type, "item", type)) for item in value)
    told = book.english.value(value, type)
    return f"+{told}" if signed and isinstance(value, int) and value > 0 else told


def table(book: Book, table: Table) -> str:
    labels = [escaped(row.label) for row in table.rows]
    if not table.columns:
        names = listed(book.english.value(id, Option(table.name)) for id in table.ids)
        return f"The {escaped(plural(book.english.within(table.label)))} are {names}."
    numbers = [at for at, column in enumerate(table.columns) if isinstance(column.type, Number)]
    signed = {at for at in numbers if any(row.cells[at] < 0 for row in table.rows)}  # type: ignore[operator]
    rows = (
        [label, *(_cell(book, row.cells[at], c.type, at in signed) for at, c in enumerate(table.columns))]
        for label, row in zip(labels, table.rows, strict=True)
    )
    head = [escaped(label) for label in (table.label, *(column.label for column in table.columns))]
    return markup.table(head, rows, [at + 1 for at in numbers])


def _band(book: Book, rule: Rule, band: Band, by_number: bool) -> list[str]:
    english = book.english

    def cell(line: Line) -> str:
        return str(line) if line.items else line.text.removesuffix(".")

    when = ranges(band.numbers) if band.numbers else "Anything else" if by_number else "Otherwise"
    if band.condition:
        when = cell(english.condition(band.condition))
    elif band.numbers and not by_number:
        subject = english.named(spaced(rule.parameters[0].name))
        when = capital(f"{subject} {'are' if subject.plural else 'is'} {when}")
    said = cell(english.expression(band.text)) if band.text else "—"
    return [when, cell(english.expression(band.value)), said]


def threshold(book: Book, rule: Rule) -> Iterator[str]:
    by_number = not any(band.condition for band in rule.bands)
    subject = capital(book.english.spelled(spaced(rule.parameters[0].name)))
    first = escaped(subject) if by_number else "When (the first that fits)"
    head = [first, escaped(rule.label), "Verdict"]
    width = 3 if any(band.text for band in rule.bands) else 2
    with book.english.about(rule):
        yield markup.table(head[:width], (_band(book, rule, band, by_number)[:width] for band in rule.bands))


def rule(book: Book, rule: Rule) -> Iterator[str]:
    english = book.english
    with english.about(rule):
        given = listed(english.noun_phrase(Local(p.type, p.name)).text for p in rule.parameters)
        if isinstance(rule.body.type, Flag) and not rule.lets:
            line = english.condition(rule.body, "it is met if" if rule.parameters else "this rule is met if")
        else:
            line = english.rule(rule, "to work it out: ")
    opening = f"This rule looks at {given}. " if rule.parameters else ""
    yield markup.paragraph(Line(opening + line.text, line.items))


def value(book: Book, rule: Rule) -> Line:
    english = book.english
    lead = f"{english.defined(rule.label)}: "
    if rule.parameters and not rule.list:
        lead += f"for each {escaped(english.noun(rule.parameters[0].type))}, "
    line = english.rule(rule, lead)
    with english.about(rule):
        more = [english.expression(rule.out_of, "it is counted out of ")] if rule.out_of else []
        more += [english.condition(rule.when, "it is in use only if")] if rule.when else []
    if line.items or any(extra.items for extra in more):
        return Line(line.text, (*line.items, *more))
    return Line(" ".join(part.text for part in (line, *more)))


def described(book: Book, line: Line, doc: str) -> Line:
    """With the prose of something that has no paragraph of its own."""
    words = one_line(book.doc(doc))
    if not words:
        return line
    return Line(line.text, (*line.items, Line(words))) if line.items else Line(f"{line.text} {words}")


def slot(book: Book, slot: Slot) -> Line:
    return described(book, book.english.slot(slot), slot.doc)


def entries(book: Book, owner: List, lead: str) -> Line:
    """What each row of a list holds."""
    english = book.english
    with english.about(owner):
        items = [slot(book, column) for column in owner.columns]
        rules = [book.game.rules[name] for name in owner.values]
        items += [described(book, value(book, rule), rule.doc) for rule in rules]
        items += map(english.requirement, owner.requirements)

    def words() -> str:
        when = f", in use only if {english.clause(owner.when)}" if owner.when else ""
        if len(items) == 1 and owner.title:
            return f"{lead}a list{when}, with a line of text for each entry"
        return f"{lead}a list{when}. Each entry has"

    return english.line(words, lambda: [] if len(items) == 1 and owner.title else items)
