"""Constants, names, columns and uses of rules."""

from fractions import Fraction
from typing import Any

from ..model import (
    Apply,
    Call,
    Collection,
    Column,
    Constant,
    Dice,
    Die,
    Expr,
    Field,
    Flag,
    Group,
    Indexed,
    Local,
    Option,
    Range,
    Row,
    Taken,
    Text,
    Type,
)
from .grammar import has_determiner, listed, number, ranges, spaced
from .lines import Line
from .shapes import bare, is_single, op_of
from .teller import CHAIN, LOOSE, NAME, OPEN, Phrase, Teller

_DIE_COLUMNS = {"face": "face", "sides": "number of sides", "natural": "natural face", "extra": "extra"}


def plain(teller: Teller, value: Any, type: Type) -> str:
    """A value of the model or of the engine."""
    match type:
        case Flag():
            return "yes" if value else "no"
        case Option(table):
            label = teller.game.tables[table].by_id[value].label
            return f"“{teller.voice.text(label)}”" if "," in label else teller.voice.text(label)
        case Text():
            return f"“{teller.voice.text(value)}”" if value else "blank"
        case Dice():
            return teller.voice.text(str(value))
        case Range():
            return ranges(value)
        case Collection(item):
            return listed(plain(teller, part, item) for part in value) if value else "none"
    return number(value) if isinstance(value, int | Fraction) else teller.voice.text(str(value))


def local_label(teller: Teller, name: str) -> str:
    return teller.labels.get(name) or spaced(name)


def local(teller: Teller, name: str, type: Type) -> Phrase:
    if name in teller.items:
        return teller.items[name]
    label = local_label(teller, name)
    thing, plural = teller.thing(label, type)
    return Phrase(thing if has_determiner(label) else f"the {thing}", NAME, plural)


def follow_up(teller: Teller, taken: Taken) -> str:
    label = teller.follow_ups.get(taken.follow_up) or spaced(taken.follow_up)
    return teller.voice.term(teller.voice.text(label))


def field(teller: Teller, name: str, owner: str = "your") -> Phrase:
    if name in teller.game.lists:
        return teller.named(teller.game.lists[name].label, owner, ("list", name))
    return teller.named(teller.game.fields[name].label, owner, ("field", name))


def column_label(teller: Teller, type: Type, name: str) -> str:
    match type:
        case Option(table):
            return next(column.label for column in teller.game.tables[table].columns if column.name == name)
        case Row(owner):
            return next(slot.label for slot in teller.game.lists[owner].columns if slot.name == name)
    return _DIE_COLUMNS.get(name, name)


def symbol_die(expr: Expr) -> Expr | None:
    """The die whose symbol this is."""
    match expr:
        case Apply(_, "item", (Apply(_, "rows"), Column(_, Expr(Die(_, _, str())) as die, "face"))):
            return die
    return None


def member(teller: Teller, expr: Expr) -> tuple[Expr, str] | None:
    """The owner and the label of a column, or of a value of a list's row."""
    match expr:
        case Column(_, subject, name):
            return bare(symbol_die(subject) or subject), column_label(teller, subject.type, name)
        case Call(_, name, (row,)) if teller.game.rules[name].list:
            return bare(row), teller.game.rules[name].label
    return None


def possessed(teller: Teller, subject: Expr, label: str, type: Type) -> Phrase:
    owner = teller.part(subject)
    thing, plural = (label, False) if isinstance(subject.type, Die | Group) else teller.thing(label, type)
    if owner.level == NAME and not isinstance(subject, Column) and not owner.plural:
        return Phrase(f"{owner}’s {thing}", NAME, plural)
    return Phrase(f"the {thing} of {owner}", OPEN, plural)


def entry(teller: Teller, whole: Phrase, key: Expr) -> Phrase:
    """One entry of something that has one for each row of a table."""
    assert isinstance(key.type, Option)
    if teller.game.tables[key.type.table].origin == "numbers":
        match bare(key):
            case Apply(_, "item", (Apply(_, "rows"), place)):
                return Phrase(f"entry {teller.part(place, NAME)} of {whole}", OPEN)
            case Constant(_, id):
                return Phrase(f"entry {id} of {whole}", OPEN)
            case Local(_, name) if name in teller.items:
                return Phrase(f"that entry of {whole}", OPEN)
    return Phrase(f"{whole} for {teller.part(key)}", OPEN, whole.plural)


def lookup(teller: Teller, subject: Expr, key: Expr) -> Phrase:
    assert isinstance(subject.type, Indexed)
    numbered = teller.game.tables[subject.type.table].origin == "numbers"
    if isinstance(subject, Field) and isinstance(key, Constant) and not numbered:
        return field(teller, subject.name, f"your {teller.phrase(key)}")
    return entry(teller, teller.part(subject), key)


def _goes_without_saying(parameter: str, argument: Expr, teller: Teller) -> bool:
    match bare(argument):
        case Local(_, name):
            return name == parameter or local_label(teller, name).lower() == spaced(parameter)
        case Field(_, name) | Column(_, Local(), name) | Call(_, name, ()):
            return name == parameter
    return False


def handed(teller: Teller, call: Call) -> list[tuple[str, Expr]]:
    """The arguments that a reader needs to be told, each with its parameter's label."""
    parameters = teller.game.rules[call.rule].parameters
    pairs = zip((parameter.name for parameter in parameters), call.arguments, strict=True)
    return [(spaced(name), value) for name, value in pairs if not _goes_without_saying(name, value, teller)]


def with_arguments(teller: Teller, pairs: list[tuple[str, Expr]]) -> str:
    level = CHAIN if len(pairs) == 1 else OPEN
    told = [f"{teller.part(value, level)} as {teller.named(label)}" for label, value in pairs]
    return f", with {listed(told)}" if told else ""


def argument_lines(teller: Teller, pairs: list[tuple[str, Expr]]) -> list[Line]:
    return [teller.instruction(value, f"{teller.term(label, opening=True)}: ") for label, value in pairs]


def call(teller: Teller, expr: Call) -> Phrase:
    rule = teller.game.rules[expr.rule]
    name = teller.named(rule.label, "your" if rule.kind == "value" else "the", ("rule", rule.name))
    if not expr.arguments:
        return name
    if rule.kind == "value":
        if isinstance(key := expr.arguments[0], Constant):
            return teller.named(rule.label, f"your {teller.phrase(key)}", ("rule", rule.name))
        return entry(teller, name, key)
    if len(expr.arguments) == 1 and is_single(expr):
        return Phrase(f"{name} for {teller.part(expr.arguments[0])}", OPEN, name.plural)
    pairs = handed(teller, expr)
    if len(pairs) > 2:
        return teller.set_aside(expr)
    return Phrase(f"{name}{with_arguments(teller, pairs)}", LOOSE if pairs else NAME, name.plural)


def _shown(teller: Teller, value: Expr) -> str:
    if op_of(value := bare(value)) == "negate":
        told = teller.part(value.children[0])
        return f"how far {told} {'are' if told.plural else 'is'} below 0"
    return teller.part(value, CHAIN).text


def quoted(teller: Teller, expr: Expr, explained: bool = True) -> Phrase:
    """A text with a letter for each value in it."""
    parts = expr.arguments if isinstance(expr, Apply) and expr.op == "text" else (expr,)
    values = [*dict.fromkeys(part for part in parts if not isinstance(part, Constant))]
    letters = {part: "XYZ"[at] if len(values) <= 3 else f"X{at + 1}" for at, part in enumerate(values)}
    words = "".join(str(part.value) if isinstance(part, Constant) else letters[part] for part in parts)
    text = f"“{teller.voice.text(words)}”"
    if not (values and explained):
        return Phrase(text)
    return Phrase(f"{text}, where {listed(f'{letters[v]} is {_shown(teller, v)}' for v in values)}", LOOSE)
