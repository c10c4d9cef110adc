"""Tables as a spreadsheet or a Markdown page gives them."""

import pytest
from support import build, errors

from rulec.syntax.formatter import formatted

ROWS = {
    "tabs": "id\tlabel\tcost\tloud\tnote\nknife\tKnife #1\t2\tFALSE\t\nmaul\tGreat maul\t\tTRUE\tBig",
    "an empty corner": "\tlabel\tcost\tloud\tnote\nknife\tKnife #1\t2\tNo\nmaul\tGreat maul\t\tYes\tBig",
    "indented": "\t\tlabel\tcost\tloud\tnote\n\tknife\tKnife #1\t2\tNo\n\tmaul\tGreat maul\t\tyes\tBig",
    "spare cells": "  #\tlabel\tcost\tloud\tnote\t\t\nknife\tKnife #1\t2\t\t\t\t\n\t\t\n# a comment\n"
    "maul\tGreat maul\t\tTrue\tBig\t\t",
    "Markdown": "id | label | cost | loud | note\n:-|:-|-:|:-:|:-\nknife | Knife #1 | 2 | No |\n"
    "maul | Great maul | | Yes | Big",
    "Markdown with an empty corner": "  | label | cost | loud | note\n--- | --- | --- | --- | ---\n"
    'knife | "Knife #1" | 2 | No\nmaul | Great maul | | Yes | Big',
    "a row pasted below": "| | label | cost | loud | note |\n| knife | Knife #1 | 2 | No | |\n"
    "maul\tGreat maul\t\tYes\tBig",
}


def rows_of(text):
    return [(row.id, row.label, *row.cells) for row in build(text).game.tables["Weapon"].rows]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("case", ROWS)
def test_it_means_the_same_before_and_after_it_is_tidied(case, ending):
    text = f"table Weapon {{\n{ROWS[case]}\n}}\nfield kind: a | b\n".replace("\n", ending)
    wanted = [("knife", "Knife #1", 2, False, ""), ("maul", "Great maul", 0, True, "Big")]
    tidy = formatted("game.rules", text)
    assert rows_of(text) == rows_of(tidy) == wanted
    assert "\t" not in tidy and "  | maul  | Great maul " in tidy and formatted("game.rules", tidy) == tidy


def test_bars_and_quotes_in_a_spreadsheets_cells_stay_text():
    text = 'table Weapon {\nid\tnote\nknife\tcut | stab\nmaul\t"a ""big"" one"\n}\n'
    wanted = [("knife", "Knife", "cut | stab"), ("maul", "Maul", 'a "big" one')]
    assert rows_of(text) == rows_of(formatted("game.rules", text)) == wanted


def test_other_words_stay_options_or_texts():
    text = "table Weapon {\n| | a | b |\n| knife | yes | Yes |\n| maul | no | Maybe |\n}"
    assert rows_of(text) == [("knife", "Knife", "yes", "Yes"), ("maul", "Maul", "no", "Maybe")]


@pytest.mark.parametrize(
    ("row", "words"),
    [("\t3", "has no id"), ("maul\t3\t4", "has 3 cells"), ("Great maul\t3", "can't be the id")],
)
def test_a_row_that_does_not_fit(row, words):
    assert words in errors(f"table Weapon {{\n\tcost\nknife\t2\n{row}\n}}")[0].message
