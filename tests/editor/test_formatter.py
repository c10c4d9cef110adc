"""The formatter gives one layout, and changes neither the game nor a comment."""

import random
import re

import pytest
from editor_support import EVERY_FILE, each, read
from programs import program
from support import PLUGINS

from rulec.build import analyse_file
from rulec.diagnostics import RulesError, Source
from rulec.files import Files
from rulec.syntax import parse
from rulec.syntax.formatter import formatted


def model(path, text):
    return analyse_file(path, Files(PLUGINS, {path.resolve(): text})).checked()


def comments(text):
    return [word.strip() for word in parse(Source("", text)).words if word.type == "COMMENT"]


def untidy(text, rng, notes=False):
    """Other amounts of space wherever there is some, and with `notes` a comment at the end of some lines."""
    pieces, at = [], 0
    for word in parse(Source("", text)).words:
        space, written = " " * rng.randint(1, 4) + rng.choice(["", "\t"]), word.span.text
        if word.type == "ROW":
            written = space + re.sub(r"^ +| +(?= \|)", "", written)
        elif word.type == "PROSE":
            written = "\n".join(space + line.strip() + space for line in written.split("\n"))
        elif word.type == "NEWLINE" and text[at - 1] == "\n":
            written = space + "\n" * rng.randint(1, 3)
        elif word.type == "NEWLINE" and notes and rng.random() < 0.3:
            written = f"# note {at}\n" if ">" not in text[text.rfind("\n", 0, at) : at] else "\n"
        elif at < word.span.start or text[at - 1] == "\n":
            written = space + written
        pieces.append(written)
        at = word.span.end
    return "".join(pieces)


def assert_nothing_is_lost(path, text):
    tidy = formatted(path.name, text)
    assert model(path, tidy) == model(path, text)
    assert comments(tidy) == comments(text)
    assert formatted(path.name, tidy) == tidy


@each(EVERY_FILE)
def test_a_game_has_one_layout_and_keeps_its_meaning(path):
    text, rng = read(path), random.Random(7)
    assert formatted(path.name, untidy(text, rng)) == formatted(path.name, text)
    assert_nothing_is_lost(path, untidy(text, rng, notes=True))


@pytest.mark.parametrize("seed", range(20))
def test_a_generated_program_keeps_its_meaning(seed, tmp_path):
    text, _ = program(seed)
    assert_nothing_is_lost(tmp_path / "game.rules", untidy(text, random.Random(seed), notes=True))


@pytest.mark.parametrize(
    ("text", "tidy"),
    [
        ("", ""),
        ("\n\n# only this  \n\n", "# only this\n"),
        ('field a [ T ]"A" : - 3 .. + 3=- 1 as dots#why', 'field a[T] "A": -3..+3 = -1 as dots  #why\n'),
        ("field a:0 ..=3", "field a: 0.. = 3\n"),
        ("field a:x|y", "field a: x | y\n"),
        ("value a=f ( 1,n : 2 )- -b . c*( 2 ) d6", "value a = f(1, n: 2) - -b.c * (2)d6\n"),
        ("value a=not(b)and(c in ..3)or-1<2", "value a = not (b) and (c in ..3) or -1 < 2\n"),
        ("value a = d (6) + d [1] + d(6) + b . 1 . 2", "value a = d (6) + d [1] + d(6) + b.1. 2\n"),
        ("value a = list (1) - result", "value a = list(1) - result\n"),
        ("value a = 1≤2", "value a = 1 ≤ 2\n"),
        ("action a{spend(n)luck;gain 1 luck}", "action a { spend (n) luck; gain 1 luck }\n"),
        ("action a{when(b){gain 1 c}}", "action a { when (b) { gain 1 c } }\n"),
        (
            "action a {\ngain 1 c\nwhen b\nand c {\nwhen d {\nlose 1 c\n}\n}\n}",
            "action a {\n  gain 1 c\n  when b\n    and c {\n    when d {\n      lose 1 c\n    }\n  }\n}\n",
        ),
        ("roll r { }", "roll r {}\n"),
        ("roll r\n  {\n\nlet a=1\n\n\n# end\n\n}", "roll r\n{\n  let a = 1\n\n  # end\n}\n"),
        ("value a = 1\n-  2\n+3", "value a = 1\n  - 2\n  + 3\n"),
        ("value a =\nif b then\n1\nelse\n2", "value a =\n  if b then\n    1\n  else\n    2\n"),
        (" >One \n\t>  two\n>\nfield a: text", "> One\n>  two\n>\nfield a: text\n"),
        ("> Apart\n \n\nfield a: text", "> Apart\n\nfield a: text\n"),
        ('ruling  """a  \n   b"""', 'ruling """a  \n   b"""\n'),
        ('require a<3 else "x"\nrequire  a<3  and b', 'require a < 3 else "x"\nrequire a<3 and b\n'),
        (
            "table T {\n||名前|\n|:--|\n|é|a\\|b|#c\n|long|\n}",
            "table T {\n  |      | 名前 |\n  |------|------|\n  | é    | a\\|b |  #c\n  | long |\n}\n",
        ),
        (
            'threshold T(n) {\n-3 .. -1:low "L"\n-9,0:mid\nelse :higher "H"\n}',
            'threshold T(n) {\n  -3..-1: low    "L"\n  -9, 0:  mid\n  else:   higher "H"\n}\n',
        ),
        ("threshold T(n) {..0:a;1..:b}", "threshold T(n) { ..0: a; 1..: b }\n"),
        ("\ufefffield  a: text\r\nfield b: text", "\ufefffield a: text\r\nfield b: text\r\n"),
    ],
)
def test_layout(text, tidy):
    assert formatted("game", text) == tidy
    assert formatted("game", tidy) == tidy


def test_a_syntax_error_is_refused():
    with pytest.raises(RulesError, match="game:1:"):
        formatted("game", "field a: (1")


def test_a_variant_still_finds_what_it_removes_in_a_formatted_base(tmp_path):
    base = formatted("base", 'field a: 0..9\nrequire a<3 else "No."\n')
    (tmp_path / "base.rules").write_text(base)
    assert model(tmp_path / "house.rules", 'use "base.rules"\nremove require "a<3"').requirements == ()
