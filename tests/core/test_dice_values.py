"""Dice with a bonus, in a field, a cell or an ask."""

from fractions import Fraction

import pytest
from rulec.targets.javascript.replay import loaded
from sheet_support import assert_examples_replay
from support import build, enumerate_roll, errors

from rulec.engine import RuleError

WORLD = """
table Arms {
  |      | harm     |
  | club | d4       |
  | axe  | 2d6 + 3  |
}
field w: dice = 1d8+3
field mixed: dice = 2d6 + d4 - 1
field skill: dice = 3D+2
field plain: dice = 2d6
resource hp: 0..50 = 0
rule hurt(with: dice) = sum(d(with))
rule best(of: dice) = sum(highest(d(of)))
rule top(pool: pool) = highest(pool)
threshold Size(n) { 0..5: 1; 6..: 2 }
roll base as hidden { let wound = d(w); result all = sum(wound) }
"""
# The lines of a roll, the faces that it throws, and what `x` comes to.
ROLLS = [
    ("result x = d(w) + 1", "5", 9),
    ("result x = d(w)", "5", 8),
    ("result x = sum(d(mixed))", "6, 5, 4", 14),
    ("result x = sum(d(skill))", "1, 2, 3", 8),
    ("result x = sum(d(Arms.axe.harm))", "1, 2", 6),
    ("ask extra: dice = d4 - 3; result x = sum(d(extra))", "1", -2),
    ("result x = 100 * mixed.count + 10 * mixed.sides + mixed.bonus", "", 359),
    ("result x = sum(2d(w))", "5, 6", 14),
    ("result x = sum(2d(mixed))", "6, 6, 5, 5, 4, 4", 29),
    ("result x = sum((hp)d(w))", "", 0),
    ("result x = sum(explode(d(w)))", "8, 8, 1", 20),
    ("result x = sum(d(w) + d(w) + d6)", "1, 2, 3", 12),
    ("result x = sum(join(d(a.harm) for a in Arms))", "1, 2, 3", 9),
    ("result x = sum(if hp > 0 then d(plain) else d(w))", "1", 4),
    ("let a = d(mixed); let b = a; result x = b + 100 * count(a) + 1000 * highest(a)", "1, 2, 3", 3305),
    ("result x = highest(2d(w)) + w.bonus", "2, 7", 10),
    ("let a = if d20 > 5 then 2d(w) else d(w); result x = sum(a)", "20, 1, 2", 6),
    ("result x = sum(if d20 > 5 then d(w) else d(skill))", "1, 1, 1, 1", 5),
    ("gain sum(if d20 > 5 then d(w) else d6) hp; result x = 0", "20, 1", 0),
    ("result x = hurt(2d6+1)", "2, 3", 6),
    ("let a = d(w); set w = d6 + 20; gain a hp; result x = sum(a)", "4", 7),
    ("use base; result x = sum(wound)", "4", 7),
    ("use base(wound: d(skill)); result x = all", "1, 1, 1", 5),
    ("let other = base(); result x = sum(other.wound)", "4", 7),
    ("ask weak: dice = d4 - 3; let total = sum(d(weak)); result x = Size(total)", "1", 1),
    ("result x = if w == d8 + 3 then 1 else 0", "", 1),
    (
        "result x = sum(highest(2d(plain), 2)) + (plain.count)d(plain.sides) + (d2)d(plain)",
        "1, 2, 3, 4, 1, 1, 1, 5, 5",
        19,
    ),
]


def test_a_bonus_counts_once():
    text = WORLD
    for at, (lines, faces, value) in enumerate(ROLLS):
        showing = f"showing {faces}" if faces else ""
        text += f'roll r{at} {{ {lines} }}\nexample "E{at}" {{ roll r{at} {showing}; expect x == {value} }}\n'
    assert_examples_replay(build(text))


def test_follow_ups_keep_the_bonus_with_its_pool():
    text = """
        roll r {
          let wound = d(w)
          result x = sum(wound)
          gain wound hp
          then again { reroll wound }
          then twice { add d(w) to wound }
          then swap { set wound = d(mixed) }
          then more { let extra = d(skill); say "{sum(extra)} more" }
        }
        example "E" {
          roll r showing 1
          then again showing 5
          expect x == 8
          then twice showing 2
          expect x == 10 and hp == 10
          then swap showing 1, 2, 3
          expect x == 5 and hp == 5
          then more showing 1, 1, 1
        }
    """
    assert_examples_replay(build(WORLD + text))


def test_a_pool_that_is_a_result_is_told_with_its_bonus():
    built = build(WORLD + "roll r { result x = d(w) }")
    made = built.engine.roll(built.engine.character(), "r", (), [5])
    assert (str(made), made.results) == ("X: 8", {"x": [5, 3]})
    expected = {total: Fraction(1, 8) for total in range(4, 12)}
    assert enumerate_roll(built, "r", of="x") == expected


@pytest.mark.parametrize(
    "lines",
    [
        "result x = sum(highest(2d(w)))",
        "let a = d(w); let b = a + d6; result x = count(b where face > 4)",
        "result x = sum((w.count)d(w.sides))",
        "result x = sum(top(d(w)))",
        "result x = sum((d2)d(w))",
        "let hit = d20 > 5; result x = if hit then sum(highest(2d(w))) else 0",
        "result x = if d20 > 5 then best(w) else 0",
        "let a = if d20 > 5 then d(w) else d6; result x = sum(a)",
    ],
)
def test_a_bonus_that_would_be_lost_is_refused(lines):
    engine = build(WORLD + f"roll r {{ {lines} }}").engine
    with pytest.raises(RuleError, match=r"no use for the bonus of 1d8\+3"):
        engine.roll(engine.character(), "r", (), [])
    engine.roll(engine.character((("w", "1d8"),)), "r", (), None)


TYPED = {
    " 2 D6 ": "2d6",
    "d8 + 3": "1d8+3",
    "2d6 + d4 − 1": "2d6+1d4-1",
    "3D+2": "3d6+2",
    "1+d6+2-3": "1d6",
    **dict.fromkeys(["", "5", "d", "d0", "2d6-d4", "2d6+", "2d6 3", "2d6*2", "4d6kh3", "9999d6+2d4"]),
}


def test_a_text_tells_the_bonus_after_the_faces():
    engine = build(WORLD + 'roll r { let a = d(mixed); let b = d(plain); say "Deals {a} and {b}" }').engine
    assert str(engine.roll(engine.character(), "r", (), [1, 2, 3, 4, 5])) == "Deals 1, 2, 3 - 1 and 4, 5"


def test_both_engines_spell_typed_dice_alike():
    built = build("action a(w: dice) { result x = w }")
    engine, javascript = built.engine, loaded(built)
    for typed, spelled in TYPED.items():
        try:
            in_python = engine.roll(engine.character(), "a", (("w", typed),), None).results["x"]
        except RuleError as error:
            in_python = str(error)
        attempt = "try { new engine.Character().a({ w: dukpy.typed }).x } catch (error) { error.message }"
        assert javascript.evaljs(attempt, typed=typed) == in_python
        assert in_python == (spelled or f"W must be dice such as 2d6 or 1d8+3, not {typed!r}.")


def test_a_band_is_still_needed_for_what_the_dice_can_show():
    text = "field w: dice\nthreshold T(n) { 5..: 1 }\nroll r { result x = T(d(w)) }"
    assert "is in no band" in errors(text)[0].message
