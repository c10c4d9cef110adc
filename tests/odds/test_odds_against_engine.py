"""The odds equal those of playing every way that the dice can land."""

import pytest
from odds_oracle import TooManyWaysError, both_ways, expression_both_ways
from odds_shapes import Shapes
from programs import program
from support import GAMES, build, game, revised, source

from rulec import RulesError
from rulec.probability import Calculator, default_table

EXPRESSIONS = [
    "2d3 + 2dF - 2 * sum(d[0, 0, 5])",
    "0d6",
    "highest(2d3, 5) + lowest(2d3, 0)",
    "explode(d1, limit: 4)",
    "count(explode(2d3, on: 2..3, limit: 2) where extra)",
    "highest(explode(2d3, limit: 2), 2)",
    "lowest(highest(explode(2d3, limit: 1), 3), 2)",
    "let p = compound(2d3, limit: 2); highest(p) + count(p where natural == 1)",
    "compound(explode(d3, limit: 1), on: 1, limit: 1)",
    "sum(highest(d4 + 2d3).sides) + 10 * sum(lowest(d2 + d3).sides)",
    "let p = d4 + 2d3; let top = highest(p); 10 * top + highest(without(p, top).sides)",
    "let p = 4d3; highest(p) - lowest(p) + 10 * nth(highest(p, 3), 2)",
    "let p = 3d3; first(p) * 10 + highest(p)",
    "let p = 3d4; sum(highest(p, 2, by: face mod 2)) + 10 * count(p where face == 1)",
    "let p = 4d3; count(p where face == sum(highest(p)))",
    "let p = 2d3; let q = 2d4; count(p where face > sum(lowest(q))) - count(q where face > sum(lowest(p)))",
    "let p = 2d3; count(p + (count(p where face == 3))d3 where face >= 2)",
    "let p = 3d2; let q = reroll(p, on: 1); count(without(q, highest(p)) where face == 2)",
    "let a = d2; let b = d2; sum(highest(explode(a, limit: 1) + b + d3).sides)",
    "sum(highest(sets(d2 + 3d3)).face) + 10 * count(sets(3d2) where size > 1)",
    "sum(g.size * g.face for g in runs(3d[1, 2, 4, 5, 7]))",
    "sum(highest(sum(2d2) for i in 1..3, 2))",
    "sum(max(x.face, sum(d3)) for x in 2d3 where face > 1)",
    "count(join((x.face)d2 for x in 2d2) where face == 2)",
    "sum(join(highest(2d2) for x in 2d3 where face > 1))",
    "(d3)d(d3)",
    "(d3 - 2)d(d2 - 1)",
    "floor(sum(x.face / 3 for x in 3d4))",
    "let x = d3; let y = d3; if y > 1 then floor(6 / (x - 1)) + 7 mod (y - x) else 0",
    "let p = 2d3; let q = 2d3; sum(cancel(p, q)) + 10 * count(cancel(q, p))",
    "let p = 3d3; let q = 2d3; count(pairs(p, q) where left > right) + 10 * compare(p, q)",
    "sum(first(pairs(d2 + d4, [1, 3, 2])).left) + 10 * compare(2d3 where face > 1, (2d2).face)",
    "sum(sum((x.left - x.right)d2) for x in pairs(2d3 where face > 1, 2d2))",
    "let p = reroll(2d3, on: 1..2, limit: 2); sum(p) + 10 * count(p where natural == 1)",
    "reroll(d[1, 1, 2], on: 1, limit: 3) + reroll(d2, on: 1..2, limit: 2) + reroll(d2, on: 1, limit: 0)",
    "let p = d2 + 2d3; sum(cancel(p, d3).sides)",
    "let p = 2d3; let q = cancel(p, d2); first(q) * 10 + sum(without(p, q))",
    "let x = d3; if x > 1 then floor(6 / (x - 1)) else 0",
    "let unused = (d2 - 1) * 999999999 * 999999999; d2",
    "sum(floor(6 / (x.face - 2)) for x in 2d4 where face > 1)",
    "let p = explode(2d2, limit: 1); let q = 2d[1, 3, 3]; "
    "max(sum(if p > 3 then p else q), count(sets(highest(q, 2))))",
    "3 in (3d4).face and all(x.face > 1 for x in 2d3)",
    "sum(x.face * 1000000 + 1 for x in highest(4d4, 2))",
    "let p = 3d2; count(without(lowest(p), highest(p)))",
    "let p = 2d3; let q = reroll(p, on: 1); sum(p where it in lowest(q))",
    "let a = d2; let b = d3; let p = a + b; first(p) * highest(p) + 10 * highest(p + d2, 2)",
    "min(2d3, d6, 4) * max(d2, d3)",
]


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_expression(text):
    found, expected = expression_both_ways(text)
    assert found == expected


def compared(cases):
    """How many of the cases compile and are small enough to play through."""
    count = 0
    for text, both in cases:
        try:
            found, expected = both()
        except (TooManyWaysError, RulesError) as error:
            assert "steps of work" not in str(error), text
            continue
        assert found == expected, text
        count += 1
    return count


@pytest.mark.parametrize("start", range(0, 400, 100))
def test_generated_expressions(start):
    texts = [Shapes(seed).expression() for seed in range(start, start + 100)]
    assert compared((text, lambda text=text: expression_both_ways(text, 300)) for text in texts) > 70


def with_policies(built, roll, policies, settings=(), most=100_000):
    return both_ways(built.engine, roll, settings, [built.analysis.policy(roll, p) for p in policies], most)


@pytest.mark.parametrize("start", [0, 50, 450])
def test_generated_follow_ups(start):
    games = [Shapes(seed).game() for seed in range(start, start + 50)]
    cases = ((g, lambda g=g: with_policies(build(g[0]), "main", g[1], most=300)) for g in games)
    assert compared(cases) > 20


@pytest.mark.parametrize("start", [0, 50])
def test_generated_rolls_that_lean_on_the_laws(start):
    games = [Shapes(seed).lawful_game() for seed in range(start, start + 50)]
    cases = ((g, lambda g=g: with_policies(build(g[0]), "main", g[1], most=300)) for g in games)
    assert compared(cases) > 20


def test_generated_games():
    def cases():
        for text, built in map(program, range(25)):
            follow_ups = [follow_up.name for follow_up in built.game.rolls["main"].follow_ups]
            yield text, lambda b=built, f=follow_ups: with_policies(b, "main", f, most=300)
            yield text, lambda b=built: with_policies(b, "second", [], most=300)

    assert compared(cases()) > 25


SMALL_INPUTS = [
    (
        "surd",
        "skill_test",
        {"archetype.bard": 2, "game": "advanced", "group": "social", "stance": "neutral"},
        ["nudge", "hindered", "invoke", "nudge if margin < 0", "nudge"],
    ),
    (
        "surd",
        "skill_test",
        {"archetype.bard": 1, "specialization": "sage", "group": "academic", "stance": "disadvantage"},
        ["invoke if omen == doom", "invoke"],
    ),
    ("sburb", "roll_under", {"tn": 12}, ["oppose(bid: 2, their_bid: 1)"]),
    ("blades", "action_roll", {"action": "hunt", "dots.hunt": 2}, []),
    ("effect_die", "test", {"brought.d4": 2, "brought.d6": 1}, ["add_die if not success"]),
    ("fate_core", "skill_roll", {"skill": "athletics"}, ["invoke", "free_invoke"]),
    ("hits_and_glitches", "test", {"size": 2}, ["second_chance"]),
    ("hunger_dice", "test", {"size": 2}, ["resolve(chosen: regular where face < 6)"]),
    ("ironsworn", "stat_roll", {"stat": "edge", "momentum": 6}, ["burn"]),
    ("matched_sets", "test", {"size": 3, "prefer": "tallest"}, []),
    ("paired_battle", "battle", {"attackers": 2}, []),
    ("percentile", "check", {}, ["spend_luck(points: total - 50) if total > 50"]),
    ("push_dice", "test", {"attribute": "wits", "score.wits": 1, "skill": 1}, ["push if successes == 0"]),
    ("roll_and_keep", "test", {"rolled": 1, "kept": 1}, []),
    ("symbol_dice", "check", {"ability": 1, "proficiency": 1, "difficulty": 1}, []),
]


@pytest.mark.parametrize(("name", "roll", "settings", "policies"), SMALL_INPUTS)
def test_a_game_on_small_inputs(name, roll, settings, policies):
    found, expected = with_policies(game(name), roll, policies, tuple(settings.items()))
    assert found == expected
    assert len(found[0]) > 1


def test_a_game_whose_dice_explode_fewer_times():
    built = build(revised(source("wild_die").partition("\nexample")[0], ("d6)", "d6, limit: 1)")))
    found, expected = with_policies(built, "trait_roll", ["try_again if total < 3"], (("trait", "agility"),))
    assert found == expected


@pytest.mark.parametrize("name", [path.stem for path in GAMES])
def test_each_roll_of_a_game(name):
    built = game(name)
    calculator = Calculator(built.engine)

    def cases():
        for roll in built.game.rolls.values():
            if table := default_table(calculator, roll.name):
                settings = table.cases[0].settings + tuple((a.name, a.values[0]) for a in table.axes)
                yield roll.name, lambda r=roll, s=settings: with_policies(built, r.name, [], s, 700)

    assert compared(cases()) or name in {"wild_die"} | {case[0] for case in SMALL_INPUTS}


@pytest.mark.parametrize(
    "steps",
    [
        "let p = 2d[1, 3] + dF; result n = sum(p); then a { turn highest(p) to 3 }",
        "let p = 2d3; result n = sum(p); then a { ask picks: 0..2 of p + p; reroll picks }",
        "let p = 2d2; result n = sum(p); then a { reroll p + lowest(p) }",
        "let p = 2d2; let q = d3; result n = 10 * p + q; then a { reroll lowest(p + q) }",
    ],
)
def test_a_change_to_dice_that_tie(steps):
    found, expected = with_policies(build(f"roll main {{ {steps} }}"), "main", ["a", "a"])
    assert found == expected


CHANGING = """
resource mark: 0..2 = 1
resource debt: 0..9 = 0
field cap: 0..9 = 2
require debt <= cap else "Too much debt."
list gear {
  wear: 0..9 = 0
  require wear < 3 else "It breaks."
}
rule exploding(n) = explode((n)d2, limit: 1)
rule best(dice: pool) = sum(highest(dice))
roll inner { result n = best(exploding(1) + d3) }
roll main { let first = inner; result n = first.n; result m = sum(d2); %s }
"""


@pytest.mark.parametrize(
    ("steps", "policies"),
    [
        ("set mark = n", []),
        ("gain n debt", []),
        ("gain n g.wear for g in gear", []),
        ("add gear(wear: n)", []),
        ("add gear(wear: m); drop gear where wear > 1; then more { set m = count(gear) }", ["more"]),
        (
            "add gear(); then more { ask tool: gear; gain m tool.wear; set m = sum(gear.wear) }",
            ["more(tool: first(gear where wear == 0))"],
        ),
        (
            "then more { add gear(wear: m); lose 1 g.wear for g in gear; set m = sum(gear.wear) }",
            ["more", "more"],
        ),
        ("then more { ask bid: 1..3 = 1; spend bid mark; set m = floor(6 / bid) }", ["more(bid: n - 2)"]),
        ("let other = inner when m > 1; result o = other.n; then more { reroll }", ["more if o < 3"]),
        ("add gear(wear: m); then more { gain m g.wear for g in gear; set m = 5 }", ["more"]),
        ("gain m debt; then more { gain 1 debt; set m = m + 1 }", ["more", "more"]),
        ("then more { lose d2 mark; set m = m + mark }", ["more", "more"]),
        ("then more { drop gear where wear < n; set m = count(gear) }", ["more if n > 1"]),
    ],
)
def test_changes_to_the_character_that_may_be_refused(steps, policies):
    found, expected = with_policies(build(CHANGING % steps), "main", policies, (("gear", ((("wear", 1),),)),))
    assert found == expected
