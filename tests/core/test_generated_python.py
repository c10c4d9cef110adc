"""What the generated Python looks like."""

import pytest
from snapshot import assert_snapshot
from support import build

GAMES = {
    "follow_up": """
        field con: 1..5 = 3
        resource hp: 0..con * 2 = 6
        resource luck: 0..3 = 3

        roll leap(height: 1..6) {
          let pool = explode(2d6)
          result landed = highest(pool) >= height
          lose height hp when not landed
          say "{hp} left" when not landed

          then push { limit 1; ask chosen: 1..2 of pool; spend 1 luck; reroll chosen }
          then help { add d6 to pool }
        }
        """,
    "building_on": """
        threshold Grade(total) { ..9: miss "A miss"; 10..: hit "A hit" }
        field might: 0..5 = 1 was strength

        roll check(bonus: 0..9) as hidden {
          let die = d20
          result grade = Grade(die + bonus)
          then again { reroll die }
        }

        roll lift { use check(might) }

        list gear {
          name: text
          uses: 0..3 = 3
          require uses < 3 or name != "" else "Name it first."
          roll swing { spend 1 uses; use check(might + 1) }
        }
        """,
}


@pytest.mark.parametrize("name", GAMES)
def test_snapshot(name):
    code = build(GAMES[name]).engine.source.partition("# ---- The game\n")[2]
    assert_snapshot(f"python/{name}", GAMES[name], code.strip())


@pytest.mark.parametrize("name", ["type", "super", "draft", "trace", "site", "copy", "remainder", "clamp"])
def test_an_input_keeps_a_name_that_generated_code_might_use(name):
    rules = f"""
        resource hp: 0..9 = 9
        rule ace(n) = explode(d(n))
        roll base(n: 1..6) {{ result t = ace(6) + n; lose 1 hp }}
        roll r({name}: 1..6) {{ use base({name}) }}
        """
    hero = build(rules).engine.shipped.character()
    assert hero.r(**{name: 2}, dice=[3]).t == 5
