"""Slips that are easy to make: each is read as a designer means it, or is an error that gives the way out."""

from fractions import Fraction

import pytest
from sheet_support import assert_examples_replay
from support import build, enumerate_roll, errors

import rulec
from rulec import RulesError
from rulec.syntax.formatter import formatted

D66 = [10 * tens + units for tens in range(1, 7) for units in range(1, 7)]
SIXES = "; ".join(f"{tens}1..{tens}6: {tens}" for tens in range(1, 7))


def roll(lines):
    *lets, value = lines.split("; ")
    return f"roll r {{\n{'; '.join(lets)}\nresult x = {value}\n}}\n"


def table(*rows):
    return "table Arms {\n" + "".join(f"| {row} |\n" for row in rows) + "}\n"


def holds(text):
    """The examples in the text hold, on the engine and on the sheet."""
    assert_examples_replay(build(text))


def evenly(values):
    return dict.fromkeys(values, Fraction(1, len(values)))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("count(ticked where not it)", "2"),
        ("count(ticked where it)", "1"),
        ("count((ticked where not it))", "2"),
        ("let open = ticked where not it; let same = open; count(same)", "2"),
        ("count(free)", "2"),
        ("count(join(free, ticked where not it))", "4"),
        ("count(if ticked[1] then free else (ticked where it))", "2"),
        ("any(ticked where not it)", "true"),
        ("count(ticked)", "1"),
        ("count(n > 2 for n in 1..3 where n > 1)", "1"),
    ],
)
def test_count_counts_what_passes(lines, expected):
    holds(
        "field ticked[1..3]: flag\nvalue free = ticked where not it\n"
        + roll(lines)
        + f'example "One of three" {{ given ticked.1 = true; roll r; expect x == {expected} }}'
    )


LEVEL = "field level: 1..9\n"
TWO = "let a = 4d6; let b = 3d6; "
HEADER = "first row of a table names its columns", "Add the header"

# The text, the marked place, and words of the message and of its hint.
SLIPS = [
    (LEVEL + "value x = min(level * 500, 1,000)", "1,000", "comma", "`1000`"),
    (LEVEL + "value x = min(level * 500, 1, 000)", "1, 000", "comma", "`1000`"),
    (LEVEL + "value x = min(level*500,1,500)", "1,500", "comma", "`1500`"),
    (LEVEL + "value x = max(level, 2,500,000)", "2,500,000", "comma", "`2500000`"),
    (LEVEL + "value x = max(level, 1,000,500)", "1,000,500", "comma", "`1000500`"),
    (LEVEL + "value x = level in [500, 1,500]", "1,500", "comma", "`1500`"),
    (LEVEL + "> Up to {min(level, 1,000)}.", "1,000", "comma", "`1000`"),
    ("field gold: 0..10,000", "10,000", "comma", "`10000`"),
    ("value x = 12,500", "12,500", "comma", "`12500`"),
    ("threshold T(n) { 1,000: 1; else: 0 }", "1,000", "comma", "`1000`"),
    ("threshold T(n) { ..1499: 0; 1,500..: 1 }", "1,500", "comma", "`1500`"),
    (roll(TWO + "count(without(a, b))"), "without", "no die of `b` can be in `a`", "`cancel(a, b)`"),
    (
        roll(TWO + "let top = highest(b); count(without(a where face > 2, top))"),
        "without",
        "no die",
        "cancel",
    ),
    (roll("let a = 4d6; let b = (count(a))d6; count(without(a, b))"), "without", "no die", "cancel"),
    (roll("count(without(4d6, 3d6))"), "without", "no die", "cancel"),
    ("rule f(p: pool) = without(p, d6)", "without", "no die", "cancel"),
    (roll(TWO + "count(a where it in b)"), "it", "never be in `b`", "`it.face in b.face`"),
    (roll(TWO + "highest(a) in b"), "highest(a)", "never be in `b`", "b.face"),
    (roll("8d10>=6"), "8d10>=6", "always true", "`count(8d10 where face >= 6)`"),
    (roll("8d10 > 7"), "8d10 > 7", "always true", "`count(8d10 where face > 7)`"),
    (roll("5d6 < 3"), "5d6 < 3", "always false", "`count(5d6 where face < 3)`"),
    (roll("5d6 == 1"), "5d6 == 1", "always false", "`count(5d6 where face == 1)`"),
    (roll("6 <= 6d10"), "6 <= 6d10", "always true", "`count(6d10 where face >= 6)`"),
    (roll("let p = explode(8d10); p >= 6"), "p >= 6", "always true", "`count(p where face >= 6)`"),
    (roll("d[1-3]"), "1-3", "subtraction", "`1..3`"),
    (roll("2d[0, 1–3]"), "1–3", "subtraction", "`1..3`"),
    (roll("d(1-3)"), "1-3", "subtraction", "`1..3`"),
    (table("sword | sharp", "club | blunt"), "sword", *HEADER),
    (table("sword | Sharp | long", "club | Blunt | short"), "sword", *HEADER),
    (table("sword | Very sharp", "club | Blunt"), "sword", *HEADER),
    (table('sword | "Sharp"', 'club | "Blunt"'), "sword", *HEADER),
    (table("sword | true", "club | false"), "sword", *HEADER),
    (table("sword | d8 | 3", "club | d6 | 2"), "sword", *HEADER),
    (table("rock | paper", "paper | shears", "shears | paper"), "rock", *HEADER),
    (table("sword", "club"), "sword", *HEADER),
    ("field omen: dice = d66", "d66", "digits", "`d(66)`"),
    (table(" | omen", "a | 2d66"), "2d66", "digits", "`d(66)`"),
    ("field size: d6 | d66\n" + roll("d(size)"), "(size)", "digits", "`d(size.sides)`"),
    (f"threshold T(n) {{ {SIXES} }}\n" + roll("T(d56 + 10)"), "d56 + 10", "17 is in no band", "Widen"),
    ("threshold T(n) { 11..14: 1; 21..43: 2; 44..: 3 }\n" + roll("T(d66)"), "d66", "15 is in no", "Widen"),
    ("threshold T(n) { 11..16: 1; 22..66: 2 }", "22..66", "21 is in no band", "Widen"),
]


@pytest.mark.parametrize(("text", "marked", "cause", "way_out"), SLIPS)
def test_a_slip_is_an_error_with_its_cause_and_the_way_out(text, marked, cause, way_out):
    error = errors(text)[0]
    assert (error.span.text, cause in error.message, way_out in error.hint) == (marked, True, True), error


@pytest.mark.parametrize(
    "text",
    [
        "value x = min(100,200)",
        "value x = sum([1,100,200])",
        "rule clamp(n, low, high) = max(low, min(high, n))\nvalue x = clamp(5, 1,100)",
        "threshold T(n) { 100,200: 1; 1, 500: 2; else: 0 }",
        roll("sum(2d100)") + 'example "Two faces" { roll r showing 1,100 }',
        roll(TWO + "let both = a + b; count(without(both, highest(b)))"),
        roll("let a = 4d6; let b = explode(a); count(without(b, a))"),
        roll(TWO + "count(without(a, if sum(b) > 9 then b else lowest(a)))"),
        roll(TWO + "count(without(a, join(a where face == n for n in 1..2)))"),
        roll(TWO + "count((a + b) where it in b)"),
        "rule top(p: pool) = highest(p)\n" + roll("let a = 4d6; count(without(a, top(a)))"),
        "rule rest(p: pool, q: pool) = without(p, q)",
        "roll r { let a = 4d6; let b = d6; result x = count(without(a, b)); then t { set b = lowest(a) } }",
        "threshold T(n) { -5..0: 1; ..-6: 2; 1..: 3 }\n" + roll("T(d20 - 10)"),
        roll("2d6 >= 6"),
        roll("2d6 == 2"),
        roll("2d6 <= 2"),
        roll("4dF >= 1"),
        roll("sum(8d10) >= 6"),
        "roll r(target: 2..6) { result x = 8d10 >= target }",
        roll("d[-1, 0, 1] + d(8 - 2)"),
        table("arm | edge", "club | blunt"),
        table("id | edge", "club | blunt"),
        table("weapon | edge", "--- | ---", "club | blunt"),
        table("weapon | harm", "club | 2"),
        table("weapon | edge", 'club | "Blunt"'),
        table("Weapon | Edge", "club | Blunt"),
        table("weapon | loud", "club | true"),
        table("weapon | edge", "club | blunt") + "> A club is {Arms.club.edge}.",
    ],
)
def test_what_only_looks_like_a_slip_compiles(text):
    build(text)


def test_the_formatter_does_not_hide_a_separator():
    with pytest.raises(RulesError, match="1000"):
        formatted("", "value x = min(5, 1,000)\n")


@pytest.mark.parametrize(
    ("dice", "expected"),
    [
        ("d[1..3]", evenly([1, 2, 3])),
        ("d[0, 2..3, 7]", evenly([0, 2, 3, 7])),
        ("d66", evenly(D66)),
        ("D666", evenly([10 * first + last for first in D66 for last in range(1, 7)])),
        ("d44", evenly([11, 12, 13, 14, 21, 22, 23, 24, 31, 32, 33, 34, 41, 42, 43, 44])),
        ("d(66)", evenly(range(1, 67))),
        ("count(2d66 where face > 60)", {0: Fraction(25, 36), 1: Fraction(10, 36), 2: Fraction(1, 36)}),
    ],
)
def test_faces(dice, expected):
    assert rulec.odds(dice) == expected
    assert enumerate_roll(build(roll(dice)), "r", of="x") == expected


def test_dice_on_every_engine():
    holds(f"""
        table Arms {{
          |      | harm  |
          | club | d(66) |
        }}
        field spare: dice = 2d(66)
        threshold Tens(n) {{ {SIXES} }}
        roll r {{
          let die = d66
          result tens = Tens(die)
          result wide = d(Arms.club.harm) + d(spare) + d[0, 2..3]
        }}
        example "Digits" {{ roll r showing 35, 17, 1, 9, 3; expect tens == 3 and sum(wide) == 30 }}
        """)


@pytest.mark.parametrize("length", [3, 24, 25, 26, 60])
def test_a_threshold_means_the_same_at_any_length(length):
    bands = "\n".join(f"when 100 / n < {limit}: {limit}" for limit in range(1, length))
    built = build(
        f"threshold T(n) {{\nwhen n == 0: -1\n{bands}\nelse: 0\n}}\n"
        + roll("T(d[0, 100])")
        + 'example "Guarded" { roll r showing 0; expect x == -1 }'
    )
    assert_examples_replay(built)
    assert enumerate_roll(built, "r", of="x") == evenly([-1, 2])


def test_a_band_may_start_with_a_sign():
    text = (
        "threshold T(n) {\n  ..-1:   10\n  0:      20\n  +1:     30\n  +2, +3: 40\n  +4..:   50\n}\n"
        "roll r(n: number) {\n  result x = T(n)\n    + 1\n}\n"
    )
    built = build(text)
    assert [enumerate_roll(built, "r", {"n": n}, of="x") for n in range(-1, 5)] == [
        {x + 1: 1} for x in (10, 20, 30, 40, 40, 50)
    ]
    assert formatted("", text) == text


def test_a_condition_may_still_run_on_with_a_sign():
    built = build("threshold T(n) {\n when n > 1\n + 1: 1\n else: 0\n}\n" + roll("T(d3)"))
    assert enumerate_roll(built, "r", of="x") == {0: Fraction(2, 3), 1: Fraction(1, 3)}


@pytest.mark.parametrize("value", ["floor(1 / n)", "floor(0 / n)", "0 / n", "floor(0 * (1 / n))"])
def test_dividing_by_zero_is_refused(value):
    holds(f"""
        roll r(n: 0..5) {{ result x = {value} }}
        example "Zero" {{ roll r(0) refused "zero"; roll r(2); expect x == 0 }}
        """)
