"""Editing a character."""

import pytest
from rulec.targets.host.readings import LENIENT, STRICT
from rulec.targets.roll20.player import stand_in
from sheet_games import add_row, everything, opened, roll
from support import build, game

both_readings = pytest.mark.parametrize("readings", [STRICT, LENIENT], ids=["strict", "lenient"])


def shown(table, *names):
    return table.run([("get", name) for name in names])


def test_derived_values_are_right_before_the_worker_has_run():
    table = stand_in(everything())
    table.create()
    assert shown(table, "vigor", "vigor_max", "bonus_wits", "share", "load_max", "secret") == [
        "4",
        "4",
        "-1",
        "4",
        "12",
        "7",
    ]


@both_readings
def test_opening_stores_every_default(readings):
    stored = opened(everything(), readings=readings).attributes()
    assert [stored[name] for name in ("level", "stat_might", "vigor", "vigor_max", "veteran", "kind")] == [
        "2",
        "1",
        "4",
        "4",
        "0",
        "hero",
    ]


@both_readings
@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("", "Level can't be blank."),
        ("abc", "Level must be a whole number, not 'abc'."),
        ("2.5", "Level must be a whole number, not '2.5'."),
        ("1e3", "Level must be a whole number, not '1e3'."),
        ("11", "Level must be from 1 to 10, not 11."),
    ],
)
def test_a_bad_number_is_turned_back(readings, typed, reason):
    table = opened(everything(), {"level": 5}, readings)
    table.edit("level", typed)
    assert shown(table, "level", "rc_note_level_") == ["5", reason]
    table.edit("level", " +6 ")
    assert shown(table, "level", "rc_note_level_", "vigor_max") == ["6", "", "8"]


@both_readings
def test_the_first_edit_of_a_sheet_that_was_never_opened_is_judged_too(readings):
    table = stand_in(everything(), readings._replace(opened_on_create=False))
    table.create()
    table.write("luck", -1)
    assert table.get("luck") == "3"


def test_an_edit_that_breaks_a_rule_is_turned_back_but_a_broken_character_can_be_mended():
    table = opened(everything(), {"stat_might": 5, "stat_wits": 5})
    assert shown(table, "stat_might", "rc_problems") == ["5", "Your stats pass your level."]
    assert roll(table, "advantage") is None
    assert table.get("rc_notice") == "Your stats pass your level."
    table.run([("edit", "stat_might", 2), ("edit", "stat_wits", 2)])
    assert shown(table, "stat_might", "stat_wits", "rc_problems") == ["2", "2", ""]
    table.edit("stat_wits", 3)
    assert shown(table, "stat_wits", "rc_note_stat_") == ["2", "Your stats pass your level."]


@both_readings
def test_a_resource_follows_its_maximum_down_and_the_sheet_says_so(readings):
    table = opened(everything(), readings=readings)
    calls = table.run([("calls",), ("edit", "level", 1), ("calls",)])[-1]
    assert shown(table, "level", "vigor", "rc_note_level_", "rc_problems") == [
        "1",
        "3",
        "Vigor is lowered from 4 to 3.",
        "",
    ]
    assert (calls["getAttrs"], calls["setAttrs"]) == (1, 1)
    assert roll(table, "advantage")


def test_removing_a_row_lowers_a_resource_too():
    table = opened(build("list spells { name: text }\nresource slots: 0..count(spells) = 0"))
    add_row(table, "spells", name="Light")
    table.edit("slots", 1)
    table.remove_row("spells", *table.rows("spells"))
    assert shown(table, "slots", "rc_note_spells_") == ["0", "Slots is lowered from 1 to 0."]


def test_another_value_that_is_pushed_out_of_its_range_is_kept_and_flagged():
    table = opened(build("field level: 1..9 = 4\nfield rank: 0..level = 4\naction demote { set rank = 1 }"))
    table.edit("level", 3)
    assert shown(table, "level", "rank", "rc_note_rank_") == ["3", "4", "Rank must be from 0 to 3, not 4."]
    roll(table, "demote")
    assert shown(table, "rank", "rc_problems") == ["1", ""]


def test_an_unreadable_stored_value_is_kept_and_stops_rolls():
    table = opened(everything(), {"luck": "lots", "kind": "ghost"})
    assert shown(table, "luck", "kind") == ["lots", "ghost"]
    assert "Luck must be a whole number, not 'lots'." in table.get("rc_problems")
    assert roll(table, "advantage") is None
    table.run([("edit", "luck", 1), ("edit", "kind", "foe")])
    assert shown(table, "rc_problems", "rc_leftovers") == ["", ""]


def test_a_value_that_the_rules_refuse_shows_no_number():
    table = opened(everything())
    table.edit("luck", 0)
    assert shown(table, "share", "rc_hint_luck_") == ["?", "You are out of luck."]


@both_readings
def test_rows_have_values_reminders_and_rules(readings):
    table = opened(everything(), readings=readings)
    anvil = add_row(table, "gear", weight=9)
    assert shown(table, f"{anvil}bulk", f"{anvil}rc_hint", f"{anvil}charges", "load") == [
        "18",
        "That is heavy.",
        "3",
        "9",
    ]
    rope = add_row(table, "gear", name="Rope", weight=4)
    assert shown(table, f"{rope}weight", f"{rope}rc_note", "load") == [
        "1",
        "You can't carry that much.",
        "10",
    ]


@both_readings
def test_adding_or_removing_a_row_is_turned_back_if_it_breaks_a_rule(readings):
    table = opened(everything(), readings=readings)
    add_row(table, "gear", name="Anvil", weight=9)
    add_row(table, "gear", weight=3)
    add_row(table, "gear", name="Straw")
    assert (len(table.rows("gear")), table.get("rc_note_gear_")) == (2, "You can't carry that much.")
    table.edit("veteran", True)
    for row in reversed(table.rows("gear")):
        table.remove_row("gear", row)
    [kept] = table.rows("gear")
    assert shown(table, f"repeating_gear_{kept}_name", "load", "rc_note_gear_") == [
        "Anvil",
        "9",
        "A veteran has some gear.",
    ]


def test_an_edit_is_one_read_and_one_write_with_200_rows():
    rows = {f"repeating_stunts_-row{n:03}_name": f"Stunt {n}" for n in range(200)}
    table = opened(game("surd"), rows)
    for name, value in [("level", 5), ("level", 99), ("repeating_stunts_-row150_magic", True)]:
        calls = table.run([("calls",), ("edit", name, value), ("calls",)])[-1]
        assert (calls["getAttrs"], calls["setAttrs"], calls["startRoll"]) == (1, 1, 0)
    assert shown(table, "level", "magic_dice_max") == ["5", "1"]


def test_a_column_and_a_field_may_share_a_name():
    table = opened(build("field size: 1..3 = 2\nlist pets { size: 1..9 }"))
    pet = add_row(table, "pets", size=7)
    assert shown(table, "size", f"{pet}size", "rc_note_size_") == ["2", "7", ""]


def test_a_default_that_cannot_be_worked_out_is_left_to_the_player():
    table = opened(build("field size: 0..9 = 2\nfield share: 0..12 = floor(12 / size)"), {"size": 0})
    assert table.get("rc_problems") == "Share must be a whole number, not '?'."
    table.edit("share", 5)
    assert shown(table, "share", "rc_problems") == ["5", ""]


def test_a_tab_that_is_no_longer_shown_gives_way():
    rules = 'field mage: flag = true\nsheet { tab "Magic" when mage { "Spells" }; tab "Main" { mage } }'
    table = opened(build(rules))
    assert table.get("rc_tab_1") == "1"
    table.edit("mage", False)
    assert table.get("rc_tab_1") == "2"


@both_readings
@pytest.mark.parametrize(("typed", "kept"), [(2, "2"), (99, "4")])
def test_an_edit_made_while_a_roll_is_in_flight_comes_after_it(readings, typed, kept):
    rules = (
        "resource luck: 0..9 = 5\nresource xp: 0..9 = 0\nroll test { spend 1 luck; gain 1 xp; result n = d6 }"
    )
    table = opened(build(rules), readings=readings)
    table.run([("in_flight", "edit", "luck", typed), ("click", "test")])
    assert shown(table, "luck", "xp") == [kept, "1"]


@both_readings
def test_a_row_that_is_edited_or_removed_while_its_roll_is_in_flight_stays_so(readings):
    rules = "list wands { name: text, uses: 0..9 = 5\nroll zap { spend 1 uses; result n = d6 } }"
    table = opened(build(rules), readings=readings)
    row = add_row(table, "wands", name="Ash")
    table.run([("in_flight", "edit", f"{row}uses", 9), ("click", f"{row}zap")])
    assert table.get(f"{row}uses") == "9"
    table.run([("in_flight", "remove_row", "wands", table.rows("wands")[0]), ("click", f"{row}zap")])
    assert table.rows("wands") == []
