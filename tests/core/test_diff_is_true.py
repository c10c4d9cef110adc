"""For generated pairs of games, what `diff` says is checked against the models and the engines."""

import random
import re
from dataclasses import replace

import pytest
from support import build

from rulec.revisions.notes import patch_notes

# Each has the form that both versions start from, and then its revisions. Labels are names, capitalised.
PARTS = [
    [
        "field coins: 0..9 = 3",
        "field coins: 0..5 = 3",
        "field coins: 0..9 = 4",
        "field gold: 0..9 = 3",
        "field gold: 0..9 = 3 was coins",
        "field gold: 2..20 = 5 was coins",
        "field gold: 0..90 was coins * 10",
        "field coins: 0..90 was coins * 10 before version 3",
        "field coins: 0..9 = 3 was coins * 10 before version 2",
        "field coins: text",
        "field coins: flag",
        "field coins[1..2]: 0..9",
    ],
    [
        "field mood: calm | angry | sad",
        "field mood: calm | sad",
        "field mood: calm | furious | sad\nmood.furious was angry",
        "field temper: calm | angry | sad was mood",
        "field mood: text",
    ],
    [
        "field might: 0..5\nfield load: 0..5\nvalue edge = -max(might, load)",
        "field might: 0..5\nfield load: 0..5\nvalue edge = max(might, -load)",
        "field power: 0..5 was max(might, load)",
        "field power: 0..5 was might or load",
        'field might: 0..5\nfield load: 0..5\nrequire might + load < 8 else "Too much."',
    ],
    [
        "list gear { title: text; weight: 0..9 }",
        "list kit was gear { title: text; weight: 0..9 }",
        "list kit { title: text; weight: 0..9 }",
        "list gear { title: text; bulk: 0..4 was weight }",
        "list gear { title: text }",
        "list gear { title: text; weight: 0..9; require weight < 9 }",
    ],
    ["field story: text", "field story: paragraph", "field story: 0..9", "list story { line: text }", ""],
    [
        "roll test { let a = d4; let b = d6; result total = a - (b - 1) }",
        "roll test { let b = d6; let a = d4; result total = a - (b - 1) }",
        "roll test { let a = d4; let b = d6; result total = a - b - 1 }",
        "roll test { let a = d4; let b = d6; result total = a - (b - 1) as tracker }",
        "roll test {\nlet a = d4\n> Why.\nlet b = d6\nresult total = a - (b - 1) }",
        "roll test {\n# why\nlet a=d4\nlet b=d6\nresult total=a-(b-1)\n}",
    ],
    ['chapter "One"', 'chapter "Two"', 'chapter "One"\nexample "E" { expect 1 < 2 }'],
]


def games(seed):
    """At first each revision by itself, and then several at once."""
    rng, chosen = random.Random(seed), [forms[0] for forms in PARTS]
    singles = [(at, form) for at, forms in enumerate(PARTS) for form in forms[1:]]
    old = build('system "G" version 2\n' + "\n".join(chosen))
    for at, form in singles[seed : seed + 1] or rng.sample(singles, 4):
        chosen[at] = form
    version = 3 if "version 3" in chosen[0] else 2
    return old, build(f'system "G" version {version}\n' + "\n".join(chosen))


def entered(rng):
    """No value is a default, since one that nobody entered need not be kept."""
    return {
        "coins": rng.choice([0, 1, 2, 5, 6, 9]),
        "mood": rng.choice(["angry", "sad"]),
        "might": rng.randint(1, 5),
        "load": rng.randint(1, 5),
        "gear": [{"title": "Axe", "weight": rng.randint(1, 9)}],
        "story": rng.choice(["Long ago", "4"]),
    }


def value_of(character, label):
    name, *rest = re.findall(r"\w+", label.lower())
    held = getattr(character, name, None)
    if isinstance(held, tuple):
        return getattr(held[0], rest[0], None) if rest and held else len(held)
    return {str(key): entry for key, entry in held.items()}[rest[0]] if rest and held else held


@pytest.mark.parametrize("seed", range(50))
def test_what_it_says_is_what_happens(seed):
    old, new = games(seed)
    notes = patch_notes(old, new, 8, {})
    assert (not notes) == (replace(old.game, name="") == replace(new.game, name=""))
    said = "\n".join(line.text for line in notes.get("Stored characters", ()))
    rng = random.Random(seed)
    for _ in range(20):
        before = old.engine.character(saved={"fields": entered(rng)})
        after = new.engine.character(saved=before.to_dict())
        assert "is locked" in said or not after.problems
        for label in ("Coins", "Mood", "Might", "Load", "Story", "Gear", "Gear (Weight)"):
            check_one(said, label, before, after)
        for labels in re.findall(r"starting at the default: (.*)\.", said):
            for label in labels.split(", "):
                name = label.partition(" ")[0]
                assert (
                    getattr(after, name.lower()) == getattr(new.engine.character(), name.lower())
                    or name == "Gear"
                )
                assert not any(problem.startswith(label) for problem in after.problems)


def check_one(said, label, before, after):
    value, key = value_of(before, label), label.lower().replace(" (", ".1.").rstrip(")")
    subjects = {label, label.partition(" ")[0], f"{label}: {str(value).capitalize()}"}
    claims = [
        line.removeprefix(f"{subject} ")
        for line in said.splitlines()
        for subject in subjects
        if line.startswith(f"{subject} ") and not line.startswith(f"{subject} (")
    ]
    is_left = key in after.leftovers or key.partition(".")[0] in after.leftovers
    if not claims:
        assert str(value_of(after, label)) == str(value) and not is_left, label
    for claim in claims:
        if claim.startswith(("has no place", "is no option")):
            assert is_left, claim
        elif moved := re.fullmatch(r"is carried over to (.*)\.", claim):
            for target in moved[1].split(" and "):
                place, _, option = target.partition(": ")
                if label == "Gear (Weight)" and "(" not in place:
                    continue  # the claim about its list
                arrived = str(value_of(after, place)) == (option.lower() or str(value))
                assert arrived or any("leftover" in each for each in claims), claim
        elif claim.startswith("is worked out anew"):
            assert value_of(after, label) == value * 10
        elif claim.startswith("goes into working out"):
            expected = value * 10 if label == "Coins" else max(before.might, before.load)
            assert value_of(after, claim.split()[4]) == expected and is_left == ("leftover" in claim)
