import re

import pytest
from book_support import READERS, Page, build_site, pages, read, told
from support import GAMES, build, game, revised, source

from rulec.model import Note, Prose

NAMES = [path.stem for path in GAMES]


@pytest.mark.parametrize("name", ["surd", "sburb"])
def test_the_site_builds_strictly_and_needs_no_network(name, tmp_path):
    site = build_site(game(name), tmp_path)
    assert len(site) == len(game(name).game.chapters) + 1  # and the rulings
    for page in site.values():
        assert game(name).game.stamp in page.text
        assert not page.count("script")
        assert not [address for address in page.values("href", "src") if "//" in address]


@pytest.mark.parametrize("name", NAMES)
def test_both_readers_see_the_same_book_and_every_link_leads_somewhere(name):
    files = game(name).files("markdown")
    rendered = {
        path: [Page(render(text)) for render in READERS.values()] for path, text in pages(game(name)).items()
    }
    for path, (github, mkdocs) in rendered.items():
        assert github.text == mkdocs.text
        assert [tag for tag, _ in github.tags] == [tag for tag, _ in mkdocs.tags]
        assert len(ids := mkdocs.values("id")) == len(set(ids))
        for address in github.values("href", "src"):
            target, _, id = address.partition("#")
            assert address.startswith("http") or f"docs/{target or path}" in files
            assert not id or id in rendered[target or path][0].values("id")


@pytest.mark.parametrize("name", ["surd", "sburb"])
def test_the_designers_words_stand_in_their_order(name):
    built = game(name)
    for chapter, page in zip(built.game.chapters, pages(built).values(), strict=False):
        assert page.startswith(f"# {chapter.title or built.game.title}\n")
        at = 0
        for entry in chapter.entries:
            prose = entry.prose if isinstance(entry, Note) else entry
            if isinstance(prose, Prose):
                at = page.index(prose.pieces[0].split("\n")[0], at)


def test_the_index_and_the_rulings_page():
    built = game("surd")
    assert f"Version {built.game.stamp}." in read(built)
    assert built.game.settings["credit"] in read(built)
    rulings, unwritten = read(built, "rulings.md").split("Not written yet")
    for note in (entry for entry in built.game.entries() if isinstance(entry, Note)):
        assert note.prose.pieces[0] in (rulings if note.kind == "ruling" else unwritten)


def test_one_edited_cell_reaches_the_table():
    assert "| Combat | 8 to 12 |" in pages(game("surd"))["tests.md"]
    assert "| Combat | 9 to 12 |" in pages(build(revised(source("surd"), ("8..12", "9..12"))))["tests.md"]


def test_an_example_is_worked_with_dice_results_and_changes():
    words = read(game("surd"), "fate-points.md")
    for part in [
        "The pool shows 1 on a d4, 2 on a d8 and 9 on a d12 (hit).",
        "the margin is 1 (Hits) - 2 (Number to beat) = -1",
        "“Failed by 1”",
        "Now the pool shows 3 on a d4 (1→3, hit), 2 on a d8 (hit), and 9 on a d12 (hit).",
        "the hits are 3",
        "Your Fate Points go from 3 to 2.",
        "“Succeeded by 1. Destiny!”",
        "That is refused:",
    ]:
        words = words[words.index(part) :]
    assert words


def test_an_example_tells_of_rows_that_come_and_go():
    words = told("""
        list tools { name: text, uses: 0..3 = 1 }
        action buy { add tools(name: "Rope", uses: 2) }
        action sell { drop tools where uses == 2 }
        example "Shopping" { action buy; action sell }
    """)
    assert "“Rope” (uses: 2) joins your tools." in words
    assert "“Rope” leaves your tools." in words


BUILT_ON = """
    field skill: 0..5
    roll check(bonus: -5..10) as hidden {
      ask dark: flag
      let die = d20
      result total = die + bonus
      then again { reroll }
    }
    roll sneak(edge: 0..5) { use check(edge); result unseen = total >= 12 }
    roll lucky { use check(0, die: highest(2d20)) }
    roll duel {
      let mine = check(3)
      let theirs = check(skill) when mine.total > 5
      result won = mine.total > theirs.total
    }
"""


def test_a_roll_that_builds_on_another_links_to_it_and_tells_what_it_hands_on():
    words = told(BUILT_ON)
    assert words.count("throw a d20") == 1
    assert "Follow the steps of Check, with the edge as the bonus." in words
    assert "Bonus: 0. Die: throw 2d20. Keep the highest." in words
    assert "follow this one up with Again, as in Check." in words
    assert (
        "Theirs: if the mine total is more than 5, separately follow the steps of Check, with your skill as "
        "the bonus." in words
    )


def test_a_value_that_reads_a_cost_goes_by_the_character_at_the_throw():
    rules = "resource luck: 0..3 = 3\nroll test { spend 1 luck; result total = d6 + %s }"
    assert "before any change" not in told(rules % "2")
    assert "throw a d6 and add your luck. Its named values" in (words := told(rules % "luck"))
    assert "go by your luck from before any change." in words


def test_a_cost_that_the_dice_may_spare_you_must_be_in_hand():
    assert "even one that the dice may spare you" in told("""
        resource mana: 0..3 = 3
        roll blast { spend 1 mana; result harm = d6 }
        roll cast { result hit = d6 > 3; let spell = blast() when hit }
    """)


def test_a_later_ranking_drops_no_die_from_its_pool():
    words = told("""
        roll test { let pool = 2d6; result best = sum(highest(pool)); result pair = count(sets(pool)) == 1 }
        example "Twins" { roll test showing 4, 4 }
    """)
    assert "The pool shows 4 and 4." in words


def test_a_roll_is_told_as_it_is_written():
    words = told("""
        field keen: flag
        roll test {
          let edge = 0
          result total = edge + (if keen then d8 else d4)
          then boost { limit 1; set edge = edge + 1 }
        }
    """)
    assert "If keen is marked, add a d8. Otherwise, add a d4." in words
    assert "You can take this once for each roll. Add 1 to the edge. Work out the results anew." in words
    assert "Announce" not in words


def test_labels_take_their_capitals_from_the_prose():
    words = told("""
        > You earn Glory, and beat a DC with it.
        field glory: 0..9
        value base_dc = glory + 8
        require glory < 9 else "{glory} is too much."
    """)
    assert "Base DC: your Glory plus 8. Your Glory must be less than 9. (“X is too much.”)" in words


def test_live_values_are_those_of_a_new_character():
    words = told("""
        field level: 1..9 = 4
        value cost = level * 2
        > It costs {cost} at level {level}.
        roll test {
          result total = d6
          > Again for {cost}.
          then again { reroll }
        }
    """)
    assert "It costs 8 at level 4." in words
    assert "Again for 8." in words


@pytest.mark.parametrize("reader", READERS)
def test_a_list_in_prose_stays_apart_from_the_steps(reader):
    built = build("resource luck: 0..3\n> - one\n> - two\naction rest { gain 1 luck; gain 2 luck }")
    assert Page(READERS[reader](pages(built)["index.md"])).count("ol") == 1


def test_chapter_titles_give_safe_and_distinct_files(tmp_path):
    titles = [
        "Index",
        "index!",
        "README",
        "Rulings",
        "CON",
        "../../up",
        "魔法",
        "戦闘",
        "Épée",
        "Epee",
        "a" * 300,
    ]
    built = build("\n".join(f'chapter "{title}"\nruling "In {title}."' for title in titles))
    names = list(pages(built))
    assert len({name.lower() for name in names}) == len(titles) + 2
    assert all(re.fullmatch(r"[a-z0-9][-a-z0-9]{0,70}\.md", name) for name in names)
    assert not {"con.md", "readme.md"} & set(names)
    assert len(build_site(built, tmp_path)) == len(names)
    assert [read(built, name).split(" ")[0] for name in names[1:-1]] == titles
