"""A rulec plugin that uses every hook: a target, a check and a library."""

from html import escape
from pathlib import Path

from rulec.build import Build
from rulec.diagnostics import Diagnostic
from rulec.hooks import Target, hookimpl
from rulec.model import Game, Number, Slot

LONGEST_LABEL = 40
STYLE = """
body { font: 11pt Georgia, serif; margin: 15mm }
main { columns: 2; column-gap: 10mm }
p { display: flex; gap: 3mm; margin: 0 0 4mm; break-inside: avoid }
p span { flex: 1; border-bottom: 1px solid }
table { width: 100%; border-collapse: collapse }
td, th { border: 1px solid; height: 7mm }
"""


def blanks(game: Game, field: Slot) -> list[str]:
    entries = [f"{field.label}: {row.label}" for row in game.tables[field.index].rows] if field.index else []
    boxes = ""
    if isinstance(field.item, Number) and field.item.high <= 12 and field.style:
        boxes = "☐ " * field.item.high
    return [f"<p>{escape(label)} <span>{boxes}</span></p>" for label in entries or [field.label]]


def files(build: Build) -> dict[str, str]:
    game = build.game
    title = escape(game.title)
    lines = [f'<!doctype html><meta charset="utf-8"><title>{title}</title><style>{STYLE}</style>']
    lines += [f"<h1>{title}</h1><main>"]
    lines += [line for field in game.fields.values() for line in blanks(game, field)]
    lines += ["</main>"]
    for rows in game.lists.values():
        head = "".join(f"<th>{escape(column.label)}" for column in rows.columns)
        blank_row = "<tr>" + "<td>" * len(rows.columns)
        lines += [f"<h2>{escape(rows.label)}</h2><table><tr>{head}", blank_row * 4, "</table>"]
    return {"sheet.html": "\n".join([*lines, f"<small>Version {game.stamp}</small>\n"])}


@hookimpl
def rulec_targets() -> list[Target]:
    return [Target("printable", "A character sheet to print", files)]


@hookimpl
def rulec_check(game: Game) -> list[Diagnostic]:
    return [
        Diagnostic("this label won't fit on paper", field.span, "Shorten it.", severity="warning")
        for field in game.fields.values()
        if len(field.label) > LONGEST_LABEL
    ]


@hookimpl
def rulec_rules() -> list[Path]:
    return [Path(__file__).with_name("coins.rules")]
