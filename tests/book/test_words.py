import re
from typing import get_args

import pytest
from programs import program
from support import build

from rulec.model import Apply, Op
from rulec.words import English, Voice

WORLD = """
table Stat {
  |       | start | crits  |
  | might | 2     | 19..20 |
  | wits  | 1     | 1, 3   |
}
table Weather {
  |      | wet   |
  | sun  | false |
  | rain | true  |
}
field level: 1..10 = 1
field cursed: flag
field score[Stat]: 0..5
field wounds[1..level]: none | broken
field grit_die: d4 | d6 = d6
field weapon: dice = d8
resource luck: 0..3 = 3
list tools { name: text, weight: 0..9, heavy: flag }
"""
ROLL = "roll test(stat: Stat, other: none | Stat, size: 1..6, wide: number) { let pool = 8d10\n"

IDIOMS = {
    "count(pool where face >= 5)": "Count the dice in the pool that show 5 or more.",
    "count(pool where face in 5..6)": "Count the dice in the pool that show 5 or 6.",
    "count(pool where not (face < 3))": "Count the dice in the pool that show 3 or more.",
    "count(pool where face in stat.crits)": "Count the dice in the pool that show one of the stat’s crits.",
    "count(6d6 where face == 6)": "Throw 6d6. Count the dice that show 6.",
    "count(pool where face == 1) == 0": "Yes, if no die in the pool shows 1.",
    "count(pool where face == 6) >= 2": "Yes, if at least two dice in the pool show 6.",
    "sum(highest(4d6, 3))": "Throw 4d6. Keep the three highest. Then add them up.",
    "2d6 + level": "Throw 2d6 and add your level.",
    "(size)d6": "Throw as many d6s as the size.",
    "4dF": "Throw four dice marked -1, 0 and 1.",
    "d8 + 2d6": "Throw a d8 and 2d6.",
    "d(grit_die)": "Throw your grit die.",
    "d(weapon)": "Throw the dice of your weapon.",
    "weapon.bonus": "Take the bonus of your weapon.",
    "2d(Weather)": "Throw two weather dice.",
    "join(d6 for s in Stat)": "For each stat, throw a d6.",
    "explode(3d6, on: 6, limit: 2)": "Throw 3d6. Whenever a die shows 6, throw another like it into the "
    "pool, up to 2 extra throws for any one die.",
    "compound(d6, limit: 1)": "Throw a d6. Whenever a die shows its top face, throw it again and add the "
    "new face to it, up to 1 extra throw for any one die.",
    "reroll(2d6, on: 1)": "Throw 2d6. Reroll each die that shows 1 once, and keep its new face.",
    "without(pool, highest(pool))": "Take the pool apart from the highest die in the pool.",
    "count(pairs(pool, 2d6) where left > right)": "Count the pairs (highest with highest) of the pool "
    "(left) and 2d6 (right) that have a left of more than that pair’s right.",
    "compare(pool, 2d6)": "Take 1 for a win, −1 for a loss or 0 for a tie of the pool against 2d6, by the "
    "highest and then the next.",
    "reroll(2d6, on: 1, limit: 5)": "Throw 2d6. Reroll each die that shows 1 until it shows something else, "
    "up to 5 times for any one die.",
    "cancel(pool, highest(pool))": "Take the pool, less one equal die for each die in the highest die in "
    "the pool.",
    "nth(highest(pool, 3), 2)": "Take the second highest die in the pool.",
    "count(sets(pool) where it.size >= 2)": "Count the sets of equal faces in the "
    "pool that have a size of 2 or more.",
    "count(runs(pool))": "Count the runs of consecutive faces in the pool.",
    "floor((level - 10) / 2)": "Take your level minus 10, halved, rounded down.",
    "ceil(level / 2) + size": "Take half your level, rounded up, plus the size.",
    "1 + ceil(level / 4)": "Take a quarter of your level, rounded up, plus 1.",
    "round(level / 7)": "Take your level divided by 7, rounded to the nearest whole number, halves upward.",
    "(level + 1) * size": "Take your level plus 1, times the size.",
    "level + 2 * size": "Take your level plus twice the size.",
    "level - (size - luck)": "Take your level minus the size plus your luck.",
    "level mod 3": "Take the remainder when your level is divided by 3.",
    "-level": "Take your level with the sign reversed.",
    "abs(level - size)": "Take the gap between your level and the size.",
    "max(0, level - size)": "Take your level minus the size, but at least 0.",
    "min(level, size)": "Take the lower of your level and the size.",
    "wide * wide": "Take the wide times the wide.",
    "score.wits": "Take your Wits score.",
    "score[other]": "Take your score for the other.",
    "sum(score)": "Add up your score entries.",
    "sum(tools.weight)": "Add up the weight of each entry in your tools.",
    "count(wounds where it == broken)": "Count the entries in your wounds that are Broken.",
    "count((1..size) where it > 2)": "Count the numbers N from 1 to the size that are more than 2.",
    "any(t.heavy for t in tools)": "Yes, if at least one entry in your tools is marked heavy.",
    "not all(t.heavy for t in tools)": "Yes, if at least one entry in your tools is not marked heavy.",
    "not (cursed and level > 2)": "Yes, if you are not cursed or your level is 2 or less.",
    "cursed or level > 2": "Yes, if you are cursed or your level is more than 2.",
    "3 < level": "Yes, if your level is more than 3.",
    "level <= size and size != 2": "Yes, if your level is no more than the size and the size is not 2.",
    "level not in [1, 2]": "Yes, if your level is neither 1 nor 2.",
    "position(stat)": "Take the row number of the stat.",
    "step(grit_die, 1)": "Take your grit die, moved one step onward but not past the end.",
    "Stat[size]": "Take the row of the stat table given by the size.",
    "if cursed then 1 else level": "Take 1 if you are cursed, and otherwise your level.",
    '"Level {level}"': "Take “Level X”, where X is your level.",
}


@pytest.fixture(scope="module")
def idioms():
    lets = "\n".join(f"let told_{number} = {source}" for number, source in enumerate(IDIOMS))
    game = build(f"{WORLD}{ROLL}{lets} }}").game
    return game, {source: game.rolls["test"].lets[f"told_{n}"].value for n, source in enumerate(IDIOMS)}


@pytest.mark.parametrize("source", IDIOMS)
def test_an_expression_is_told_in_its_idiom(idioms, source):
    game, values = idioms
    english = English(game)
    with english.about(game.rolls["test"]):
        assert str(english.instruction(values[source])) == IDIOMS[source]


def test_every_operation_has_an_idiom_above(idioms):
    used = {part.op for value in idioms[1].values() for part in value.walk() if isinstance(part, Apply)}
    assert set(get_args(Op)) - used == {"fill", "dice_alone"}  # neither is written by a designer


def outline(line):
    return [line.text, *map(outline, line.items)]


def told(source):
    game = build(f"{WORLD}{ROLL}let told = {source} }}").game
    english = English(game)
    with english.about(game.rolls["test"]):
        return outline(english.step(game.rolls["test"].lets["told"]))


def test_cases_within_cases_are_nested_lists():
    assert told("if cursed then (if level > 2 then 2d6 else d6) else if size == 1 then d4 else d8") == [
        "Told: go by the first of these that fits:",
        [
            "If you are cursed, it depends:",
            ["If your level is more than 2, throw 2d6."],
            ["Otherwise, throw a d6."],
        ],
        ["If the size is 1, throw a d4."],
        ["Otherwise, throw a d8."],
    ]


def test_a_sum_with_a_condition_is_a_list():
    assert told("level - (if cursed then 2 else 0)") == [
        "Told:",
        ["Start with your level."],
        ["If you are cursed, subtract 2."],
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("max(sum((size + 2)d6), luck)", "max(sum((size)d6) + 2, luck)"),
        ("sum(highest(pool, size + 2))", "sum(highest(pool, size)) + 2"),
        ("level - max(size - 3, 0)", "max(level - size - 3, 0)"),
        ("floor((level + size) / 2)", "floor(level / 2) + size"),
        ("level * (size + 2)", "level * size + 2"),
        ("cursed and (level > 2 or size > 2)", "(cursed and level > 2) or size > 2"),
    ],
)
def test_brackets_that_matter_change_the_words(one, other):
    first, second = (re.sub(r"[^\w ]", "", str(told(source))) for source in (one, other))
    assert first != second


def test_a_long_chain_of_cases_stays_one_list():
    bands = "; ".join(f"{number}: {number * 3}" for number in range(60))
    game = build(f"threshold Steps(n) {{ {bands}; else: -1 }}\nvalue shown = Steps(3)").game
    line = English(game).rule(game.rules["Steps"])
    assert [item.text for item in line.items] == [
        *(f"If the n is {number}, use {number * 3}." for number in range(60)),
        "Otherwise, use -1.",
    ]


def test_deep_nesting_is_told_without_nested_brackets():
    source = "level"
    for _ in range(12):
        source = f"floor(size / max(1, luck + {source}))"
    words = str(told(source))
    assert words.count("rounded down") == 12
    assert not re.search(r"\([^)]*\(", words)


def test_the_designers_words_pass_through_the_voice():
    class Loud(Voice):
        def text(self, words):
            return words.replace("<", "[less]")

    game = build("""
        table Kind "k<" {
          |   | label | cost "c<" |
          | a | "a<"  | 1         |
        }
        field kind "f<": Kind
        list things "l<" { name "n<": text }
        roll test(choice "i<": Kind) {
          require kind == a else "r<"
          result total "t<" = d6 + choice.cost + count(Kind where cost > 0)
          say "s< {total}" when taken(again) > 0
          add things(name: "x<")
          then again "u<" { reroll }
        }
    """).game
    english, roll = English(game, Loud()), game.rolls["test"]
    with english.about(roll):
        lines = [english.slot(game.fields["kind"]), *english.steps(roll.steps)]
    words = " ".join(map(str, lines))
    assert "<" not in words
    assert set(re.findall(r"(\w)\[less\]", words.lower())) == set("kcaflnirtsxu")


@pytest.mark.parametrize("seed", range(25))
def test_generated_programs_are_told_without_source_code(seed):
    _, built = program(seed)
    page = built.files("markdown")["docs/index.md"]
    words = re.sub(r"<a id=.*?</a>|\]\([^)]*\)|“.*?”", "", page)
    assert not re.findall(r"==|!=|<=|>=|\w\.\.|\w\(|\w_\w|\([^)\n]*\(|\bTrue\b|\bFalse\b", words)
