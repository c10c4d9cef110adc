"""The rulebook's files: its pages, and what makes a site of them."""

import json
from collections.abc import Iterator
from pathlib import Path

from rulec.build import Build
from rulec.emit.templates import environment
from rulec.model import Game, Mention, Note, Prose
from rulec.words import Line
from rulec.words.escaping import escaped, one_line

from . import markup
from .book import INDEX, RULINGS, Book
from .chapters import chapter_blocks
from .pictures import picture_names

_THEME = Path(__file__).parent / "theme"
_THEME_FILES = ("main.html", "book.css")
_NOTES_TITLE = "Rulings and open questions"
_NOTE_KINDS = {
    "ruling": ("Rulings", "Where the rules leave a gap, this is how they are read."),
    "unwritten": ("Not written yet", "These parts of the game are still open."),
}


def _contents(book: Book, has_notes: bool) -> Iterator[Line]:
    for page, chapter in book.pages:
        if chapter.title:
            made = [e.name for e in chapter.entries if isinstance(e, Mention) and e.kind == "roll"]
            rolls = [roll for name in made if not (roll := book.game.rolls[name]).hidden]
            links = ", ".join(book.link(escaped(roll.label), "roll", roll.name) for roll in rolls)
            yield Line(f"**[{escaped(chapter.title)}]({page})**" + (f": {links}" if links else ""))
    if has_notes:
        yield Line(f"**[{_NOTES_TITLE}]({RULINGS})**")


def _index(book: Book, has_notes: bool) -> Iterator[str]:
    game = book.game
    author, credit, licence = (escaped(game.settings.get(key, "")) for key in ("author", "credit", "license"))
    yield f"# {escaped(game.title)}"
    yield f"{f'By {author}. ' if author else ''}Version {game.stamp}."
    for page, chapter in book.pages:
        if page == INDEX:
            yield from chapter_blocks(book, chapter)
    if contents := list(_contents(book, has_notes)):
        yield "## Contents"
        yield markup.numbered(contents)
    if credit or licence:
        yield "## Credit"
        yield credit
        yield licence and f"Licence: {licence}"


def _notes(book: Book) -> Iterator[str]:
    yield f"# {_NOTES_TITLE}"
    for kind, (heading, introduction) in _NOTE_KINDS.items():
        blocks = []
        for page, chapter in book.pages:
            notes: list[Prose] = [e.prose for e in chapter.entries if isinstance(e, Note) and e.kind == kind]
            if notes:
                blocks.append(f"**[{escaped(chapter.title or book.game.title)}]({page})**")
                blocks.append(markup.bullets(Line(book.prose(n).replace("\n", "\n    ")) for n in notes))
        if blocks:
            yield from (f"## {heading}", introduction, *blocks)


def _quoted(words: str) -> str:
    """A JSON string is a YAML string too."""
    return json.dumps(one_line(words), ensure_ascii=False)


def _configuration(game: Game, titles: dict[str, str]) -> str:
    values = {"title": game.title, "stamp": game.stamp, "accent": game.settings.get("accent", "#336699")}
    template = environment(_THEME.with_name("templates")).get_template("mkdocs.yml.jinja")
    pages = [(page, _quoted(title)) for page, title in titles.items()]
    return template.render({key: _quoted(value) for key, value in values.items()}, pages=pages)


def site_files(build: Build) -> dict[str, str | bytes]:
    book = Book(build)
    has_notes = any(isinstance(entry, Note) for entry in book.game.entries())
    pages, titles = {INDEX: markup.page(_index(book, has_notes))}, {INDEX: "Introduction"}
    for page, chapter in book.pages:
        if chapter.title:
            book.page, titles[page] = page, chapter.title
            pages[page] = markup.page([f"# {escaped(chapter.title)}", *chapter_blocks(book, chapter)])
    if has_notes:
        pages[RULINGS], titles[RULINGS] = markup.page(_notes(book)), _NOTES_TITLE
    pages = {page: markup.without_idle_anchors(text, book.linked) for page, text in pages.items()}
    files: dict[str, str | bytes] = {"mkdocs.yml": _configuration(book.game, titles)}
    files |= {f"docs/{path}": text for path, text in (pages | book.charts).items()}
    for name in picture_names(pages.values()):
        if name not in book.charts and (picture := build.assets.read(name)) is not None:
            files[f"docs/{name}"] = picture
    return files | {f"theme/{name}": (_THEME / name).read_text(encoding="utf-8") for name in _THEME_FILES}
