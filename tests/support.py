"""What tests of every part share."""

from collections import Counter
from fractions import Fraction
from functools import cache
from pathlib import Path
from textwrap import dedent

import pytest

from rulec import RulesError
from rulec.build import build_file, build_text
from rulec.engine import DiceError, Plenty, RuleError
from rulec.plugins import Plugins

ROOT = Path(__file__).parent.parent
SYSTEMS = sorted(ROOT.glob("systems/*.rules"))
GAMES = [*SYSTEMS, *sorted(ROOT.glob("examples/*.rules"))]
PLUGINS = Plugins()


def build(text, name="game"):
    return build_text(dedent(text), name, PLUGINS)


@cache
def game(name):
    """The Build of a game in systems/ or examples/."""
    return build_file(next(path for path in GAMES if path.stem == name))


def source(name):
    return next(path for path in GAMES if path.stem == name).read_text(encoding="utf-8")


def revised(text, *edits):
    """The text with each (old, new) replaced. Each `old` must be there exactly once."""
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def errors(text):
    with pytest.raises(RulesError) as caught:
        build(text)
    return [diagnostic for diagnostic in caught.value.diagnostics if diagnostic.severity == "error"]


def enumerate_dice(play):
    """The exact chance of each thing that `play(dice)` returns, over every way that its dice can land.

    `dice` is a list of faces to hand to the engine. A refusal counts as ("refused", reason).
    """
    chances = Counter()
    pending = [((), Fraction(1))]
    while pending:
        faces, chance = pending.pop()
        try:
            chances[play(list(faces))] += chance
        except DiceError as need:
            if not need.faces:
                raise
            ways = Counter(need.faces)
            pending += [((*faces, face), chance * n / ways.total()) for face, n in ways.items()]
        except RuleError as error:
            chances["refused", str(error)] += chance
    return dict(chances)


def enumerate_roll(built, name, inputs=(), fields=(), then=(), of=None):
    """The chances of a result, of a tuple of results, or of all. A follow-up is taken if it is on offer."""
    engine = built.engine
    saved = engine.character(tuple(dict(fields).items())).to_dict()

    def play(dice):
        made = engine.roll(engine.character(saved=saved), name, tuple(dict(inputs).items()), Plenty(dice))
        for follow_up in then:
            if follow_up in made.offers:
                made = engine.follow_up(made, name, follow_up, (), Plenty(dice[len(made.faces) :]))
        results = {
            key: sum(value) if isinstance(value, list) else value for key, value in made.results.items()
        }
        return results[of] if isinstance(of, str) else tuple(results[key] for key in of or results)

    return enumerate_dice(play)
