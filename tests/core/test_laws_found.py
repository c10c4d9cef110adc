"""Small cases of the laws that generated plays brought to light, with values that are worked out by hand."""

import pytest
from support import build

CASES = {
    "a die that is turned to another face that explodes keeps its extra die": """
        roll r {
          let pool = explode(d6, on: 5..6)
          result t = sum(pool)
          then up { turn first(pool) to face + 1 }
          then down { turn first(pool) to 4 }
        }
        example "E" {
          roll r showing 5, 2
          then up; expect t == 6 + 2
          then down; expect t == 4
          then up showing 3; expect t == 5 + 3
        }
        """,
    "a bought die that is turned away takes its extra die with it": """
        roll r {
          let pool = d6
          result t = sum(pool)
          then buy { add explode(d4) to pool }
          then down { turn pool where face == 4 to 3 }
        }
        example "E" { roll r showing 1; then buy showing 4, 2; then down; expect t == 1 + 3 }
        """,
    "the extra die of one that is bought for a set pool counts once": """
        roll r {
          let pool = d6
          result t = sum(pool)
          then swap { set pool = d8 }
          then buy { add explode(d4) to pool }
        }
        example "E" { roll r showing 1; then swap showing 7; then buy showing 4, 2; expect t == 7 + 4 + 2 }
        """,
    "an explosion that the roll has not come to in between is made again": """
        roll r {
          let own = d6
          let foe = d6
          result t = sum(explode(lowest(own + foe)))
          then down { turn foe to 5 }
          then up { turn foe to 6 }
        }
        example "E" {
          roll r showing 6, 6, 2
          then down; expect t == 5
          then up showing 4; expect t == 6 + 4
        }
        """,
    "a follow-up is not refused for the dice that lie on the table": """
        field load: 0..9 = 0
        require load <= 3
        roll r {
          let die = d6
          let share = 0
          result t = die + share
          then down { turn die to face - 1 }
          then split { set share = floor(6 / (die - 1)) }
          then carry { gain die + 3 load }
        }
        example "E" { roll r showing 1; then down; then split; expect t == 1; then carry; expect load == 4 }
        """,
    "a follow-up is not refused for a rule that only its undoing breaks": """
        field armor: 0..3 = 2
        field level: 0..3 = 0
        field fame: 0..3 = 0
        require armor + level <= 2
        require fame <= 2
        roll r { let die = d2; lose die armor; then boast { gain 1 fame; reroll die } }
        action train { gain 1 level }
        example "E" { roll r showing 1; roll train; then boast showing 2; expect armor == 0 and fame == 1 }
        """,
    "a cost that breaks a rule is refused, also beside one that the dice may spare": """
        field gold: 0..9 = 1
        resource mana: 0..3 = 3
        require gold >= 1 else "Keep a coin."
        roll r { let die = d6; then push { spend 1 gold; reroll die; spend 1 mana when die > 3 } }
        example "E" { roll r showing 1; then push showing 2 refused "Keep a coin" }
        """,
    "a follow-up's cost is checked before the changes above it": """
        resource luck: 0..3 = 2
        roll r { result t = d6; then dare { lose 2 luck; spend 1 luck } }
        example "E" { roll r showing 1; then dare; expect luck == 0; then dare refused }
        """,
    "an amount with dice reads a row as the changes above it leave it": """
        resource xp: 0..20 = 0
        list gear {
          uses: 0..5 = 5
          roll r { lose 2 uses; gain d4 + uses xp }
        }
        example "E" { given gear(uses: 5); roll r(1) showing 1; expect xp == 1 + 3 }
        """,
    "the lowest dice of a pool that has one die twice are that die": """
        roll r {
          let pool = 2d6
          result t = sum(pool)
          then again { ask chosen: 1..2 of pool + lowest(pool); reroll chosen }
        }
        example "E" { roll r showing 1, 5; then again showing 3; expect t == 3 + 5 }
        """,
    "dice that are thrown for each die of a pool are not that pool's dice": """
        resource hp: 0..9 = 9
        roll r {
          let blows = 2d6
          let wounds = join(d4 for blow in blows)
          lose sum(blows) hp
          then again { reroll wounds }
        }
        action rest { set hp = 9 }
        example "E" { roll r showing 1, 2, 3, 4; roll rest; then again showing 1, 1; expect hp == 9 }
        """,
    "a follow-up's own pool shows one die as each of its views does": """
        roll r {
          let first_try = d6
          let second_try = reroll(first_try, on: 1)
          let both = 0
          result t = both
          then again { let dice = first_try + second_try; reroll dice; set both = sum(dice) }
        }
        example "E" { roll r showing 3; then again showing 1, 5; expect t == 1 + 5 }
        """,
    "a follow-up is not refused for what its dice do to a field that the roll's text reads": """
        field armor: 0..3 = 2
        roll r { let die = d6; say "{floor(6 / armor)}"; then wear { lose d2 armor } }
        example "E" { roll r showing 1; then wear showing 2; expect armor == 0 }
        """,
    "a roll builds on one with an ask that nothing reads": """
        roll check(bonus: 0..3) { ask loud: flag = false; result t = d6 + bonus }
        roll r { use check(2) }
        example "E" { roll r showing 3; expect t == 5 }
        """,
}


@pytest.mark.parametrize("name", CASES)
def test_a_case(name):
    built = build(CASES[name])
    (played,) = built.examples.values()
    for target in ("javascript", "roll20"):
        assert built.replay(target, played.turns) == []


def test_a_follow_up_is_not_offered_without_the_cost_in_a_block_that_changes_its_own_condition():
    engine = build("""
        field calm: flag = true
        resource mana: 0..3 = 1
        roll r { let die = d6; then rage { when calm { set calm = false; spend 2 mana } } }
        """).engine
    assert engine.roll(engine.character(), "r", dice=[1]).offers == []
    assert engine.roll(engine.character((("calm", False),)), "r", dice=[1]).offers == ["rage"]


def test_a_follow_up_is_not_offered_without_the_cost_that_its_dice_may_spare():
    engine = build("""
        resource mana: 0..3 = 1
        roll r { let die = d6; then push { spend 1 mana; reroll die; spend 1 mana when die > 3 } }
        """).engine
    assert engine.roll(engine.character(), "r", dice=[1]).offers == []
    assert engine.roll(engine.character((("mana", 2),)), "r", dice=[1]).offers == ["push"]
