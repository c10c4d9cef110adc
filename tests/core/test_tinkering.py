"""Examples that no longer hold, in a game that is being changed and in a variant."""

import json

import pytest
from commands import rulec

GAME = """system "Base"
table Stat {
  |       | sides |
  | might | 6     |
}
field level: 1..5 = 1
roll test {
  let pool = d(Stat.might.sides)
  result total = pool + level
  then retry { reroll }
}
example "One" { roll test showing 3; expect total == 4 }
example "Two" { given level = 5; roll test showing 3; expect total > 4 }
odds "By level" of test.total by level in 1..5
"""


@pytest.fixture
def variant(folder):
    def variant(text):
        (folder / "base.rules").write_text(GAME)
        (folder / "house.rules").write_text(f'use "base.rules"\n{text}')

    return variant


def test_an_example_that_no_longer_holds_stops_only_the_commands_that_vouch_for_the_game(folder):
    (folder / "old.rules").write_text(GAME)
    (folder / "new.rules").write_text(GAME.replace("pool + level", "pool + level + 2"))
    for command in ("check", "test", "compile"):
        assert 'error: the example "One" does not hold' in rulec(f"{command} new.rules", 1).stderr
    for line in ("roll new.rules test", "odds new.rules test", "diff old.rules new.rules"):
        told = rulec(line)
        assert told.stdout and "One" in told.output
        assert "it expects `total == 4`, and now total is 6" in told.output
    assert "Total" in rulec("diff new.rules old.rules").stdout


def test_a_variant_names_what_it_leaves_out_until_it_removes_it(variant):
    lines = "remove level\nchange test { result total = pool }\n"
    variant(lines)
    told = rulec("test house.rules", 1).stderr
    assert 'the example "One": it expects `total == 4`, and now total is 3' in told
    assert 'leaves out the example "Two"' in told and 'leaves out the odds "By level"' in told
    assert "nothing was tested" in told
    advised = [line.partition("variant: ")[2] for line in told.splitlines()]
    variant(lines + "\n".join(advised) + '\nexample "Mine" { roll test showing 3; expect total == 3 }')
    passed = rulec("test house.rules")
    assert "1 example passed" in passed.stdout and not passed.stderr


@pytest.mark.parametrize(
    ("change", "code", "meant"),
    [
        ("test { result totl = pool }", 1, "total"),
        ("test { result toatl = pool }", 1, "total"),
        ("test { result Total = pool }", 1, "total"),
        ("test { let pol = d8 }", 1, "pool"),
        ("test { then retri { limit 1; reroll } }", 1, "retry"),
        ("test { result totaall = pool }", 0, "total"),
        ("Stat {\n| mihgt | 8 |\n}", 0, "might"),
        ("test { result high = total > 4 }", 0, None),
        ("test { result total2 = total * 2 }", 0, None),
        ('test { result totals "Both" = total * 2 }', 0, None),
        ("test { let tool = 1; result aided = total + tool }", 0, None),
        ("Stat {\n| might | 6 |\n| sight | 8 |\n}", 0, None),
    ],
)
def test_a_misspelt_name_in_a_change_is_caught_and_a_new_one_is_added(variant, change, code, meant):
    variant(f"change {change}")
    told = rulec("check house.rules", code).stderr
    assert f"Did you mean `{meant}`?" in told if meant else "warning" not in told


def test_a_game_with_no_examples_does_not_pass_silently(folder):
    (folder / "game.rules").write_text("field level: 1..5")
    told = rulec("test game.rules")
    assert "nothing was tested" in told.stderr and "passed" not in told.stdout


@pytest.mark.parametrize(
    ("stored", "is_warned"),
    [
        ({"(title)": "Game", "coins": "number"}, True),  # as 0.1.0 noted it
        ([{"(blank)": '{"version": "x"}', "coins": "number"}, {"coins": 1}, 3], False),
    ],
)
def test_an_older_or_damaged_record_of_stored_names(folder, stored, is_warned):
    (folder / "game.rules").write_text("field gold: 0..9")
    (folder / "out/game").mkdir(parents=True)
    (folder / "out/game/.rulec.json").write_text(json.dumps({"files": {}, "stored": stored}))
    for _ in range(2):
        assert ("gold was coins" in rulec("compile --target python").stderr) == is_warned
