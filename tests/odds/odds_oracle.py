"""Odds by the slowest sure method: the engine plays every way that the dice can land."""

from collections import Counter
from itertools import count

from support import enumerate_dice

from rulec.check import analyse_line
from rulec.engine import DiceError, Engine, Plenty, RuleError
from rulec.probability import Calculator, is_measurable


class TooManyWaysError(Exception):
    pass


def with_refusals(odds):
    return dict(odds) | {("refused", reason): chance for reason, chance in odds.refusals.items()}


def played(engine, roll, names, settings=(), policies=(), most=100_000):
    """The chances of the results together. A follow-up that is refused is passed over."""
    rules, plays = engine.game.rolls[roll], count()
    inputs = tuple(pair for pair in settings if pair[0].split(".")[0] in {slot.name for slot in rules.inputs})
    start = engine.character(tuple(pair for pair in settings if pair not in inputs))

    def play(dice):
        if next(plays) > most:
            raise TooManyWaysError
        character = engine.copy(start)
        made = engine.roll(character, roll, inputs, Plenty(dice))
        for policy in policies:
            try:
                if not policy.condition or engine.function(policy.condition, rules)(character, made):
                    answers = tuple(
                        (k, engine.function(v, rules)(character, made)) for k, v in policy.answers
                    )
                    made = engine.follow_up(
                        made, roll, policy.follow_up, answers, Plenty(dice[len(made.faces) :])
                    )
            except DiceError:
                raise
            except RuleError:
                continue
        return tuple(sum(v) if isinstance(v := made.results[name], list) else v for name in names)

    return enumerate_dice(play)


def both_ways(engine, roll, settings=(), policies=(), most=100_000):
    """The calculator's odds and the engine's: for all results together, and then for each by itself."""
    names = [name for name, let in engine.game.rolls[roll].results.items() if is_measurable(let)]
    together = played(engine, roll, names, settings, policies, most)
    apart = [Counter() for _ in names]
    for values, chance in together.items():
        for at, chances in enumerate(apart):
            chances[values if values[0] == "refused" and len(values) == 2 else values[at]] += chance
    question = Calculator(engine).question(roll, names, policies)
    found = [question.joint(settings), *question.each(settings)]
    return [with_refusals(odds) for odds in found], [together, *map(dict, apart)]


def expression_both_ways(text, most=100_000):
    return both_ways(Engine(analyse_line(text).checked()), "roll", most=most)
