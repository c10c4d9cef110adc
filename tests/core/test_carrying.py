"""`was`, in the engine's loader."""

import random

import pytest
from rulec.targets.javascript.replay import loaded
from support import build

from rulec.revisions.stored import left_behind
from rulec.revisions.trials import stored_names


def opened(text, fields, version=1):
    engine = build(text).engine
    once = engine.character(saved={"version": version, "fields": fields}).to_dict()
    assert engine.character(saved=once).to_dict() == once
    return once["fields"]


TABLE = "table T {\n| | was |\n| new | old, older |\n| same | |\n}\n"


@pytest.mark.parametrize(
    ("text", "saved", "expected"),
    [
        ("field c: text was b or a", {"a": "x"}, {"c": "x"}),
        ("field c: text\nc was b\nb was a", {"a": "x"}, {"c": "x"}),
        ("field c: text was a", {"a": "x", "c": "y"}, {"c": "y", "a": "x"}),
        ("field c: flag was b or a", {"a": True}, {"c": True, "a": True}),
        ("field c: 0..3 was a", {"a": 9}, {"c": 9}),
        (TABLE + "field f: T = same", {"f": "older"}, {"f": "new"}),
        (TABLE + "field g[T]: 0..9 was f", {"f": {"old": 2, "same": 3}}, {"g": {"new": 2, "same": 3}}),
        ("field f: a | b\nf.b was z", {"f": "z"}, {"f": "b"}),
        (TABLE + "field f: none | T", {"f": "old"}, {"f": "new"}),
        (
            TABLE + "list kit was gear { k: T was kind }",
            {"gear": [{"kind": "old", "x": 1}]},
            {"kit": [{"k": "new", "x": 1}]},
        ),
        ("field c: 0..9 = 4 was ceil((a + b) / 2)", {"a": 7}, {"c": 6, "a": 7}),
        ("field c: 0..9 = 4 was a + b", {}, {"c": 4}),
        ("field c: 0..9 = 4 was a + 1", {"a": "many"}, {"c": 4, "a": "many"}),
        ("field c: 0..9 was b\nb was a + 1", {"a": 2}, {"c": 3, "a": 2}),
        ("field c: 0..9 was b\nb was a + 1", {"a": 2, "b": 7}, {"c": 7, "a": 2}),
        ('field c: text was b\nb was "{a}!"', {"a": "x"}, {"c": "x!", "a": "x"}),
        (
            TABLE + "field c[T]: 0..9 was b\nb was a * 2",
            {"a": {"new": 2, "same": 1}, "b": {"same": 7}},
            {"c": {"new": 4, "same": 7}, "a": {"new": 2, "same": 1}},
        ),
        ('field hp: 0.. was if class == "monk" then 8 else 6', {"class": "monk"}, {"hp": 8, "class": "monk"}),
        (
            'system "G" version 3\nfield c: 0.. was a\na was a + 5 '
            "before version 3\na was a * 10 before version 2",
            {"a": 2},
            {"c": 25},
        ),
        ("list a { n: number = count(b) }\nlist b { x: text }", {"a": [{}]}, {"a": [{"n": 0}], "b": []}),
        ("field c: 0..9 was b + 1\nb was a", {"a": 2}, {"c": 3, "b": 2}),
        ("field x: 0..9 was floor(a / 2)\nfield y: 0..9 was ceil(a / 2)", {"a": 5}, {"x": 2, "y": 3, "a": 5}),
        ("field x: text was a\nfield y: text was a", {"a": "both"}, {"x": "both", "y": "both", "a": "both"}),
        (
            'field name: text was "{first} {last}"',
            {"first": "A", "last": "B"},
            {"name": "A B", "first": "A", "last": "B"},
        ),
        ("field r: low | high was if n > 3 then high else low", {"n": 5}, {"r": "high", "n": 5}),
        (
            'system "G" version 3\nfield a: number was a * 10 before '
            "version 2\nfield b: number was a before version 2",
            {"a": 4},
            {"a": 40, "b": 4},
        ),
        (
            'system "G" version 3\nfield a: number\na was a + 1 '
            "before version 3\na was a * 10 before version 2",
            {"a": 4},
            {"a": 41},
        ),
    ],
)
def test_carrying(text, saved, expected):
    assert opened(text, saved) == expected


def test_older_rules_do_no_harm_to_a_newer_character():
    old, new = "field a: 0..9 = 1", 'system "Game" version 2\nfield b: 0..99 was a * 10'
    visited = (
        build(old).engine.character(saved={"system": "game", "version": 2, "fields": {"b": 70}}).to_dict()
    )
    assert visited["version"] == 2 and build(new).engine.character(saved=visited).b == 70


def history(seed, versions=5):
    """For each version, its rules and the one character as those rules store it."""
    rng = random.Random(seed)
    names = {key: [f"{key}0"] for key in ("plain", "indexed", "choice", "items", "column", "first", "second")}
    for version in range(1, versions + 1):
        now = {key: known[-1] for key, known in names.items()}
        was = {key: f" was {' or '.join(known[-2::-1])}" if known[1:] else "" for key, known in names.items()}
        rows = "".join(f"| {now[key]} | {', '.join(names[key][:-1])} |\n" for key in ("first", "second"))
        text = f"""system "Game" version {version}
            table T {{\n| | was |\n{rows}}}
            field {now["plain"]}: 0..9{was["plain"]}
            field {now["indexed"]}[T]: 0..9{was["indexed"]}
            field {now["choice"]}: T{was["choice"]}
            list {now["items"]}{was["items"]} {{ {now["column"]}: T{was["column"]}; note: text }}
            """
        yield text, {
            now["plain"]: 7,
            now["indexed"]: {now["first"]: 3, now["second"]: 5},
            now["choice"]: now["second"],
            now["items"]: [{now["column"]: now["second"], "note": "x"}],
        }  # fmt: skip
        for key in rng.sample(sorted(names), rng.randint(1, 5)):
            names[key].append(f"{key}{version}")


@pytest.mark.parametrize("seed", range(12))
def test_random_chains_of_renames_lose_nothing(seed):
    versions = [(build(text), fields) for text, fields in history(seed)]
    for number, (earlier, fields) in enumerate(versions, 1):
        stepwise = {"version": number, "fields": fields}
        for later, expected in versions[number:]:
            stepwise = later.engine.character(saved=stepwise).to_dict()
            skipping = later.engine.character(saved={"version": number, "fields": fields}).to_dict()
            assert stepwise["fields"] == skipping["fields"] == expected
            assert left_behind(stored_names(earlier.game), later.engine) == []


def test_a_new_default_that_the_rules_refuse_is_left_for_the_player_to_give():
    revised = build("field a: 0..9 = 1\nfield b: 0..9 = floor(6 / a)")
    saved = {"fields": {"a": 0}}
    hero = revised.engine.character(saved=saved)
    assert hero.problems == ["B must be a whole number, not '?'."]
    assert hero.to_dict()["fields"] == {"a": 0, "b": "?"}
    in_javascript = loaded(revised).evaljs("engine.Character.from_dict(dukpy.saved).toJSON()", saved=saved)
    assert in_javascript == hero.to_dict()
    hero.update(b=2)
    assert (hero.problems, hero.to_dict()["fields"]) == ([], {"a": 0, "b": 2})
