"""No text crashes the compiler, and no saved character crashes the loader or loses anything."""

import json
import random
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings, strategies as st
from programs import program
from support import GAMES, build, game

from rulec import RulesError
from rulec.check import analyse_line
from rulec.engine import RuleError
from rulec.syntax.grammar import literals

WORDS = [
    *sorted(literals()),
    "d6",
    "2d",
    "0",
    "1.5",
    "9" * 20,
    '"a {',
    '"{x}"',
    "\n",
    "\n> a\n",
    "\n| a | b |\n",
    "it",
    "row",
]


def mutated(text, rng):
    words = re.findall(r'"[^"\n]*"|\w+|\s+|\.\.|[=<>!]=|.', re.sub(r"(?m)^\s*>.*\n", "", text))
    names = [at for at, word in enumerate(words) if not word.isspace()]
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, other = rng.choice(names), rng.choice(names)
        alike = [
            word for word in words if word[:1].isalpha() == words[at][:1].isalpha() and not word.isspace()
        ]
        words[at] = rng.choice(
            ["", rng.choice(WORDS), f"{words[at]} {words[other]}", *rng.choices(alike or [""], k=4)]
        )
    return "".join(words)


def survives(text):
    try:
        built = build(text)
    except RulesError as error:
        return bool(str(error)) and all(diagnostic.span for diagnostic in error.diagnostics)
    return all(built.files(name) for name in ("python", "roll20", "markdown"))


@pytest.mark.parametrize("seed", range(len(GAMES) + 5))
def test_a_damaged_game_compiles_or_gets_a_located_error(seed):
    text = GAMES[seed].read_text(encoding="utf-8") if seed < len(GAMES) else program(seed)[0]
    rng = random.Random(seed)
    for _ in range(8):
        assert survives(damaged := mutated(text, rng)), damaged


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*WORDS, "x", "y"]) | st.text(max_size=3), max_size=14).map(" ".join))
def test_random_text(text):
    assert survives(text)
    line = analyse_line(text)
    assert line.game or line.diagnostics


KEYS = st.sampled_from(
    ["level", "game", "archetype", "bard", "stunts", "name", "magic", "colleges", "die", "x"]
)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.sampled_from(["", "abc", "d6", "basic"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


def holds(saved, given):
    """Whatever isn't blank is in its place, or is a leftover under its name and a `~`."""
    if given in ("", [], {}):
        return True
    if isinstance(given, dict):
        return isinstance(saved, dict) and all(
            holds(saved.get(key, {}), value) or holds(saved.get(f"{key}~", {}), value)
            for key, value in given.items()
        )
    if isinstance(given, list):
        return isinstance(saved, list) and len(saved) == len(given) and all(map(holds, saved, given))
    entries = list(saved.values()) if isinstance(saved, dict) else []
    return saved == given or (bool(entries) and all(entry == given for entry in entries))


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.dictionaries(KEYS, JSON, max_size=4))
def test_any_fields_open_and_are_saved_again(fields):
    engine = game("surd").engine
    hero = engine.character(saved={"fields": fields})
    with suppress(RuleError):
        engine.roll(hero, "skill_test", (("group", "combat"), ("stance", "neutral")))
    assert holds(json.loads(json.dumps(hero.to_dict()))["fields"], fields)
