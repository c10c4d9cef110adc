"""A column whose default reads another column follows it, until something is entered in it."""

import json
from fractions import Fraction
from functools import cache

from commands import rulec
from rulec.targets.roll20.player import stand_in
from sheet_support import assert_agrees, assert_examples_replay
from support import build

from rulec.model import OddsTable
from rulec.probability import Calculator, table_odds

GAME = """
table Item {
  |        | weight | shots |
  | sword  | 3      | 0     |
  | dagger | 1      | 0     |
  | bow    | 2      | 6     |
  | sling  | 0      | 9     |
  | anvil  | 50     | 0     |
}
field strain: 0..99
list gear {
  kind: Item
  name: text = kind.label
  weight: 0..20 = kind.weight
  ammo: 0..9 = kind.shots

  roll morph {
    let die = d2
    set kind = if die == 1 then bow else sling
    lose 1 ammo
    gain weight strain
    then again { reroll }
  }

  roll risk {
    let die = d2
    drop row when die == 1
    then retry { reroll }
  }

  roll forage {
    let die = d6
    gain die ammo when die > 3
    then anew { reroll }
  }

  action restring { set kind = bow }
  action blunt { set kind = dagger }
}

action buy { add gear(kind: anvil) }

roll dig {
  let die = d2
  add gear(kind: anvil) when die == 1
  then deeper { reroll }
}

example "A new row follows as far as its range allows, and goes on following" {
  action buy
  roll dig showing 1
  then deeper showing 1
  expect sum(gear.weight) == 40
  action blunt(1)
  action blunt(2)
  expect sum(gear.weight) == 2
}

example "So does a given row" {
  given gear(kind: anvil)
  expect sum(gear.weight) == 20
  action blunt(1)
  given gear(kind: anvil)
  expect sum(gear.weight) == 21
}

example "A follow-up redoes what has followed" {
  given gear(kind: sword)
  roll morph(1) showing 1
  expect "{gear}" == "Bow" and sum(gear.ammo) == 5 and strain == 2
  then again showing 2
  expect "{gear}" == "Sling" and sum(gear.ammo) == 8 and strain == 0
  action blunt(1)
  expect "{gear}" == "Dagger" and sum(gear.ammo) == 8 and sum(gear.weight) == 1
}

example "A change that is undone leaves the default of the new kind" {
  given gear(kind: sword)
  roll forage(1) showing 4
  action restring(1)
  expect sum(gear.ammo) == 4
  then anew showing 1
  expect sum(gear.ammo) == 6
}

example "A row that comes back still follows" {
  given gear(kind: sword)
  roll risk(1) showing 1
  then retry showing 2
  action blunt(1)
  expect "{gear}" == "Dagger"
}
"""


@cache
def catalogue():
    return build(GAME)


def told(row):
    return row.name, row.weight


def test_edits_with_a_save_between_each():
    engine = catalogue().engine
    hero = engine.character()
    hero.update(gear=[{"kind": "sword"}])
    for edit, expected in [
        ({"kind": "dagger"}, ("Dagger", 1)),
        ({"kind": "anvil"}, ("Anvil", 20)),
        ({"name": "Anvil"}, ("Anvil", 20)),
        ({"kind": "bow"}, ("Anvil", 2)),
        ({"kind": "sword", "weight": 7}, ("Anvil", 7)),
        ({"kind": "dagger"}, ("Anvil", 7)),
    ]:
        assert hero.update_row(hero.gear[0], **edit) == []
        hero = engine.character(saved=json.loads(json.dumps(hero.to_dict())))
        assert told(hero.gear[0]) == expected


def test_an_added_row_follows_as_far_as_its_range_allows():
    hero = catalogue().engine.character()
    assert hero.update(gear=[{"kind": "anvil"}]) == []
    assert told(hero.gear[0]) == ("Anvil", 20)
    hero.update_row(hero.gear[0], kind="bow")
    assert told(hero.gear[0]) == ("Bow", 2)


def test_values_with_no_record_count_as_entered():
    hero = catalogue().engine.character(saved={"fields": {"gear": [{"kind": "sword", "weight": 3}]}})
    hero.update_row(hero.gear[0], kind="dagger")
    assert told(hero.gear[0]) == ("Dagger", 3)


def test_at_the_terminal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game.rules").write_text(GAME)
    for words in ("new", "add gear kind=sword", "set gear.Sword.kind=bow", "set gear.Bow.weight=9"):
        verb, _, rest = words.partition(" ")
        rulec(f"character {verb} game.rules ada.json {rest}")
    rulec("roll game.rules blunt row=Bow --character ada.json --save")
    rulec("character set game.rules ada.json gear.Dagger.kind=sling")
    [row] = json.loads((tmp_path / "ada.json").read_text())["fields"]["gear"]
    assert row == {"kind": "sling", "name": "Sling", "weight": 9, "ammo": 9}


def test_on_the_sheet():
    table = stand_in(catalogue())
    table.create("Ada")
    table.open()
    row = f"repeating_gear_{table.add_row('gear')}_"
    for column, value, expected in [
        ("kind", "bow", ("Bow", "2")),
        ("kind", "dagger", ("Dagger", "1")),
        ("name", "Sting", ("Sting", "1")),
        ("weight", "99", ("Sting", "1")),
        ("kind", "sword", ("Sting", "3")),
        ("weight", "0", ("Sting", "0")),
        ("kind", "bow", ("Sting", "0")),
    ]:
        table.edit(row + column, value)
        table.open()
        assert (table.get(f"{row}name"), table.get(f"{row}weight")) == expected


def test_every_target_agrees():
    assert_examples_replay(catalogue())
    for played in catalogue().examples.values():
        assert (
            catalogue().replay("javascript", played.turns) == catalogue().replay("python", played.turns) == []
        )
    assert_agrees(catalogue(), rolls=60)


def test_the_odds_follow_too():
    built = build(GAME + 'odds "O" of morph by kind in [sword] { then again if die == 1; show strain }')
    [table] = [entry for entry in built.game.entries() if isinstance(entry, OddsTable)]
    [cell] = table_odds(Calculator(built.engine), table)
    assert dict(cell.odds[0]) == {0: Fraction(3, 4), 2: Fraction(1, 4)}
