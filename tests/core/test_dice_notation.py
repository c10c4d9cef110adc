"""The short ways to write dice, and the functions that set one pool against another."""

from fractions import Fraction

import pytest
from sheet_support import assert_examples_replay
from support import build, enumerate_roll, errors

from rulec.syntax.formatter import formatted

# An expression, the faces that it throws, and its value.
THROWS = [
    ("4d6kh3", "2, 5, 1, 6", 13),
    ("4D6K3", "2, 5, 1, 6", 13),
    ("2d20kl", "17, 4", 4),
    ("2d20k", "17, 4", 17),
    ("4d6dl1", "2, 5, 1, 6", 13),
    ("4d6dh", "2, 5, 1, 6", 8),
    ("2d6dl5", "2, 5", 0),
    ("(1 + 2)d6dl", "2, 5, 1", 7),
    ("d20kh", "9", 9),
    ("count(3d6!)", "6, 1, 2, 6, 3", 5),
    ("count(3d6!!)", "6, 1, 2, 6, 3", 3),
    ("2d6!!kh1", "6, 5, 2", 8),
    ("2d6!kh1", "6, 5, 2", 6),
    ("2d6!!dh1", "6, 5, 2", 5),
    ("d6!+1", "6, 2", 9),
    ("if d6!=3 then 1 else 0", "6", 1),
    ("if d6!==7 then 1 else 0", "6, 1", 1),
    ("3D+2", "1, 2, 6", 11),
    ("reroll(2d6, on: 1, limit: 20)", "1, 1, 1, 4, 1, 2", 6),
    ("reroll(d6, on: 1, limit: 2)", "1, 1, 1", 1),
    ("count(pairs(3d6, 2d6) where left > right)", "2, 6, 4, 4, 5", 1),
    ("sum(p.left * p.right for p in pairs([1, 10, 9], 2d6))", "2, 3", 48),
    ("count(pairs(0d6, 2d6))", "2, 3", 0),
    ("compare(2d6, 2d6)", "6, 2, 3, 6", -1),
    ("compare(2d6, d6)", "6, 1, 6", 1),
    ("compare([3, 10], 2d10)", "10, 3", 0),
    ("compare([-1], d6 where face > 3)", "1", 1),
]


def test_each_form_throws_what_it_stands_for():
    text = "".join(
        f"roll r{at} {{ result x = ({form}) + 0 }}\n"
        f'example "E{at}" {{ roll r{at} showing {faces}; expect x == {value} }}\n'
        for at, (form, faces, value) in enumerate(THROWS)
    )
    assert_examples_replay(build(text))
    build(formatted("game.rules", text))


def test_a_games_own_names_and_texts_keep_their_meaning():
    build("""
        table T {
          |   | cry |
          | a | d6! |
        }
        field d20kh: 0..9 = 7
        rule compare(n) = n + 1
        roll r { let d6k = 2; let pairs = 1; result x = d20kh + d6k + compare(pairs) }
        example "E" { roll r; expect x == 11 and T.a.cry == "d6!" }
    """)


def test_pairs_of_scores():
    build("""
        field mine[a | b | c]: 0..9 = 3
        value wins = count(pairs(mine, [2, 4]) where left > right) + compare(mine, [3, 3])
        example "E" { expect wins == 2 }
    """)


def test_a_die_is_thrown_again_up_to_its_limit():
    odds = enumerate_roll(build("roll r { result x = sum(reroll(d2, on: 1, limit: 3)) }"), "r", of="x")
    assert odds == {1: Fraction(1, 16), 2: Fraction(15, 16)}


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("roll r { result x = 1d6x10 }", "`1d6 * 10`"),
        ("roll r { result x = d6x10 }", "`d6 * 10`"),
        ("roll r { result x = 1.5d6 }", "`floor(d6 * 1.5)`"),
        ("output 3d6", "`result total = …`"),
        ("roll r { output 3d6 }", "`result total = …`"),
        ("roll r { result x = 3d6!>4 }", "`explode(3d6, on: 5..)`"),
        ("roll r { result x = 3d6!5 }", "`explode(pool, on: 5..6)`"),
        ("roll r { result x = 4d6!dl1 }", "`without(pool, lowest(pool))`"),
        ("roll r { result x = 2d(8)kh1 }", "`highest(2d(sides), 1)`"),
        ("roll r { result x = compare([0.5], d6) }", "whole numbers"),
        ("roll r { result x = count(highest(pairs(d6, d6))) }", "by: column"),
        ("threshold T(n) {\n ..9: a\n 10+: b\n}", "`10..`"),
        ("threshold T(n) {\n <=6: a\n 7..: b\n}", "`..6`"),
        ("threshold T(n) {\n 7..: b\n <7: a\n}", "`..6`"),
        ("threshold T(n) {\n 7..: b\n 6-: a\n}", "`..6`"),
        ("threshold T(n) {\n ..9: a\n >=10: b\n}", "`10..`"),
    ],
)
def test_a_slip_is_told_the_way_out(text, hint):
    first = errors(text)[0]
    assert hint in first.hint + first.message
