"""Dice with a bonus, in a field, a cell or an ask."""

from fractions import Fraction

import pytest
from rulec.targets.javascript.replay import loaded
from sheet_support import assert_examples_replay
from support import build, enumerate_roll, errors

from rulec import RulesError
from rulec.engine import RuleError
from rulec.probability import Calculator
from rulec.words import English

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
rule all_of(pool: pool) = sum(pool)
rule kept(of: dice) { let a = d(of); let b = a; sum(b) + count(a) }
list gear { name: text; harm: dice }
roll bare as hidden { let cut = d(w) }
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
    ("let a = highest(2d(w)); let b = w.bonus; result x = a + b", "2, 7", 10),
    ("result x = sum(d(w)) + d(w.sides)", "2, 7", 12),
    ("use bare; result x = sum(cut)", "4", 7),
    ("let a = if hp > 0 then w else (if d2 > 1 then plain else d4); result x = best(a)", "2, 1, 5", 5),
    ("result x = kept(w)", "4", 8),
    ("let a = if hp > 0 then w else plain; result x = if d20 > 5 then best(a) else 0", "20, 1, 2", 2),
    ("let a = if d20 > 5 then w else skill; result x = best(plain) + sum(d(a))", "20, 1, 2, 3", 8),
    ("result x = if d2 > 1 then sum(best(a.harm) for a in Arms where a == club) else 0", "2, 3", 3),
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
        "result x = sum(d(w)); result y = sum(highest(2d(w)))",
        "result x = sum(d(w)) + sum((2 * w.count)d(w.sides))",
        "let a = highest(2d(w)) + w.bonus; let b = highest(2d(w)); result x = a + b",
        "let a = d(w); result x = sum(a); let b = if d20 > 5 then a else d6; result y = sum(b)",
        "let a = d(w); result x = sum(a); result y = all_of(a)",
        "use bare; result x = sum(highest(cut))",
        "ask a: dice = w; result x = best(a); then m { set a = if d2 > 1 then plain else d4; reroll }",
        "use bare(cut: 2d(w)); result x = sum(highest(cut))",
        "let a = w; result x = if d20 > 5 then best(a) else 0",
        "let a = if d20 > 5 then w else plain; result x = best(a)",
        "result x = sum(best(w) for die in 2d6 where face > 5)",
        "result x = if d20 > 5 then sum(best(each) for each in [plain, w]) else 0",
        "let hit = d20 > 5; when hit { let a = w; let b = best(a); gain b hp }",
    ],
)
def test_a_bonus_that_would_be_lost_is_refused(lines):
    engine = build(WORLD + f"roll r {{ {lines} }}").engine
    with pytest.raises(RuleError, match=r"no use for the bonus of 1d8\+3"):
        engine.roll(engine.character(), "r", (), [])
    engine.roll(engine.character((("w", "1d8"),)), "r", (), None)


@pytest.mark.parametrize(
    "lines",
    [
        "let arm = Arms[d2]; result x = best(arm.harm)",
        "result x = if d20 > 5 then sum(best(g.harm) for g in gear) else 0",
        "ask tool: gear; result x = if d20 > 5 then best(tool.harm) else 0",
    ],
)
def test_all_that_dice_could_choose_is_checked(lines):
    example = 'example "E" { given gear(name: "Axe", harm: 2d6+3); roll r%s }' % (
        '(tool: "Axe")' if "ask" in lines else ""
    )
    with pytest.raises(RulesError, match=r"no use for the bonus of 2d6\+3"):
        build(WORLD + f"roll r {{ {lines} }}\n{example}")


@pytest.mark.parametrize(
    "lines",
    [
        "set x = if d20 > 5 then best(w) else 0",
        "let hit = d20 > 5; let a = w; gain best(a) hp when hit",
        "let a = if d20 > 5 then w else plain; set x = best(a)",
        "set held = w; reroll",
        "set die = d(w)",
        "set plain = if d20 > 5 then w else d6; let a = plain; gain best(a) hp",
        "let hit = d20 > 5; set w = d4 when hit; gain best(w) hp",
        "add d(w) to die",
    ],
)
def test_a_follow_up_that_would_lose_a_bonus_is_refused(lines):
    roll = "let held = plain; let die = d6; result x = sum(d(w)) + (if die > 5 then best(held) else 0)"
    engine = build(WORLD + f"roll r {{ {roll}; then more {{ {lines} }} }}").engine
    made = engine.roll(engine.character(), "r", (), [1, 1])
    with pytest.raises(RuleError, match=r"no use for the bonus of 1d8\+3"):
        engine.follow_up(made, "r", "more", (), [])
    engine.follow_up(engine.roll(engine.character((("w", "1d8"),)), "r", (), None), "r", "more", (), None)


def test_checks_leave_dice_with_no_bonus_alone():
    text = """
        roll r(tool: gear) {
          let held = if d2 > 1 then plain else tool.harm
          result x = best(held) + (if d2 > 1 then sum(best(g.harm) for g in gear) else 0)
          then more { let other = if d2 > 1 then plain else tool.harm; set x = best(other) }
        }
        roll t(tool: gear) { use r(tool) }
        roll s { let held = if d2 > 1 then plain else Arms.club.harm; result x = best(held) }
        example "E" {
          given gear(name: "Axe", harm: d4)
          roll t(tool: "Axe") showing 1, 3, 2, 4
          expect x == 7
          then more showing 2, 1, 5
          expect x == 5
        }
    """
    assert_examples_replay(built := build(WORLD + text))
    assert Calculator(built.engine).question("s", ["x"]).joint(())[6,] == Fraction(11, 72)


def test_a_reader_is_told_of_no_bonus_that_nobody_wrote():
    text = """
        rule twice(of: dice) { let a = d(of); sum(a) * 2 }
        roll r {
          let other = base(wound: d(plain))
          let cut = d(plain)
          result x = cut + other.wound + sum(d(plain))
          when x > 3 { let more = d(plain); gain more hp }
          then swap { let spare = d(plain); set cut = spare when x > 3 }
        }
    """
    built = build(WORLD + text)
    english, roll = English(built.game), built.game.rolls["r"]
    with english.about(roll), english.about(roll.follow_ups[0]):
        lines = english.steps([*roll.steps, *roll.follow_ups[0].steps])
    lines.append(english.rule(built.game.rules["twice"]))
    made = built.engine.roll(built.engine.character(), "r", (), [1] * 8)
    assert "bonus" not in f"{[*map(str, lines)]} {built.engine.trace(made).lines}".lower()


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
