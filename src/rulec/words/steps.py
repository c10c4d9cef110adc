"""The steps of rolls and follow-ups, and the requirements on a character."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import assert_never

from ..model import (
    AddDice,
    AddRow,
    Apply,
    Ask,
    Assign,
    Change,
    CharacterChange,
    Constant,
    DiceChange,
    Die,
    DropDice,
    DropRows,
    Expr,
    Field,
    Flag,
    FollowUp,
    ForEach,
    Let,
    Local,
    Place,
    Repeat,
    Require,
    Requirement,
    Reroll,
    Row,
    Say,
    Slot,
    Step,
    Turn,
    Use,
    When,
    all_steps,
)
from .conditions import conditional, demand
from .grammar import is_plural, listed, singular, times
from .instructions import for_each, instruction, under
from .lines import Line
from .naming import argument_lines, column_label, field, quoted, with_arguments
from .shapes import bare, cases, fixed, is_local, item_type, terms
from .slots import slot_line
from .teller import LOOSE, Teller


def _place(teller: Teller, place: Place) -> Expr:
    if place.row:
        assert isinstance(place.row.type, Row)
        return place.read(teller.game.stored[f"{place.row.type.list}.{place.name}"])
    return place.read(teller.game.fields[place.name])


def _change(teller: Teller, step: Change, whole: bool = False) -> str:
    """With `whole`, it is made to every entry of an indexed field."""
    place, amount = _place(teller, step.place), fixed(step.value)
    is_cost, room = step.verb in ("spend", "mark"), " (there must be room)" if step.verb == "mark" else ""
    if isinstance(place, Field) and step.verb != "set" and (is_cost or amount is not None):
        label = teller.game.fields[place.name].label
        owner = str(amount) if amount is not None else "as many" if is_plural(label) else "as much"
        unit = teller.named(singular(label) if amount == 1 else label, owner, ("field", place.name))
        much = f" as {teller.part(step.value, LOOSE)}" if amount is None else ""
        return f"{step.verb} {unit}{much}{room}"
    told = f"every entry of {field(teller, step.place.name)}" if whole else teller.noun_phrase(place).text
    if isinstance(place.type, Flag):
        told = told.removeprefix("your ")
        if isinstance(step.value, Constant):
            return f"{'mark' if step.value.value else 'clear'} {told}"
        return f"mark {told} if {teller.clause(step.value)}, and otherwise clear it"
    if is_cost:
        return f"{step.verb} {teller.part(step.value)} {'on' if room else 'from'} {told}{room}"
    verb, joint = {"set": ("set", "to"), "gain": ("raise", "by"), "lose": ("lower", "by")}[step.verb]
    return f"{verb} {told} {joint} {teller.part(step.value, LOOSE)}"


def _assignment(teller: Teller, target: Local, value: Expr) -> str:
    name = teller.noun_phrase(target)
    match terms(value):
        case [(1, Local(_, same)), (sign, amount)] if same == target.name:
            told = teller.part(amount)
            return f"add {told} to {name}" if sign > 0 else f"subtract {told} from {name}"
    return f"change {name} to {teller.part(value, LOOSE)}"


def _turn(teller: Teller, step: Turn) -> str:
    dice, die = teller.part(step.dice, LOOSE), item_type(step.dice)
    symbols = isinstance(die, Die) and die.table
    with teller.calling(step.item, die, "the die"):
        face = teller.part(step.face.children[0] if symbols and step.face.children else step.face, LOOSE)
    return f"take {dice}, and turn {'each' if dice.plural else 'it'} to {face}"


def _new_row(teller: Teller, step: AddRow) -> str:
    labels = [teller.named(column_label(teller, Row(step.list), column), "its") for column in step.columns]
    given = [f"{teller.part(value)} as {label}" for label, value in zip(labels, step.values, strict=True)]
    return f"add an entry to {field(teller, step.list)}" + (f", with {listed(given)}" if given else "")


def _deed(teller: Teller, step: CharacterChange | DiceChange | Assign) -> str:
    match step:
        case Change():
            return _change(teller, step)
        case AddRow():
            return _new_row(teller, step)
        case DropRows(_, rows):
            return f"cross out {teller.part(rows, LOOSE)}"
        case Assign(target, value):
            return _assignment(teller, target, value)
        case Reroll(dice):
            return f"reroll {teller.part(dice, LOOSE) if dice else 'all the dice of the roll'}"
        case Turn():
            return _turn(teller, step)
        case DropDice(dice):
            return f"remove {teller.part(dice, LOOSE)}"
        case AddDice(dice, pool):
            told = teller.part(dice, LOOSE)
            return f"add {told}{',' if told.level == LOOSE else ''} to {teller.noun_phrase(pool)}"
        case _:
            assert_never(step)


def _with_reason(teller: Teller, line: Line, rule: Require | Requirement) -> Line:
    """Adds the designer's own words for it."""
    if not rule.explained:
        return line
    reason = f" ({quoted(teller, rule.message, explained=False)})"
    return Line(f"{line.text[:-1]}{reason}:" if line.text.endswith(":") else line.text + reason, line.items)


def requirement(teller: Teller, rule: Requirement) -> Line:
    def words() -> str:
        start = under(teller, rule.when, True) if rule.when else ""
        told = demand(teller, rule.stated)
        return start + (told if rule.hard else told.replace(" must ", " should ", 1))

    return _with_reason(teller, teller.line(words), rule)


def _require(teller: Teller, step: Require, lead: str) -> Line:
    if lead:
        return _with_reason(teller, teller.line(lambda: lead + demand(teller, step.condition)), step)
    return _with_reason(teller, conditional(teller, "you can do this only if", step.condition), step)


def _is_brief(value: Expr) -> bool:
    simple = len(cases(value)) == 1 and len(terms(value)) <= 2
    return simple and not value.throws and not isinstance(value.type, Flag)


def _use(teller: Teller, use: Use) -> Line:
    labels = labels_of(use.roll.inlined)
    implied = {name for name, let in use.roll.lets.items() if let.implied}
    handed = [
        (labels[name], value)
        for name, value in use.arguments
        if name not in implied
        and not (isinstance(same := bare(value), Local) and teller.labels.get(same.name) == labels[name])
    ]
    brief = len(handed) <= 2 and all(_is_brief(value) for _, value in handed)
    other = teller.voice.reference(teller.voice.text(use.roll.label), "roll", use.roll.name)

    def words() -> str:
        start = f"{teller.defined(use.label)}: " if use.name else ""
        start = under(teller, use.when, True, start) if use.when else start
        start += f"{'separately follow' if use.name else 'follow'} the steps of {other}"
        return start + (with_arguments(teller, handed) if brief else ", with")

    line = teller.line(words, lambda: [] if brief else argument_lines(teller, handed))
    skipped = Line("If you skip this, its numbers count as 0.")
    return Line(line.text, (*line.items, skipped)) if use.when else line


def labels_of(steps: Iterable[Step]) -> dict[str, str]:
    """Of the asks and lets among them."""
    named = (step.slot if isinstance(step, Ask) else step for step in all_steps(steps))
    return {part.name: part.label for part in named if isinstance(part, Slot | Let)}


def _repeat(teller: Teller, step: Repeat, lead: str) -> Line:
    def words() -> str:
        count = step.items.children[1]
        often = times(n) if (n := fixed(count)) else f"as many times as {teller.part(count, LOOSE)}"
        return f"{lead}do this {often}"

    return teller.line(words, lambda: [step_line(teller, inner) for inner in step.steps if not inner.implied])


def _block(teller: Teller, steps: Sequence[Step], lead: str) -> Line:
    steps = [step for step in steps if not step.implied]
    if len(steps) == 1:
        return step_line(teller, steps[0], lead)
    return teller.line(lambda: f"{lead}do all of these", lambda: [step_line(teller, step) for step in steps])


def step_line(teller: Teller, step: Step, lead: str = "") -> Line:
    """`lead` is the opening of the block that it stands in. No block holds an ask or a use."""
    match step:
        case Ask(slot):
            return slot_line(teller, slot)
        case Let(name, label, Constant() as value) if name in teller.settable:
            return teller.line(lambda: f"{teller.defined(label)}: {teller.phrase(value)}, to begin with")
        case Let(_, label, value):
            return instruction(teller, value, f"{lead}{teller.defined(label)}: ")
        case Require():
            return _require(teller, step, lead)
        case Say(text):
            return instruction(teller, text, lead, "announce")
        case Use():
            return _use(teller, step)
        case When(steps, test):
            return teller.leading(lambda: under(teller, test, True, lead), partial(_block, teller, steps))
        case Repeat():
            return _repeat(teller, step, lead)
        case ForEach((Change(_, Place(_, key), value) as change,), Apply(_, "rows"), item) if (
            is_local(key, item) and item not in value.locals
        ):
            return teller.line(lambda: lead + _change(teller, change, whole=True))
        case ForEach(steps):
            return for_each(teller, step, lead, partial(_block, teller, steps))
        case Assign(target, value) if len(cases(value)) > 1:
            return instruction(teller, value, lead, f"change {teller.noun_phrase(target)} to")
        case _:
            return teller.line(lambda: lead + _deed(teller, step))


def offer(teller: Teller, follow_up: FollowUp) -> Line | None:
    often = f" {times(follow_up.limit)} for each roll" if follow_up.limit else ""
    if follow_up.when:
        lead = f"you can take this{often}, and only if" if often else "you can take this only if"
        return conditional(teller, lead, follow_up.when)
    return Line(f"You can take this{often}.") if often else None
