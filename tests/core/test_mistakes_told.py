"""An error names what the designer wrote, comes alone, and is never a crash."""

import pytest
from support import build, errors

from rulec.engine import RuleError


@pytest.mark.parametrize(
    "text",
    [
        """
        field skill: 0..3
        roll go { result total = 2d6 + skil; then push { reroll } }
        roll far { use go }
        example "E" { roll far showing 1, 2; then push showing 3, 4 }
        odds "O" of far.total { then push }
        """,
        "roll go {\n result total = 2d6 + taken(push)\n thn push { reroll }\n}",
    ],
)
def test_one_typo_is_one_error(text):
    assert len(errors(text)) == 1


NAMED = "roll inner(n: 1..3) { let g = (n)d6; result t = sum(g) }\n"


def test_a_named_rolls_let_is_spelled_with_a_dot():
    (error,) = errors(NAMED + "roll outer(k: 1..3) { let one = inner(k); then more { set k = 2 } }")
    assert "`one.g`" in error.message
    example = 'example "E" { roll outer showing 4; expect one.t == 5 }'
    (error,) = errors(NAMED + "roll outer { let one = inner(1) }\n" + example)
    assert "one.t is 4" in error.message


@pytest.mark.parametrize("line", ['say "{note}{note}"', 'say "So {twice}"', "result grade = Grade(x)"])
def test_a_say_past_the_text_limit_is_a_refusal(line):
    engine = build(f"""
        field note: text
        rule twice = "{{note}}{{note}}"
        threshold Grade(n) {{ ..3: low "{{twice}}"; 4..: high "Fine" }}
        roll go {{ result x = d6; {line} }}
        """).engine
    with pytest.raises(RuleError, match="100,000 characters"):
        engine.roll(engine.character((("note", "x" * 60_000),)), "go", (), [1])
