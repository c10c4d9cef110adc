"""The laws of a roll hold in the odds. Each figure is worked out by hand, and found without the engine."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from support import build

from rulec.check import analyse_line
from rulec.engine import Engine
from rulec.model import Field, Number
from rulec.probability import Budget, Calculator
from rulec.probability.playing import Play

LIMIT = 20  # of extra dice for each first die
SIXTH = Fraction(1, 6)
LUCK = Field(Number(0, 9), "luck")


@pytest.fixture(autouse=True)
def no_enumeration(monkeypatch):
    monkeypatch.delattr(Play, "enumerated")


def odds(steps, *policies, of="n"):
    built = build(f"resource luck: 0..9 = 3\nresource xp: 0..9 = 0\nroll main {{ {steps} }}")
    taken = [built.analysis.policy("main", policy) for policy in policies]
    return Calculator(built.engine).odds("main", of, (), taken, Budget(2_000_000))


def over(score, *sides):
    """The chances of `score(faces…)` for dice of these sizes."""
    ways = Counter(score(*faces) for faces in product(*[range(1, size + 1) for size in sides]))
    return {value: Fraction(count, ways.total()) for value, count in ways.items()}


def mean_extra(worth, depth=0):
    """Of an exploding d6 at this depth, with all that it explodes into."""
    own = Fraction(sum(map(worth, range(1, 7))), 6)
    return own * sum(SIXTH**more for more in range(LIMIT - depth + 1))


@pytest.mark.parametrize("dice", ["pool", "base", ""])
def test_a_pool_that_is_built_in_steps_is_thrown_again_whole(dice):
    steps = f"let base = 2d6; let pool = explode(base); result n = sum(pool); then push {{ reroll {dice} }}"
    found = odds(steps, "push if n < 4")
    assert found[2] == Fraction(3, 36) * Fraction(1, 36)
    assert found[7] == Fraction(4, 36) * (1 + Fraction(3, 36))  # a 6 and a 1 explode past 7


def test_a_filter_is_worked_out_anew():
    found = odds(
        "let hits = 4d6 where face >= 5; result n = count(hits); then again { reroll hits }", "again"
    )
    assert (found.mean, found[4]) == (Fraction(4, 9), Fraction(1, 9) ** 4)


def test_the_highest_die_is_chosen_anew():
    found = odds("let die = highest(2d20); result n = sum(die); then again { reroll die }", "again")
    assert found == over(lambda a, b, new: max(min(a, b), new), 20, 20, 20)


def test_a_die_that_is_turned_to_its_top_face_explodes():
    steps = "let pool = explode(d6); result n = count(pool); then lift { turn pool where face == 1 to 6 }"
    assert odds(steps, "lift")[1] == Fraction(4, 6)


def test_a_dropped_die_takes_its_extra_dice_with_it():
    steps = "let pool = explode(2d6); result n = count(pool); then lose { drop pool where face == 6 }"
    assert odds(steps, "lose") == over(lambda a, b: (a < 6) + (b < 6), 6, 6)
    assert odds(steps.replace("pool where face == 6", "highest(pool)"), "lose")[1] == 1 - SIXTH**2


def test_rerolled_dice_explode_as_far_as_their_depth_allows():
    steps = "let pool = explode(8d6); result n = count(pool where face >= 5)"
    found = odds(f"{steps}; then misses {{ reroll pool where face < 5 }}", "misses")
    per_depth = [Fraction(2, 6) + Fraction(4, 6) * mean_extra(lambda f: f >= 5, d) for d in range(LIMIT + 1)]
    assert found.mean == 8 * sum(SIXTH**depth * mean for depth, mean in enumerate(per_depth))
    assert max(found) == 8 * (LIMIT + 1)


def test_the_lowest_of_an_exploding_pool_explodes_again():
    steps = (
        "let pool = explode(2d6); result n = count(pool where face >= 4); then worst { reroll lowest(pool) }"
    )
    found = odds(steps, "worst")
    # No hit is left only if both dice miss, and the new face too.
    assert found[0] == Fraction(1, 8)
    assert max(found) == 2 * (LIMIT + 1)


def test_a_rerolled_die_compounds_again():
    found = odds(
        "let pool = compound(d6); result n = sum(pool); then low { reroll pool where face < 3 }", "low"
    )
    assert found[8] == SIXTH**2 * (1 + Fraction(2, 6))


def test_bought_dice_are_thrown_again_and_dropped_dice_stay_dropped():
    steps = "let pool = 2d6; result n = sum(pool); then buy { add d4 to pool }; then again { reroll pool }"
    steps += "; then shed { drop first(pool) }"
    assert odds(steps, "buy", "again") == over(lambda *faces: sum(faces), 6, 6, 4)
    assert odds(steps, "shed", "again") == over(lambda face: face, 6)


def test_added_dice_join_a_pool_that_has_been_set():
    steps = "let pool = 2d6; result n = sum(pool); then swap { set pool = d8 }; then buy { add d4 to pool }"
    assert odds(steps, "swap", "buy") == over(lambda *faces: sum(faces), 8, 4)


def test_added_dice_pass_the_filter_and_do_not_explode():
    steps = "let hits = explode(2d6) where face >= 5; result n = count(hits); then more { add 2d6 to hits }"
    assert odds(steps, "more").mean == 2 * mean_extra(lambda face: face >= 5) + Fraction(2, 3)


def test_a_later_throw_stands_while_it_is_the_same_throw():
    steps = "let hit = d4; let damage = if hit == 4 then 2d3 else d3; result n = sum(damage)"

    def harm(hit, one, a, b, new_hit, new_one, new_a, new_b):
        if (first := a + b if hit == 4 else one) > 2 or (hit == 4) == (new_hit == 4):
            return first
        return new_a + new_b if new_hit == 4 else new_one

    assert odds(f"{steps}; then lucky {{ reroll hit }}", "lucky if n <= 2") == over(
        harm, 4, 3, 3, 3, 4, 3, 3, 3
    )


def test_a_throw_stands_beside_one_that_changes_its_size():
    steps = "let size = 2d2; let pool = join(d(4 * x.face) for x in size); result n = sum(first(pool))"
    steps += "; then again { reroll size }"

    def first(size, four, eight, new_size, new_four, new_eight):
        old = four if size == 1 else eight
        return old if old > 2 or size == new_size else new_four if new_size == 1 else new_eight

    assert odds(steps, "again if n <= 2") == over(first, 2, 4, 8, 2, 4, 8)


def test_a_follow_up_with_no_dice_to_work_on_costs_nothing():
    steps = "let pool = 2d6; result n = sum(pool); then misses { spend 1 luck; reroll pool where face < 4 }"
    assert odds(steps, "misses", of=LUCK) == {2: Fraction(3, 4), 3: Fraction(1, 4)}


def test_a_follow_up_redoes_the_changes_that_it_alters():
    steps = "let die = d6; result n = sum(die); gain 1 luck when n < 4; then again { reroll die }"
    assert odds(steps, "again if n < 4", of=LUCK) == {3: Fraction(3, 4), 4: Fraction(1, 4)}


def test_a_follow_up_can_spend_what_the_roll_has_earned_and_that_closes_another():
    steps = "let die = d6; result n = sum(die); gain 1 xp when n < 4"
    steps += "; then learn { spend 1 xp; gain 1 luck }; then again { reroll die }"
    assert odds(steps, "learn", of=LUCK) == {3: Fraction(1, 2), 4: Fraction(1, 2)}
    assert odds(steps, "learn", "again if n < 4") == over(lambda face: face, 6)


def test_costs_are_added_up_even_if_the_dice_may_spare_them():
    steps = "result n = sum(d6); spend 2 luck; let extra = boost when n == 1"
    found = odds(f"{steps} }}\nroll boost {{ spend 2 luck; result m = 1")
    assert found.refusals == {"Not enough Luck: this costs 4 and you have 3.": 1}


def test_a_change_stops_at_the_ends_of_its_range():
    assert odds("result n = sum(d6); set luck = 2 * n", of=LUCK) == over(lambda face: min(9, 2 * face), 6)


def test_gain_never_lowers():
    assert odds("result n = sum(d6); gain n - 4 luck", of=LUCK) == over(lambda face: 3 + max(0, face - 4), 6)


def test_a_condition_reads_the_character_as_the_roll_has_left_it():
    steps = "let bonus = 0; let die = d4; result n = die + bonus; lose die luck; then aid { set bonus = 10 }"
    assert odds(steps, "aid if luck == 0") == over(lambda face: face + 10 if face >= 3 else face, 4)


def test_a_count_of_a_filter_counts_what_passes():
    engine = Engine(analyse_line("count((x.face > 4 for x in 3d6) where not it)").checked())
    assert Calculator(engine).odds("roll", "value").mean == 2
