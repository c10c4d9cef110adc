"""A character through a designer's revisions: save, read the warning, mend, save."""

import json
from functools import cache

import pytest
from stored_characters import OnJavaScript, OnPage, OnPython, OnSheet
from support import build

from rulec.engine import RuleError

built = cache(build)


@pytest.fixture(params=[OnPython, OnJavaScript, OnSheet], ids=["python", "javascript", "sheet"])
def hero(request):
    return request.param()


def under(hero, *revisions):
    """The fields, after the character has been opened under each."""
    for text in revisions:
        hero.revise(built(text))
    return hero.fields()


def table(*rows, header=""):
    return "table T {\n" + "".join(f"| {row} |\n" for row in (header, *rows)) + "}\n"


COINS, GOLD = "field coins: 0..99 = 3", "field gold: 0..99 = 5"
RENAMED = f"{GOLD} was coins"


def test_a_late_was_is_undone_and_redone_with_one_value(hero):
    under(hero, COINS)
    hero.edit("coins", 42)
    assert under(hero, GOLD) == {"gold": "5"} | ({} if isinstance(hero, OnSheet) else {"coins": "42"})
    assert under(hero, RENAMED) == {"gold": "42"}
    assert under(hero, COINS) == {"coins": "42"}
    hero.edit("coins", 40)
    assert under(hero, RENAMED, "field silver: 0..99 was coins") == {"silver": "40"}
    assert not hero.leftovers()


def test_a_newer_character_keeps_one_value_under_older_rules(hero):
    old = table("scout", "sage") + "field role: T = sage\nfield dice[T]: 0..9\nlist gear { mass: 0..9 }"
    new = table("ranger", "sage") + "T.ranger was scout\nfield job: T = sage was role\nfield dice[T]: 0..9\n"
    new += "list kit was gear { weight: 0..9 was mass }"
    under(hero, new)
    hero.edit("job", "ranger")
    hero.edit("dice.ranger", 4)
    hero.add_row("kit", weight=2)
    assert under(hero, old) == {"role": "scout", "dice": {"scout": "4", "sage": "0"}, "gear": [{"mass": "2"}]}
    hero.add_row("gear", mass=7)
    assert under(hero, new)["kit"] == [{"weight": "2"}, {"weight": "7"}]
    assert not hero.leftovers()


def test_a_player_who_has_changed_the_new_value_is_shown_both(hero):
    under(hero, COINS)
    hero.edit("coins", 42)
    under(hero, GOLD)
    hero.edit("gold", 6)
    hero.edit("gold", 5)
    assert (under(hero, RENAMED)["gold"], list(hero.leftovers())) == ("5", ["coins"])
    hero.restore("coins")
    assert (under(hero, RENAMED), hero.leftovers()) == ({"gold": "42"}, {})


def test_what_an_action_has_changed_counts_as_entered(hero):
    earn = "\naction earn { gain 1 gold }"
    under(hero, COINS)
    hero.edit("coins", 42)
    under(hero, GOLD + earn)
    hero.act("earn")
    assert (under(hero, RENAMED + earn)["gold"], list(hero.leftovers())) == ("6", ["coins"])
    hero.dismiss("coins")
    assert (under(hero, RENAMED + earn), hero.leftovers()) == ({"gold": "6"}, {})


def test_late_was_lines_for_rows_columns_and_lists(hero):
    under(hero, table("scout") + "field dice[T]: 0..9\nlist gear { name: text, mass: 0..9 }")
    hero.edit("dice.scout", 4)
    hero.add_row("gear", name="Rope", mass=2)
    new = table("ranger") + "field dice[T]: 0..9\nlist kit { name: text, weight: 0..9 = 1 }\n"
    lists = new + "kit was gear\n"
    assert under(hero, new, lists, lists + "kit.weight was mass\nT.ranger was scout") == {
        "dice": {"ranger": "4"},
        "kit": [{"name": "Rope", "weight": "2"}],
    }


def test_a_late_formula_applies_once_and_reads_untouched_defaults(hero):
    under(hero, "field body: 0..9 = 4\nfield grace: 0..9 = 4\nfield luck: 0..99 = 3\nfield fame: 0..99")
    hero.edit("grace", 2)
    hero.edit("fame", 2)
    new = 'system "Game" version 2\nfield might: 0..9\nfield luck: 0..99 = 30\nfield fame: 0..99\n'
    under(hero, new)
    assert list(hero.leftovers()) == ["grace"]
    hero.edit("fame", 25)
    new += "might was body + grace\nluck was luck * 10 before version 2\nfame was fame * 10 before version 2"
    fields = under(hero, new, new)
    assert [fields[name] for name in ("might", "luck", "fame")] == ["6", "30", "25"]


def test_a_paragraph_that_becomes_a_list_stays_as_a_leftover(hero):
    text, rows = "field notes: paragraph", "list notes { line: text }"
    under(hero, text)
    hero.edit("notes", "Born at sea")
    under(hero, rows)
    hero.add_row("notes", line="New")
    assert under(hero, rows)["notes"] == [{"line": "New"}]
    assert (hero.leftovers(), hero.problems()) == ({"notes": "Born at sea"}, [])
    assert under(hero, text)["notes"] == "Born at sea"
    under(hero, rows)
    hero.restore("notes")
    assert (hero.fields(), hero.leftovers()) == ({"notes": [{"line": "New"}, {"line": "Born at sea"}]}, {})


def test_numbered_rows_are_followed_by_their_names(hero):
    def classes(*names):
        rows = table(*(f'{at} | "{name}"' for at, name in enumerate(names, 1)), header=" | title")
        return rows + "field job: T\nfield rank[T]: 0..9\nlist pals { job: T }"

    under(hero, classes("Cleric", "Monk"))
    hero.edit("job", "2")
    hero.edit("rank.2", 7)
    hero.add_row("pals", job="2")
    third = {"job": "3", "rank": {"1": "0", "2": "0", "3": "7"}, "pals": [{"job": "3"}]}
    assert under(hero, classes("Cleric", "Bard", "Monk")) == third
    assert under(hero, classes("Cleric", "Bard", "Friar")) == third
    under(hero, classes("Bard", "Cleric", "Thief"))
    assert "Friar" in hero.problems()[0]
    assert under(hero, classes("Friar", "Bard", "Cleric"))["rank"] == {"1": "7", "2": "0", "3": "0"}
    assert (hero.fields()["job"], hero.problems(), hero.leftovers()) == ("1", [], {})


@pytest.mark.parametrize(
    "rest", ["", "list colleges { dice: 0..9 }", "list arts was colleges { dice: 0..9 }"]
)
def test_was_reads_old_lists(hero, rest):
    under(hero, "list colleges { name: text, dice: 0..9 = 1 }")
    hero.add_row("colleges", name="Fire", dice=3)
    hero.add_row("colleges", name="Ice")
    new = "field total: 0.. was sum(colleges.dice)\nfield many: 0.. was count(colleges)\n"
    fields = under(hero, new + 'field all_of: text was "{colleges.name}"\n' + rest)
    assert [fields[name] for name in ("total", "many", "all_of")] == ["4", "2", "Fire, Ice"]


@pytest.mark.parametrize(
    ("formula", "total"),
    [
        ("count(colleges where dice > 1)", "1"),
        ("sum(c.dice * 2 for c in colleges where not c.lost)", "6"),
        ('count(colleges where name == "Ice")', "1"),
        ("count(colleges.dice where it > 0)", "2"),
        ("if any(colleges.lost) then highest(colleges.dice) else 0", "3"),
        ("sum(rating where it > least)", "5"),
    ],
)
@pytest.mark.parametrize("kind", [OnPython, OnJavaScript])
def test_was_loops_over_old_rows_and_entries(kind, formula, total):
    hero, rows = kind(), [{"name": "Fire", "dice": 3}, {"name": "Ice", "dice": 1, "lost": True}]
    hero.saved = {"fields": {"colleges": rows, "rating": {"a": 2, "b": 5}, "least": 3}}
    assert under(hero, f"field total: 0.. was {formula}")["total"] == total


def test_an_old_name_that_is_given_to_a_new_field_is_no_longer_a_rename(hero):
    under(hero, RENAMED)
    hero.edit("gold", 42)
    assert (under(hero, f"{GOLD}\n{COINS}", COINS)["coins"], list(hero.leftovers())) == ("3", ["gold"])


def test_a_formula_does_not_read_rows_that_were_added_under_it(hero):
    rules = "field total: 0.. was sum(colleges.dice)\nlist colleges { dice: 0..9 }"
    under(hero, rules)
    hero.add_row("colleges", dice=3)
    assert under(hero, rules)["total"] == "0"


def test_text_finds_its_option_or_number(hero):
    under(hero, "field art: text\nfield age: text\nfield mood: text")
    hero.edit("art", " Fire magic")
    hero.edit("age", "30")
    new = "field school: frost | fire_magic was art\nfield age: 0..99\nfield mood: calm | wild"
    assert under(hero, new) == {"school": "fire_magic", "age": "30", "mood": "calm"}
    assert (hero.problems(), hero.leftovers()) == ([], {})


def test_defaults_are_never_leftovers_or_problems(hero):
    under(
        hero,
        table("a", "b") + 'field x[T]: 0..9 = 2\nfield y: T = b\nfield z: text = "Z"\nfield hp: 0..9 = 9',
    )
    assert under(hero, table("a") + "field y: T\nfield hp: 0..5 = 5") == {"y": "a", "hp": "5"}
    assert (hero.problems(), hero.leftovers()) == ([], {})


def test_a_leftover_is_copied_to_a_chosen_field(hero):
    under(hero, COINS)
    hero.edit("coins", 42)
    under(hero, table("a") + "field purse[T]: 0..99")
    hero.restore("coins", "purse.a")
    assert (hero.fields(), hero.leftovers()) == ({"purse": {"a": "42"}}, {})


def opened(text, saved, name="game"):
    return built(text, name).engine.character(saved=json.loads(json.dumps(saved)))


def test_a_copy_that_is_refused_loses_nothing():
    hero = opened("field gold: 0..9", {"fields": {"coins": 42}})
    for arguments in [("coins",), ("coins", "gold"), ("coins", "silver"), ("cash", "gold")]:
        with pytest.raises(RuleError):
            hero.restore_leftover(*arguments)
    assert (hero.gold, hero.leftovers) == (0, {"coins": 42})


def test_in_format_1_everything_but_a_blank_counts_as_entered():
    saved = {"system": "game", "version": 1, "fields": {"coins": 42, "gold": 5, "job": "Spy", "role": ""}}
    hero = opened(f"{RENAMED}\nfield role: text was job", saved)
    assert (hero.gold, hero.role, hero.leftovers) == (5, "Spy", {"coins": 42})
    assert hero.to_dict()["rulec"]["format"] == 2


def test_a_value_that_a_program_puts_into_saved_fields_counts_as_entered():
    saved = built(COINS).engine.character().to_dict()
    saved["fields"]["coins"] = 42
    assert opened(GOLD, saved).leftovers == {"coins": 42}


def test_a_later_format_is_refused():
    with pytest.raises(RuleError, match="later release"):
        opened(COINS, {"fields": {}, "rulec": {"format": 3}})


@pytest.mark.parametrize(
    "junk", [None, 7, "x", [7], {"kit": 7}, {"kit": [7, {"defaults": 7}]}, {"a.b.c": {}}]
)
@pytest.mark.parametrize("kind", [OnPython, OnJavaScript])
def test_a_damaged_record_loses_no_value(kind, junk):
    hero, rules = kind(), built(f"{RENAMED}\nlist kit {{ name: text }}")
    for key in ("game", "defaults", "versions", "rows", "renames", "formulas", "numbered"):
        hero.saved = {"fields": {"coins": 42, "kit": [{"name": "Rope"}]}, "rulec": {"format": 2, key: junk}}
        hero.revise(rules)
        assert hero.fields() == {"gold": "42", "kit": [{"name": "Rope"}]}


@pytest.mark.parametrize(
    ("first", "second", "opens"),
    [
        (("heist", '"Heist"'), ("heist", '"Caper"'), True),
        (("heist", '"Heist"'), ("copy", '"Heist"'), True),
        (("heist", '"Heist"'), ("caper", '"Caper"'), False),
        (("heist", '"Heist"'), ("caper", '"Caper" was "Heist"'), True),
        (("caper", '"Caper" was "Heist"'), ("heist", '"Heist"'), True),
        (("and", '"D&D"'), ("plus", '"D+D"'), False),
        (("heist", '"Heist" { id: "x" }'), ("caper", '"Caper" { id: "x" }'), True),
        (("game", '"D&D" { id: "x" }'), ("game", '"D+D" { id: "y" }'), False),
        (("heist", '"Heist"'), ("heist", '"Caper" { id: "x" }'), True),
    ],
)
@pytest.mark.parametrize("kind", [OnPython, OnJavaScript])
def test_a_game_is_known_whatever_its_title(kind, first, second, opens):
    hero = kind()
    hero.revise(built(f"system {first[1]}\n{COINS}", first[0]))
    hero.edit("coins", 42)
    later = built(f"system {second[1]}\n{COINS}", second[0])
    if opens:
        hero.revise(later)
        assert hero.fields() == {"coins": "42"}
    else:
        with pytest.raises(Exception, match="This character is for"):
            hero.revise(later)


@pytest.mark.parametrize("name", ["age", "story"])
def test_the_first_click_after_a_revision_dismisses_its_leftover(name):
    hero = OnSheet()
    under(hero, "field story: text\nfield age: text")
    hero.edit("story", "Once")
    hero.edit("age", "thirty")
    hero.revise(built("list story { line: text }\nfield age: 0..99"))
    hero.dismiss(name)
    assert set(hero.leftovers()) == {"age", "story"} - {name}


def test_files_of_one_name_that_store_other_things_are_two_games():
    saved = built(f'system "Heist"\n{COINS}').engine.character().to_dict()
    with pytest.raises(RuleError, match="This character is for 'heist'"):
        opened('system "Dragons"\nfield hoard: 0..9', saved)


def test_the_page_keeps_its_characters_through_new_titles(open_page):
    page = OnPage(open_page)

    def coins(name, system):
        page.revise(built(f"system {system}\n{COINS}", name))
        return page.fields()["coins"]

    assert coins("and", '"D&D"') == "3"
    page.edit("coins", 42)
    assert coins("plus", '"D+D"') == "3"
    assert coins("and", '"Dungeons"') == "42"
    page.edit("coins", 40)
    assert coins("and", '"Dragons" was "D&D"') == "40"
    assert coins("moved", '"Delves"') == "3"
    assert coins("moved", '"Delves" { id: "x" }') == "3"
    assert coins("moved", '"Delves" was "Dragons" { id: "x" }') == "40"
    assert page.page.tab.locator("#characters option").count() == 2
    assert coins("again", '"Deeps" { id: "x" }') == "40"
    assert coins("again", '"Deeps" { id: "y" }') == "3"


def test_leftovers_are_copied_back_and_dismissed_on_the_page(open_page):
    page = OnPage(open_page)
    under(page, f"{COINS}\nfield motto: text\nlist kit {{ name: text, colour: text }}")
    page.edit("coins", 42)
    page.edit("motto", "<b>Onward</b>")
    page.add_row("kit", name="Rope", colour="red")
    under(page, f"{GOLD}\nlist kit {{ name: text, hue: text }}")
    box = page.page.sheet.locator(".rc-leftovers")
    assert "motto: <b>Onward</b>" in box.inner_text()
    page.page.click(box.get_by_role("button", name="Copy back").first)
    assert page.attributes()["rc_notice"] == "Choose a field to copy it to."
    for label, slot in (("Kit: Hue", 3), ("Gold", 1)):
        box.locator("select").select_option(label=label)
        page.page.settle()
        page.page.tab.wait_for_timeout(400)  # or it is taken for a double click
        page.act(f"rc-restore-{slot}")
    page.act("rc-forget-1")
    assert page.fields() == {"gold": "42", "kit": [{"name": "Rope", "hue": "red"}]}
    assert not box.is_visible()
