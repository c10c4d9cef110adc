import random
import re
from xml.etree import ElementTree

import pytest
import yaml
from book_support import READERS, Page, build_site, pages
from rulec.targets.markdown import markup
from rulec.targets.markdown.prose import safe
from support import build

from rulec.words.escaping import escaped, one_line

TAGS = {
    *("p", "em", "strong", "s", "a", "img", "code", "pre", "br", "hr", "blockquote", "ul", "ol", "li"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td"),
}
ATTRIBUTES = {"href", "src", "alt", "title", "id", "class", "start", "style"}

PIECES = [
    *(
        "<script>x()</script>",
        "<img src=x onerror=x()>",
        "<",
        ">",
        "<!--",
        "<javascript:x()>",
        "<https://a.b>",
    ),
    *("[a]", "(", ")", "[", "]", "!", ":", "javascript:x()", "java&#115;cript&colon;x", "data:text/html,x"),
    *("[a](javascript:x)", "[a]: javascript:x", "[a]:\njavascript:x", "](", "](x)", "](http://a.b/", '"'),
    *("{: onclick=x }", "`", "``", "```", "~~~", "\\", "\n", "\n\n", "    ", " ", "\t", "|", "\n|-|-|\n"),
    *("- ", "1. ", "# ", "*", "_", "&", "&lt;", "a", "+", "=", "-", "1", ".", "\x02", "\r"),
]


def assert_harmless(page):
    for tag, attributes in page.tags:
        assert tag in TAGS
        assert attributes.keys() <= ATTRIBUTES
        assert attributes.get("style", "text-align").startswith("text-align")
    for address in page.values("href", "src"):
        scheme = re.match(r"([a-z][-+.a-z0-9]*):", re.sub(r"^[\0- ]+|[\t\n\r]", "", address).lower())
        assert not scheme or scheme[1] in ("http", "https", "mailto")


def mixtures(seed, count):
    rng = random.Random(seed)
    return ["".join(rng.choices(PIECES, k=rng.randint(1, 9))) for _ in range(count)]


@pytest.mark.parametrize("reader", READERS)
def test_no_prose_yields_a_script(reader):
    for prose in [*PIECES, *mixtures(1, 1500)]:
        assert_harmless(Page(READERS[reader](safe(prose))))


@pytest.mark.parametrize("reader", READERS)
def test_a_label_stays_text_wherever_it_stands(reader):
    for label in [*PIECES, *mixtures(2, 400)]:
        plain, text = " ".join(one_line(label).split()), escaped(label)
        if plain:
            page = Page(
                READERS[reader](f"## {text}\n\n{text}\n\n- {text}\n\n{markup.table([text], [[text]])}")
            )
            assert [tag for tag, _ in page.tags if tag[0] != "t"] == ["h2", "p", "ul", "li"], label
            assert page.text == " ".join([plain] * 5)


@pytest.mark.parametrize("reader", READERS)
def test_markdown_in_prose_renders(reader):
    page = Page(
        READERS[reader](
            safe(
                "**Bold**, `a < b`, [site](https://example.org/a_(b)?c=1&d=2), [map](map.png), <https://a.b>\n"
                "- one\n- two\n\n```\nif a < b: {c}\n```\n\n[named][n]\n\n[n]: https://example.org"
            )
        )
    )
    assert [page.count(tag) for tag in ("strong", "code", "li", "pre")] == [1, 2, 2, 1]
    assert page.text == "Bold, a < b, site, map, https://a.b one two if a < b: {c} named"
    assert page.values("href") == [
        "https://example.org/a_%28b%29?c=1&d=2",
        "map.png",
        "https://a.b",
        "https://example.org",
    ]


def test_text_stays_text_in_every_file_of_the_site(tmp_path):
    odd = "<script>x()</script> [a](javascript:x) *b* | `c` & d: #e !!python/name:f"
    built = build(
        """
        system "ODD" { author: "ODD"; credit: "ODD"; license: "ODD" }
        chapter "ODD"
        > <script>x()</script> [gone](missing.md) [out](../../up.md) [odd](http://[) ![](none.png) {note}
        table Kind "ODD" {
          |   | label | about "<b>" | edge       |
          | a | "ODD" | "ODD"       | 1          |
          | b |       | ""          | 2          |
        }
        field note "ODD": text = "ODD"
        list things "ODD" { name "ODD": text }
        threshold Outcome(total) "ODD" { ..3: low "ODD"; 4..: high }
        roll test(kind "ODD": Kind) "ODD" {
          require note != "" else "ODD"
          let die "ODD" = d6
          result outcome "ODD" = Outcome(die + kind.edge)
          then again "ODD" { reroll }
        }
        ruling "ODD"
        example "ODD" { given things(name: "ODD"); roll test(a) showing 1; then again showing 6 }
        odds "ODD" of test by kind { case "ODD" { then again }; show die > 2 "ODD"; show outcome }
        """.replace("ODD", odd)
    )
    files = built.files("markdown")
    assert yaml.safe_load(files["mkdocs.yml"])["site_name"] == odd
    for text in pages(built).values():
        for render in READERS.values():
            assert_harmless(page := Page(render(text)))
            assert odd in page.text
    (chart,) = (ElementTree.fromstring(text) for path, text in files.items() if path.endswith(".svg"))
    assert odd in "".join(chart.itertext())
    for page in build_site(built, tmp_path).values():
        assert odd in page.text
        assert not page.count("script")
        assert not any(address.startswith("javascript") for address in page.values("href"))
