"""The steps of rolls and follow-ups, and the requirements on a character."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..model import (
    AddRow,
    Apply,
    Assign,
    Call,
    Change,
    ChangeDice,
    Column,
    Constant,
    Die,
    DropRows,
    Expr,
    Field,
    Flag,
    ForEach,
    Let,
    Local,
    Place,
    Require,
    Requirement,
    Row,
    Say,
    Step,
    When,
)
from .collections import members
from .conditions import conditional, demand
from .instructions import instruction, under
from .lines import Line
from .naming import column_label, field, local, quoted
from .shapes import cases, fixed, is_local, is_nothing, item_type, op_of, sometimes, terms
from .teller import LOOSE, Teller
from .words import is_plural, listed, singular

_CHECKERS_REASON = re.compile(r"The rules need .*|.* is not on offer for this roll\.")


def _place(teller: Teller, place: Place) -> Expr:
    if place.row:
        assert isinstance(place.row.type, Row)
        slot = next(s for s in teller.game.lists[place.row.type.list].columns if s.name == place.name)
        return Column(slot.item, place.row, place.name)
    slot = teller.game.fields[place.name]
    whole = Field(slot.type, place.name)
    return Apply(slot.item, "lookup", (whole, place.key)) if place.key else whole


def _change(teller: Teller, step: Change, whole: bool = False) -> str:
    """With `whole`, it is made to every entry of an indexed field."""
    place, amount = _place(teller, step.place), fixed(step.value)
    if isinstance(place, Field) and step.verb != "set" and (step.verb == "spend" or amount is not None):
        label = teller.game.fields[place.name].label
        owner = str(amount) if amount is not None else "as many" if is_plural(label) else "as much"
        unit = teller.named(singular(label) if amount == 1 else label, owner, ("field", place.name))
        return f"{step.verb} {unit}" + (f" as {teller.part(step.value, LOOSE)}" if amount is None else "")
    told = f"every entry of {field(teller, step.place.name)}" if whole else teller.noun_phrase(place).text
    if isinstance(place.type, Flag):
        told = told.removeprefix("your ")
        if isinstance(step.value, Constant):
            return f"{'mark' if step.value.value else 'clear'} {told}"
        return f"mark {told} if {teller.clause(step.value)}, and otherwise clear it"
    if step.verb == "spend":
        return f"spend {teller.part(step.value)} from {told}"
    verb, joint = {"set": ("set", "to"), "gain": ("raise", "by"), "lose": ("lower", "by")}[step.verb]
    return f"{verb} {told} {joint} {teller.part(step.value, LOOSE)}"


def _assign(teller: Teller, step: Assign) -> str:
    name = local(teller, step.name, step.value.type)
    match terms(step.value):
        case [(1, Local(_, same)), (sign, amount)] if same == step.name:
            told = teller.part(amount)
            return f"add {told} to {name}" if sign > 0 else f"subtract {told} from {name}"
    return f"change {name} to {teller.part(step.value, LOOSE)}"


def _change_dice(teller: Teller, step: ChangeDice) -> str:
    dice, die = teller.part(step.dice, LOOSE), item_type(step.dice)
    comma = "," * (dice.level == LOOSE)
    if step.face:
        symbols = isinstance(die, Die) and die.table
        with teller.calling(step.item, die, "the die"):
            face = teller.part(step.face.children[0] if symbols else step.face, LOOSE)
        return f"take {dice}, and turn {'each' if dice.plural else 'it'} to {face}"
    if step.verb == "add":
        return f"add {dice}{comma} to {local(teller, step.pools[0], step.dice.type)}"
    return f"{'remove' if step.verb == 'drop' else 'reroll'} {dice}"


def _deed(teller: Teller, step: Step) -> str:
    match step:
        case Change():
            return _change(teller, step)
        case Assign():
            return _assign(teller, step)
        case ChangeDice():
            return _change_dice(teller, step)
        case DropRows(_, rows):
            return f"cross out {teller.part(rows, LOOSE)}"
        case AddRow(name, columns, values):
            labels = [teller.named(column_label(teller, Row(name), column), "its") for column in columns]
            given = [f"{teller.part(value)} as {label}" for label, value in zip(labels, values, strict=True)]
            return f"add an entry to {field(teller, name)}" + (f", with {listed(given)}" if given else "")
        case When(steps, test):
            return under(teller, test, True) + listed(_deed(teller, inner) for inner in steps)
        case ForEach((Change(_, Place(_, key), value) as change,), Apply(_, "rows"), item) if (
            is_local(key, item) and item not in value.locals
        ):
            return _change(teller, change, whole=True)
    assert isinstance(step, ForEach)
    among = members(teller, step.items, True)
    with teller.inside(step):
        return f"for each {among}, {listed(_deed(teller, inner) for inner in step.steps)}"


def with_reason(teller: Teller, line: Line, message: Expr) -> Line:
    """Adds the designer's own words for it."""
    if isinstance(message, Constant) and _CHECKERS_REASON.fullmatch(str(message.value)):
        return line
    reason = f" ({quoted(teller, message, explained=False)})"
    return Line(f"{line.text[:-1]}{reason}:" if line.text.endswith(":") else line.text + reason, line.items)


def requirement(teller: Teller, rule: Requirement) -> Line:
    def words() -> str:
        start = under(teller, rule.when, True) if rule.when else ""
        told = demand(teller, rule.stated)
        return start + (told if rule.hard else told.replace(" must ", " should ", 1))

    return with_reason(teller, teller.line(words), rule.message)


def _require(teller: Teller, step: Require) -> Line:
    match step.condition:
        case Apply(_, "or", (Apply(_, "not", (when,)), stated)):
            line = teller.line(lambda: under(teller, when, True) + demand(teller, stated))
        case _:
            line = conditional(teller, "you can do this only if", step.condition)
    return with_reason(teller, line, step.message)


def _say(teller: Teller, text: Expr) -> Line:
    if found := sometimes(text):
        return teller.line(lambda: f"{under(teller, *found[:2])}announce {teller.part(found[2], LOOSE)}")
    return instruction(teller, text, "", "announce")


def _is_band_text(teller: Teller, text: Expr) -> bool:
    return any(isinstance(v, Call) and teller.game.rules[v.rule].kind == "wording" for _, v in cases(text))


def _inlined(expr: Expr, made_up: Mapping[str, Expr], guarded: bool = False) -> Expr:
    """Puts back what the checker took out and named. In a branch, it also gave that a guard of its own."""
    if expr.locals.isdisjoint(made_up):
        return expr
    if isinstance(expr, Local):
        value = made_up[expr.name]
        guard = isinstance(value, Apply) and value.op == "if" and isinstance(value.arguments[2], Constant)
        return value.children[1] if guarded and guard and value.throws else value
    branches = isinstance(expr, Apply) and expr.op in ("if", "and", "or")
    return expr.rebuilt(
        lambda child: _inlined(child, made_up, guarded or (branches and child is not expr.children[0]))
    )


def _share_a_condition(first: Step, second: Step) -> bool:
    """And the first can't change whether it holds."""
    if not (isinstance(first, When) and isinstance(second, When) and first.condition == second.condition):
        return False
    settled = not first.condition.fields and all(op_of(part) != "current" for part in first.condition.walk())
    return settled and all(isinstance(step, Change) for step in first.steps)


def as_written(steps: Sequence[Step]) -> list[Step]:
    """Without the steps that the checker made up."""
    made_up: dict[str, Expr] = {}
    written: list[Step] = []
    for step in steps:
        if isinstance(step, Let):
            step = replace(step, value=_inlined(step.value, made_up))
            if step.made_up:
                made_up[step.name] = step.value
        if written and _share_a_condition(written[-1], step):
            last = written.pop()
            assert isinstance(last, When) and isinstance(step, When)
            step = replace(step, steps=last.steps + step.steps)
        if not getattr(step, "made_up", False):
            written.append(step)
    return written


def step_line(teller: Teller, step: Step) -> Line | None:
    """None for what needs no telling: a follow-up's counter, or a text that its threshold holds."""
    match step:
        case Let(_, label, value):
            if step.kept and isinstance(value, Constant):
                return teller.line(lambda: f"{teller.defined(label)}: {teller.phrase(value)}, to begin with")
            return instruction(teller, value, f"{teller.defined(label)}: ")
        case Require():
            return _require(teller, step)
        case Say(text):
            return None if is_nothing(text) or _is_band_text(teller, text) else _say(teller, text)
        case Assign(name) if name in teller.counters:
            return None
        case Assign(name, value) if len(cases(value)) > 1:
            return instruction(teller, value, "", f"change {local(teller, name, value.type)} to")
    return teller.line(lambda: _deed(teller, step))
