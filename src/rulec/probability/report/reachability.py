"""Finds named outcomes that nothing can produce, where that is cheap to prove."""

from collections.abc import Iterator, Sequence
from dataclasses import is_dataclass
from math import prod

from ...diagnostics import Diagnostic, Span
from ...engine import Engine
from ...model import (
    Apply,
    Axis,
    Call,
    Constant,
    Expr,
    Flag,
    Game,
    Let,
    Number,
    Option,
    Plain,
    Roll,
    Rule,
    all_steps,
    expressions_of,
)
from ..budget import Budget, TooMuchWorkError
from ..calculator import Calculator, swept

_MOST_INPUTS = 30  # combinations that are gone through for one roll
_STEPS = 200_000  # for the whole game


def unreachable_outcomes(engine: Engine) -> list[Diagnostic]:
    """A warning for each outcome of a threshold, or option of a result, that no use of it can give.

    The proof is the range of the number that a threshold is given; or the exact odds for every input, if the
    roll has few inputs, reads no field and has no follow-up.
    """
    game, prover = engine.game, _Prover(engine)
    uses: dict[str, list[tuple[Expr, Roll | None, Let | None]]] = {}
    for expr, roll, let in _expressions(game):
        for part in expr.walk():
            if isinstance(part, Call) and game.rules[part.rule].kind == "threshold":
                uses.setdefault(part.rule, []).append((part, roll, let if part is expr else None))
    warnings = []
    for name, some in uses.items():
        rule = game.rules[name]
        if all(
            isinstance(band.value, Constant) and isinstance(band.value.type, Option) for band in rule.bands
        ):
            missing = _within_range(rule, None)
            for call, roll, let in some:
                if missing:
                    reached = prover.narrowed(_within_range(rule, call), roll, let)
                    missing = [id for id in missing if id not in reached]
            warnings += [_warning(id, f"`{name}`", rule.span) for id in missing]
    for roll in game.rolls.values():
        for let in roll.results.values():
            if not let.origin and (written := _branches(let.value)):
                reached = prover.narrowed(written, roll, let)
                warnings += [_warning(id, f"`{let.name}`", roll.span) for id in written if id not in reached]
    return warnings


def _warning(id: Plain, owner: str, span: Span) -> Diagnostic:
    hint = "No dice and no inputs lead there. Check the numbers, or take it out."
    return Diagnostic(f"{owner} can never be `{id}`", span, hint, severity="warning")


def _parts(thing: object) -> Iterator[Expr]:
    if isinstance(thing, Expr):
        yield thing
    elif (isinstance(thing, tuple) or is_dataclass(thing)) and not isinstance(thing, Span):
        for part in thing if isinstance(thing, tuple) else vars(thing).values():
            yield from _parts(part)


def _expressions(game: Game) -> Iterator[tuple[Expr, Roll | None, Let | None]]:
    """Every expression of the rules, with the roll and the let that it is the value of."""
    for roll in game.rolls.values():
        yield from ((let.value, roll, let) for let in roll.lets.values())
        steps = all_steps([*roll.inlined, *(step for each in roll.follow_ups for step in each.steps)])
        others = [step for step in steps if not (isinstance(step, Let) and roll.lets.get(step.name) is step)]
        for expr in (*expressions_of(*others), *(each.when for each in roll.follow_ups if each.when)):
            yield expr, None, None
    bodies = [rule.body for rule in game.rules.values()]
    for expr in _parts((*bodies, *game.fields.values(), *game.lists.values(), *game.requirements)):
        yield expr, None, None


def _within_range(rule: Rule, call: Expr | None) -> list[Plain]:
    """The outcomes whose bands the call's number can lie in. Without a call, all of them."""
    given = call.children[0].type if call else None
    found = []
    for band in rule.bands:
        assert isinstance(band.value, Constant)
        if not (band.numbers and isinstance(given, Number)) or any(
            (low is None or low <= given.high) and (high is None or high >= given.low)
            for low, high in band.numbers
        ):
            found.append(band.value.value)
    return list(dict.fromkeys(found))


def _branches(expr: Expr) -> list[Plain]:
    """The options that an `if` chooses among by name."""
    if not (isinstance(expr, Apply) and expr.op == "if" and isinstance(expr.type, Option)):
        return []
    ways = [[way.value] if isinstance(way, Constant) else _branches(way) for way in expr.arguments[1:]]
    return list(dict.fromkeys(id for way in ways for id in way))


class _Prover:
    def __init__(self, engine: Engine) -> None:
        self.game, self.calculator, self.budget = engine.game, Calculator(engine), Budget(_STEPS)

    def _every_input(self, roll: Roll) -> Sequence[Axis] | None:
        """None if the roll depends on more than a few combinations of inputs."""
        if roll.follow_ups or self.calculator.engine.program.rolls[roll.name].fields:
            return None
        axes = []
        for slot in roll.inputs:
            values: Sequence[Plain]
            match slot.item:
                case Number(low, high) if not slot.index and high - low < _MOST_INPUTS:
                    values = range(low, high + 1)
                case Option(table) if not slot.index:
                    values = self.game.tables[table].ids
                case Flag() if not slot.index:
                    values = (False, True)
                case _:
                    return None
            axes.append(Axis(slot.name, tuple(values)))
        return axes if prod(len(axis.values) for axis in axes) <= _MOST_INPUTS else None

    def narrowed(self, outcomes: list[Plain], roll: Roll | None, let: Let | None) -> list[Plain]:
        """Those of the let's outcomes that can't be ruled out."""
        if not (roll and let) or (axes := self._every_input(roll)) is None:
            return outcomes
        question, seen = self.calculator.question(roll.name, [let.name]), set[Plain]()
        try:
            for settings in swept(axes):
                seen.update(question.each(settings, self.budget)[0])
                if seen.issuperset(outcomes):
                    break
        except TooMuchWorkError:
            return outcomes
        # If it is always refused, the character is to blame, and nothing has been proved.
        return [id for id in outcomes if id in seen or not seen]
