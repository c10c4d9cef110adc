"""How a revision moves the odds, in the situations that the rulebook's tables show and some near them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from ..engine import Engine
from ..model import (
    Ask,
    Axis,
    Call,
    Field,
    Game,
    OddsTable,
    Option,
    Plain,
    Policy,
    Roll,
    Settings,
    all_steps,
    expressions_of,
)
from ..probability import Budget, Calculator, Odds, TooMuchWorkError, default_table, is_measurable, swept
from .stored import Outcome

_SITUATIONS = 150  # for one roll
_STEPS = 5_000_000  # for one roll in one version
# Unless every shift is asked for, no further roll is begun once both of these are reached.
_STEPS_IN_ALL, _ROLLS_IN_ALL = 7_000_000, 10


@dataclass(frozen=True)
class Situation:
    settings: Settings
    policies: tuple[Policy, ...] = ()
    table: tuple[str, str] = ("", "")  # the title and the case that it comes from


@dataclass(frozen=True)
class Shift:
    """`size` is the share of all rolls that end differently."""

    roll: str
    situation: Situation
    result: str
    before: Odds
    after: Odds
    size: Fraction

    @property
    def numeric(self) -> bool:
        return all(type(next(iter(odds))) is int for odds in (self.before, self.after))

    @property
    def weight(self) -> tuple[bool, Fraction]:
        """Outcomes and flags tell more than numbers: adding 1 to a total changes every roll."""
        return not self.numeric, self.size


@dataclass(frozen=True)
class Shifts:
    found: tuple[Shift, ...]  # the largest first
    steady: int  # the situations that were compared and have none
    too_hard: tuple[str, ...]  # the rolls that could not be compared within the budget
    left_out: tuple[str, ...]  # those that were not begun


def _all_it_reads(game: Game, roll: Roll) -> dict[tuple[str, str], object]:
    """The tables, rules, fields and lists that have a say in it."""
    found: dict[tuple[str, str], object] = {}
    steps = all_steps([*roll.inlined, *(step for follow_up in roll.follow_ups for step in follow_up.steps)])
    pending = [*expressions_of(*steps), *(each.when for each in roll.follow_ups if each.when)]
    while pending:
        pending += (expr := pending.pop()).children
        if isinstance(expr.type, Option):
            found["table", expr.type.table] = game.tables[expr.type.table]
        if isinstance(expr, Call) and ("rule", expr.rule) not in found:
            found["rule", expr.rule] = rule = game.rules[expr.rule]
            pending.append(rule.body)
        elif isinstance(expr, Field) and ("field", expr.name) not in found:
            slots = game.lists[expr.name].columns if expr.name in game.lists else (game.fields[expr.name],)
            found["field", expr.name] = slots
            pending += expressions_of(*map(Ask, slots))
    return found


def _merged(settings: Settings, more: Settings) -> Settings:
    return tuple(dict((*settings, *more)).items())


def _situations(calculator: Calculator, roll: Roll, tables: list[OddsTable]) -> Iterator[Situation]:
    tables = tables or list(filter(None, [default_table(calculator, roll.name)]))
    shown = [
        Situation(_merged(case.settings, at), case.policies, (table.title, case.label))
        for table in tables
        for case in table.cases
        for at in swept(table.axes)
    ]
    # Around one of those: every option that a button can fix, and each follow-up.
    base = shown[len(shown) // 2].settings if shown else ()
    choices = [
        Axis(slot.name, calculator.game.tables[slot.item.table].ids)
        for slot in roll.inputs
        if slot.role == "input" and isinstance(slot.item, Option) and not slot.index
    ]
    yield from (Situation(base, (Policy(follow_up.name),)) for follow_up in roll.follow_ups)
    yield from (Situation(_merged(base, at)) for at in islice(swept(choices), _SITUATIONS // 3))
    yield from shown


class _Former:
    """Says a situation in the old version's names."""

    def __init__(self, old: Game, new: Game, outcomes: Sequence[Outcome]) -> None:
        self.old = old
        self.keys: dict[str, list[str]] = {}
        for outcome in outcomes:
            for key in outcome.into if "=" not in outcome.name else ():
                self.keys.setdefault(key, []).append(outcome.name)
        self.ids = {
            row.id: former
            for name, table in new.tables.items()
            if name in old.tables
            for row in table.rows
            if row.id not in old.tables[name].by_id
            for former in row.was
            if former in old.tables[name].by_id
        }
        self.policies = {
            (table.title, case.label): case.policies
            for table in old.entries()
            if isinstance(table, OddsTable)
            for case in table.cases
        }

    def value(self, value: Plain, owner: str) -> Plain:
        if isinstance(value, tuple):  # a list's rows, or several picks
            return tuple(
                self.settings(part, f"{owner}.") if isinstance(part, tuple) else self.value(part, owner)
                for part in value
            )
        return self.ids.get(value, value) if isinstance(value, str) else value

    def settings(self, settings: Settings, owner: str = "") -> Settings:
        return tuple(
            (former.rpartition(".")[2] if owner else former, self.value(value, key))
            for key, value in settings
            for former in self.keys.get(owner + key, [owner + key])
        )

    def situation(self, situation: Situation, roll: Roll) -> Situation | None:
        policies = self.policies.get(situation.table, ()) if situation.table[0] else situation.policies
        names = [policy.follow_up for policy in policies]
        offered = {follow_up.name for follow_up in roll.follow_ups}
        if names != [policy.follow_up for policy in situation.policies] or not offered.issuperset(names):
            return None
        return Situation(self.settings(situation.settings), policies)


def _distance(before: Odds, after: Odds, ids: dict[str, str]) -> Fraction:
    now = {ids.get(value, value): chance for value, chance in after.items()}
    shared = sum((min(chance, now[value]) for value, chance in before.items() if value in now), Fraction())
    return 1 - shared - min(sum(odds.refusals.values(), Fraction()) for odds in (before, after))


def _compared(
    old: Calculator, new: Calculator, name: str, former: _Former, situations: Iterable[Situation]
) -> Iterator[Shift | None]:
    """The most telling shift in each situation, if it has one."""
    was, now = old.game.rolls[name], new.game.rolls[name]
    shared = (key for key in now.results if key in was.results)
    results = [key for key in shared if is_measurable(now.results[key]) and is_measurable(was.results[key])]
    budgets = Budget(_STEPS), Budget(_STEPS)
    for situation in situations if results else ():
        if not (earlier := former.situation(situation, was)):
            continue
        before = old.question(name, results, earlier.policies).each(earlier.settings, budgets[0])
        after = new.question(name, results, situation.policies).each(situation.settings, budgets[1])
        if before[0] and after[0]:
            found = [
                Shift(name, situation, key, a, b, _distance(a, b, former.ids))
                for key, a, b in zip(results, before, after, strict=True)
            ]
            yield max((s for s in found if s.size), key=lambda s: s.weight, default=None)


def _is_affected(old: Game, new: Game, roll: Roll) -> bool:
    if not (was := old.rolls.get(roll.name)) or roll.action or roll.hidden:
        return False
    return was != roll or _all_it_reads(old, was) != _all_it_reads(new, roll)


def shifts(old: Engine, new: Engine, outcomes: Sequence[Outcome], every: bool) -> Shifts:
    before, after, former = Calculator(old), Calculator(new), _Former(old.game, new.game, outcomes)
    tables = [entry for entry in new.game.entries() if isinstance(entry, OddsTable)]
    compared: list[Shift | None] = []
    too_hard, left_out = [], []
    for done, roll in enumerate(r for r in new.game.rolls.values() if _is_affected(old.game, new.game, r)):
        if not every and done >= _ROLLS_IN_ALL and before.spent + after.spent >= _STEPS_IN_ALL:
            left_out.append(roll.label)
            continue
        situations = _situations(after, roll, [table for table in tables if table.roll == roll.name])
        distinct = {(frozenset(s.settings), s.policies): s for s in islice(situations, _SITUATIONS)}
        try:
            for shift in _compared(before, after, roll.name, former, distinct.values()):
                compared.append(shift)
        except TooMuchWorkError:
            too_hard.append(roll.label)
    found = sorted((shift for shift in compared if shift), key=lambda shift: shift.weight, reverse=True)
    return Shifts(tuple(found), len(compared) - len(found), tuple(too_hard), tuple(left_out))
