"""`rulec character`, and `rulec roll --save`."""

import json
import subprocess
from pathlib import Path

import pytest
from commands import RULEC, contents, rulec

RULES = """
system "Camp"
field level: 1..5 = 1
field score[bold | sly]: 0..3 = 1
field tired: flag
resource hp: 0..10 = 4
resource mana: 0..level * 2 = level * 2
field coins: 0..99 = 0
require sum(score) <= 3 else "Only 3 points."
value double[Side] = level * 2
table Side { | | n |
  | left | 1 |
}
list gear { name: text, weight: 0..9 = 1 }
require sum(gear.weight) <= 10 else "Too heavy."
action rest { set hp = 10; set tired = false; set score[sly] = 2 }
action earn { gain 1 coins }
roll gamble {
  let die = d6
  set hp = 10 when die == 6
  then again { reroll die }
}
""".replace("{ | |", "{\n  | |")
ASH = "camp.rules ash.json"


@pytest.fixture(autouse=True)
def ash(folder):
    (folder / "camp.rules").write_text(RULES, encoding="utf-8")
    rulec(f"character new {ASH} name=Ash level=3")
    return folder / "ash.json"


def saved(path="ash.json"):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def fields(path="ash.json"):
    return json.loads(rulec(f"character show camp.rules {path} --json").stdout)["fields"]


def test_a_character_is_made_edited_and_shown():
    assert (saved()["name"], fields()["mana"]) == ("Ash", 6)
    for row in ("name='St. Elmo' weight=6", "name=Rope", "name=Rope weight=3"):
        rulec(f"character add {ASH} gear {row}")
    rulec(
        f"character set {ASH} gear.2.weight=5 'gear.St. Elmo.weight=2' score.bold=3 score.sly=0 --name Éowyn"
    )
    assert rulec(f"character set {ASH} level=2").stdout.splitlines() == ["level: 3 → 2", "mana: 6 → 4"]
    rulec(f"character remove {ASH} gear 3")
    shown = [" ".join(line.split()) for line in rulec(f"character show {ASH}").stdout.splitlines()]
    assert shown[0] == "Éowyn (Camp)"
    assert {"score bold=3 sly=0", 'gear 1. name="St. Elmo" weight=2', "2. name=Rope weight=5"} < set(shown)
    assert "double left=4" in shown and len(fields()["gear"]) == 2


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"new {ASH}", "already exists"),
        ("new camp.rules other.json score.bold=3", "Only 3 points"),
        ("new camp.rules other.json level=9", "from 1 to 5"),
        ("set camp.rules other.json level=2", "character new"),
        (f"set {ASH} coins=1 score.bold=3", "Only 3 points"),
        (f"set {ASH} levle=2", "Did you mean `level`"),
        (f"set {ASH} gear=Axe", "character add"),
        (f"set {ASH} gear.3.weight=1", "no row `3`"),
        (f"set {ASH} gear.1.wieght=1", "Did you mean `weight`"),
        (f"add {ASH} gear weight=9", "Too heavy"),
        (f"add {ASH} gaer", "Did you mean `gear`"),
        (f"remove {ASH} gear Rope", "more than one"),
        ("new camp.rules .", "is a folder"),
    ],
)
def test_a_refused_edit_changes_nothing(folder, line, words):
    for _ in range(2):
        rulec(f"character add {ASH} gear name=Rope")
    before = contents(folder)
    assert words in rulec(f"character {line}", 1).stderr
    assert contents(folder) == before


def test_a_broken_character_is_shown_and_mended_and_keeps_its_leftovers(ash):
    ash.write_text('{"fields": {"level": 9, "pet": "Owl", "gear": [{"name": "Axe", "edge": 2}]}}')
    shown = rulec(f"character show {ASH}").stdout
    assert "Broken rule: Level" in shown and "Leftover: pet = Owl" in shown
    assert "Broken" not in rulec(f"character set {ASH} level=5 mana=1 gear.Axe.weight=2").stdout
    shown = rulec(f"character show {ASH}").stdout
    assert "Leftover: pet = Owl" in shown and "Leftover: gear.1.edge = 2" in shown


@pytest.mark.parametrize("given", ["hp=9", "hp=10", "hp=0 score.sly=2 tired=false"])
def test_what_a_roll_sets_is_stored_whatever_was_given(given):
    rulec(f"character set {ASH} tired=true")
    rulec(f"roll camp.rules rest {given} coins=7 --character ash.json --save")
    now = fields()
    assert (now["hp"], now["tired"], now["score"]["sly"], now["coins"]) == (10, False, 2, 0)


@pytest.mark.parametrize(("dice", "hp"), [("6,1", 4), ("1,6", 10)])
def test_a_set_that_a_follow_up_takes_back_is_not_stored(dice, hp):
    rulec(f"roll camp.rules gamble hp=9 --dice {dice} --then again --character ash.json --save")
    assert fields()["hp"] == hp


def test_saves_at_once_lose_no_update(folder):
    (folder / "link.json").symlink_to("ash.json")
    lines = [f"roll camp.rules earn --character {name}.json --save" for name in ("ash", "link") * 2]
    lines += [f"character add {ASH} gear"] * 2
    started = [subprocess.Popen([*RULEC, *line.split()]) for line in lines]
    assert [each.wait() for each in started] == [0] * 6
    assert (fields()["coins"], len(fields()["gear"])) == (4, 2)
    assert sorted(contents(folder)) == ["ash.json", "camp.rules", "link.json"]


@pytest.mark.parametrize(
    "line", ["roll camp.rules earn --character ash.json --save", f"character set {ASH} hp=1"]
)
def test_a_read_only_file_is_not_replaced(ash, line):
    before = ash.read_bytes()
    ash.chmod(0o444)
    assert "read-only" in rulec(line, 1).stderr
    assert ash.read_bytes() == before


def test_only_a_save_makes_a_file_that_is_not_there(folder):
    assert "there is no file" in rulec("roll camp.rules earn --character new.json", 1).stderr
    rulec("roll camp.rules earn level=9 --character new.json --save", 1)
    assert sorted(contents(folder)) == ["ash.json", "camp.rules"]
    rulec("roll camp.rules earn coins=50 --character party/new.json --save")
    assert fields("party/new.json")["coins"] == 1


def test_a_leftover_is_restored_or_dismissed(ash):
    ash.write_text('{"fields": {"cash": 42, "pet": "Owl"}}')
    assert "Nothing is saved" in rulec(f"character restore {ASH} pet coins", 1).stderr
    assert "coins: 0 → 42" in rulec(f"character restore {ASH} cash coins").stdout
    assert rulec(f"character dismiss {ASH} pet").stdout == "pet: removed\n"
    assert fields()["coins"] == 42 and not {"cash", "pet"} & fields().keys()


def test_a_late_was_works_after_a_saved_roll_that_was_given_the_new_field(folder):
    rulec(f"character set {ASH} coins=42")
    renamed = RULES.replace("coins", "gold")
    (folder / "camp.rules").write_text(renamed, encoding="utf-8")
    rulec("roll camp.rules rest gold=7 --character ash.json --save")
    (folder / "camp.rules").write_text(f"{renamed}gold was coins\n", encoding="utf-8")
    assert (fields()["gold"], saved()["name"]) == (42, "Ash")
