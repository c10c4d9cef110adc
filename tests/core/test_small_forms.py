"""`mark`, `repeat`, and `let` in a rule or a block, with values that are worked out by hand."""

from fractions import Fraction

import pytest
from support import PLUGINS, build, errors

from rulec.editor.odds import HoverBudget, odds_at
from rulec.editor.project import Project
from rulec.probability import Calculator
from rulec.syntax.formatter import formatted

CHARACTER = """
table Stat {
  |       | cap |
  | might | 2   |
  | wits  | 1   |
}
field con: 1..4 = 2
field strain[s in Stat]: 0..s.cap
resource stress: 0..con + 1 = 0
resource hp: 0..con * 2 = 4
resource luck: 0..9 = 3
resource xp: 0.. = 0
list gear { size: 1..3 = 2; wear: 0..size = 0; action work { mark 1 wear } }
"""

CASES = {
    "marks are added up before the dice": """
        roll r { result t = d6; mark 2 stress; lose 1 stress; mark 2 stress }
        example "E" { roll r refused "Stress can't go above 3, and this would take it to 4" }
        """,
    "a mark stays paid, and a full track closes the follow-up": """
        roll r { result t = d6; mark 1 stress; gain t xp; then push { mark 2 stress; reroll } }
        example "E" {
          roll r showing 2; then push showing 5; expect stress == 3 and xp == 5
          then push refused "above 3"
        }
        """,
    "a mark that the dice may spare needs room too": """
        roll r { let die = d6; result t = die + 0; then push { reroll die; mark 2 stress when die < 3 } }
        example "E" {
          roll r showing 1; then push showing 6; expect stress == 0
          then push showing 1; expect stress == 2
          then push refused
        }
        """,
    "a mark goes by the range of its entry or row": """
        action a(s: Stat, n: -1..2) { mark n strain[s] }
        example "E" {
          given gear(size: 1)
          action a(might, 2); action a(wits, 2) refused "Strain (Wits) can't go above 1"
          action a(wits, -1) refused "can't be -1"
          action work(1); action work(1) refused "Wear"
        }
        """,
    "each turn of a repeat reads what the last one left": """
        roll r { result t = d3; repeat t { gain xp + 1 xp; lose 1 luck when xp > 1 }; then again { reroll } }
        example "E" {
          roll r showing 3; expect xp == 7 and luck == 1
          then again showing 1; expect xp == 1 and luck == 3
        }
        """,
    "a repeat reads its count once, and its costs come first": """
        action a { repeat luck { spend 1 luck; gain 2 xp } }
        roll r { result t = d6; then b { ask n: 1..2; repeat 2 { spend n luck; gain 2 luck } } }
        example "E" { action a; expect luck == 0 and xp == 6 }
        example "F" { roll r showing 1; then b(2) refused "Not enough"; then b(1); expect luck == 5 }
        """,
    "a resource follows its maximum within a repeat": """
        action a { repeat 2 { lose 1 con; gain 1 con } }
        example "E" { action a; expect hp == 2 and con == 2 }
        """,
    "a repeat in a follow-up reads the dice as they lie": """
        roll r { let pool = 2d6; result t = sum(pool); then up { repeat 2 { reroll lowest(pool) } } }
        example "E" { roll r showing 1, 3; then up showing 5, 4; expect t == 9 }
        """,
    "a rule's let is thrown once, and follow-ups reach its dice": """
        rule kept(n) {
          let all = (n)d6
          let least = sum(lowest(all))
          all where face > least
        }
        roll r {
          let pool = kept(3)
          result t = sum(pool)
          then down { turn highest(pool) to 1 }
          then buy { add d6 to pool }
        }
        example "E" {
          roll r showing 2, 4, 6; expect t == 10
          then buy showing 3; expect t == 13
          then down; expect t == 9
        }
        """,
    "a let keeps the bonus of its dice": """
        field blade: dice = d8+3
        rule twice { let hit = d(blade); sum(hit) * 2 }
        roll r { result t = twice; when t > 0 { let hit = d(blade); gain hit xp } }
        example "E" { roll r showing 2, 4; expect t == 10 and xp == 7 }
        """,
    "a block's let is thrown only if it holds": """
        roll r {
          result t = d6
          when t > 3 { let harm = d4; lose harm hp; gain harm xp; say "Lose {harm}" }
          when hp > 3 { let harm = 1; gain harm luck }
          then again { reroll }
        }
        example "E" {
          roll r showing 1; expect hp == 4
          then again showing 4, 3; expect hp == 1 and xp == 3 and luck == 4
        }
        """,
}


@pytest.mark.parametrize("case", CASES)
def test_case(case):
    assert build(CHARACTER + CASES[case]).examples


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("roll r { let n = d6; mark n stress }", "`gain` in place of `mark`"),
        ("roll r { let n = d6; repeat n { spend 1 luck } }", "depends on them"),
        ("roll r { mark stress }", "mark 1 stress"),
        ("roll r { repeat d6 { gain 1 xp } }", "with `let`"),
        ("roll r { repeat 3 times { gain 1 xp } }", "repeat 3 {"),
        ('roll r { repeat 2 { say "Hi" } }', "holds changes"),
        ("roll r { when hp > 1 { let n = 2 }; gain n xp }", "nothing is called `n`"),
        ("rule f(n) = let m = n; m", "braces"),
        ("rule f(n) { let m = nn; m + 1 }", "`nn`"),
        ("rule f { let m = d6; m + 1 }\nvalue v = f", "throws dice"),
    ],
)
def test_mistake(text, words):
    first, *_ = errors(CHARACTER + text)
    assert words in f"{first.message} {first.hint}"


def test_the_new_keywords_are_still_names():
    build(
        "field mark: 0..3\nfield repeat: 0..3\naction a { mark repeat mark; repeat mark { gain 1 repeat } }"
    )


def test_odds():
    game = build("rule doubled { let die = d4; die * die }\nroll r { result t = doubled }")
    odds = Calculator(game.engine).question("r", ["t"]).each(())[0]
    assert dict(odds.items()) == {face * face: Fraction(1, 4) for face in (1, 2, 3, 4)}


def test_format():
    tidy = "rule f(n) {\n  let m = n\n  m + 1\n}\n\naction a {\n  repeat 2 {\n    mark 1 stress\n  }\n}\n"
    assert formatted("game.rules", tidy.replace("  ", "")) == tidy


def test_hovering_over_a_let(tmp_path):
    text = """rule f { let die = d4; die * 2 }
    roll r { result t = f; when t > 0 { let n = d2 + 0 }; when t > 0 { let n = d5 + 0 } }"""
    project = Project(PLUGINS, {(path := str(tmp_path.resolve() / "game.rules")): text})

    def odds(at):
        return odds_at(project, project.analysis(path), text.index(at), HoverBudget(lambda: None))

    assert odds("die * 2") is None
    assert "50.0%" in odds("n = d2")[1] and "20.0%" in odds("n = d5")[1]
