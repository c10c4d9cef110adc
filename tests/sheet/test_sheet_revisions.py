"""Stored characters under revised rules."""

import random

import pytest
from rulec.targets.host.readings import LENIENT, STRICT
from rulec.targets.roll20.player import stand_in
from sheet_games import FIRST, SECOND, add_row, opened, roll
from support import build

both_readings = pytest.mark.parametrize("readings", [STRICT, LENIENT], ids=["strict", "lenient"])

THIRD = (
    SECOND.replace("version 2\n", "version 3\n", 1)
    .replace(
        "field physique: 0..10 = 1 was max(body, finesse)",
        "field might: 0..5 = 1 was physique\n    physique was max(body, finesse)",
    )
    .replace("d6 + physique", "d6 + might")
)


def first_character(readings=STRICT):
    table = opened(build(FIRST), readings=readings)
    table.run([("edit", "finesse", 7), ("edit", "motto", "Onward")])
    add_row(table, "gear", name="Rope", colour="red")
    add_row(table, "gear", name="Axe", mass=3)
    table.reorder("gear", table.rows("gear")[::-1])
    add_row(table, "pets", name="Rex")
    return table.attributes()


def column(table, section, name):
    return [table.get(f"repeating_{section}_{row}_{name}") for row in table.rows(section)]


@both_readings
def test_renames_merges_and_untouched_defaults_are_carried_once(readings):
    table = opened(build(SECOND), first_character(readings), readings)
    once = table.attributes()
    assert [once[name] for name in ("role", "dice_of_ranger", "physique", "luck")] == [
        "ranger",
        "2",
        "7",
        "30",
    ]
    assert (column(table, "kit", "name"), column(table, "kit", "weight")) == (["Axe", "Rope"], ["3", "1"])
    table.open()
    assert table.attributes() == once
    assert table.log("warning") == []


def test_what_the_rules_no_longer_know_is_shown_and_comes_back():
    second = opened(build(SECOND), first_character())
    assert {"motto: Onward", "pets: name: Rex", "Kit, Rope, colour: red"} <= set(
        second.get("rc_leftovers").split("\n")
    )
    back = opened(build(SECOND + "field motto: text\nlist pets { name: text }"), second.attributes())
    assert (back.get("motto"), column(back, "pets", "name")) == ("Onward", ["Rex"])


def test_a_skipped_version_is_carried_and_a_value_past_a_new_range_is_kept():
    table = opened(build(THIRD), first_character())
    assert (table.get("might"), table.get("rc_problems")) == ("7", "Might must be from 0 to 5, not 7.")


def test_a_character_that_only_macros_use_is_carried():
    table = stand_in(build(SECOND))
    table.create("Ada", first_character())
    table.run([("faces", [1]), ("say", "%{Ada|test}")])
    assert "Total: 8" in table.chat()[0].text
    assert table.attributes()["dice_of_ranger"] == "2"


@both_readings
def test_attributes_that_no_generated_sheet_wrote_are_carried(readings):
    old = {
        "body": 9,
        "role": "scout",
        "dice_of_scout": 4,
        "repeating_gear_-a_name": "Rope",
        "repeating_gear_-a_mass": 2,
    }
    table = opened(build(SECOND), old, readings)
    assert [table.get(name) for name in ("physique", "role", "dice_of_ranger")] == ["9", "ranger", "4"]
    assert column(table, "kit", "weight") == ["2"]


@both_readings
def test_older_rules_do_not_damage_a_newer_character(readings):
    second = opened(build(SECOND), readings=readings)
    second.run(
        [
            ("edit", "physique", 9),
            ("edit", "luck", 50),
            ("edit", "role", "ranger"),
            ("edit", "dice_of_ranger", 6),
        ]
    )
    add_row(second, "kit", name="Rope", weight=8)
    older = opened(build(FIRST), second.attributes(), readings)
    again = opened(build(SECOND), older.attributes(), readings)
    assert [again.get(name) for name in ("physique", "luck", "role", "dice_of_ranger")] == [
        "9",
        "50",
        "ranger",
        "6",
    ]
    assert column(again, "kit", "weight") == ["8"]


def test_a_carry_that_stopped_before_its_last_two_writes_does_no_harm():
    before = first_character()
    after = opened(build(SECOND), before).attributes()
    halfway = after | {name: before[name] for name in ("rc_schema", "rc_kept", "luck")}
    # Only that some carried defaults now count as entered.
    assert opened(build(SECOND), halfway).attributes() | {"rc_kept": ""} == after | {"rc_kept": ""}


def test_a_roll_does_not_stay_open_under_other_rules():
    rules = (
        "resource luck: 0..9 = 3\nroll test { result total = d6 + %d; then again { spend 1 luck; reroll } }"
    )
    table = opened(build(rules % 1))
    roll(table, "test")
    table = opened(build(rules % 2), table.attributes())
    roll(table, "test-again")
    assert (table.get("rc_notice"), table.get("luck")) == ("This roll is no longer open.", "3")


def test_a_stored_roll_that_cannot_be_worked_out_again_is_closed():
    built = build("roll test { result total = d6; then again { reroll } }")
    table = opened(built)
    roll(table, "test")
    table.seed({"rc_roll": table.get("rc_roll").replace("tray", "cup")})
    roll(table, "test-again")
    assert table.get("rc_notice") == "This roll is no longer open."


def test_random_chains_of_renames_lose_nothing():
    rng = random.Random(6)
    histories = [[f"field{n}"] for n in range(5)]

    def rules():
        lines = [
            f"field {now}: 0..99" + (f" was {' or '.join(old)}" if old else "") for now, *old in histories
        ]
        return build("\n".join(lines))

    stored = {}
    values = [str(rng.randint(1, 99)) for _ in histories]
    for version in range(10):
        if version == 0 or rng.random() < 0.6:
            table = opened(rules(), stored, rng.choice([STRICT, LENIENT]))
            if version:
                assert [table.get(now) for now, *_ in histories] == values
            values = [str(rng.randint(1, 99)) for _ in histories]
            table.run([("edit", now, value) for (now, *_), value in zip(histories, values, strict=True)])
            stored = table.attributes()
        for history in rng.sample(histories, 2):
            # A name may come back, while its old attribute still holds a stale value.
            name = history.pop() if len(history) > 1 and rng.random() < 0.4 else f"{history[0]}x{version}"
            history.insert(0, name)
