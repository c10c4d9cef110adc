from collections.abc import Iterator
from pathlib import Path

import click

from ..build import build_file
from ..diagnostics import Diagnostic, RulesError
from ..files import read_text
from ..plugins import Plugins
from ..revisions.notes import patch_notes
from ..words import Line
from ..words.escaping import escaped
from .games import open_game
from .history import CommittedFiles, committed_text
from .report import mistake, printable

_SHIFTS = 8


@click.command()
@click.argument("old", type=click.Path(path_type=Path), metavar="[OLD]")
@click.argument("new", type=click.Path(path_type=Path), required=False, metavar="FILE")
@click.option("--markdown", is_flag=True, help="Print patch notes to hand to playtesters.")
@click.option(
    "--all", "everything", is_flag=True, help="Compare the odds of every roll, and list every shift."
)
def command(old: Path, new: Path | None, markdown: bool, everything: bool) -> None:
    """Tell what a revision changes: the rules, the odds and stored characters.

    With one file, it is compared with its last git commit.

    \b
    Examples:
      rulec diff heist.rules
      rulec diff last-week.rules heist.rules --markdown
    """
    read_text(old)
    if new is None and committed_text(old) is None:
        raise mistake(f"{old} is in no git commit", "Name both versions: rulec diff OLD NEW")
    try:
        before = build_file(old, None if new else CommittedFiles(Plugins()), tinkering=True)
    except RulesError as error:
        raise RulesError([Diagnostic("the older version has mistakes:"), *error.diagnostics]) from None
    after = open_game(new or old, tinkering=True)
    notes = patch_notes(before.engine, after.engine, None if everything else _SHIFTS)
    title = f"{after.game.title}: from version {before.game.stamp} to {after.game.stamp}"
    lines = [f"# {escaped(title)}" if markdown else title]
    for heading, items in notes.items():
        lines += ["", f"## {heading}", ""] if markdown else ["", heading]
        lines += [text for item in items for text in _listed(item, 0, markdown)]
    lines += [] if notes else ["", "Nothing has changed in the rules."]
    click.echo(printable(lines))


def _listed(line: Line, depth: int, markdown: bool) -> Iterator[str]:
    yield f"{'    ' * depth}- {escaped(line.text)}" if markdown else f"{'    ' * depth}  {line.text}"
    for item in line.items:
        yield from _listed(item, depth + 1, markdown)
