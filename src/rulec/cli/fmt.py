from pathlib import Path

import click

from ..diagnostics import RulesError
from ..files import read_text
from ..syntax.formatter import formatted
from .games import PATHS, rules_files
from .report import counted, note, report
from .writing import write_atomically


@click.command()
@PATHS
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if a file is not formatted.")
def command(paths: tuple[Path, ...], check: bool) -> None:
    """Tidy the layout of rules files: indents, spaces and tables.

    \b
    Examples:
      rulec fmt
      rulec fmt --check heist.rules
    """
    failed, tidy = False, 0
    for path in rules_files(paths):
        try:
            read_text(path)  # refuses what can't be a rules file, but hides the kind of line ending
            old = path.read_bytes().decode()
            new = formatted(str(path), old)
        except RulesError as error:
            report(error.diagnostics)
            failed = True
            continue
        if new == old:
            tidy += 1
        elif check:
            note(f"{path} is not formatted: run `rulec fmt`")
            failed = True
        else:
            write_atomically({path.resolve(): new})
            note(f"{path}: formatted")
    if tidy:
        note(f"{counted(tidy, 'file')} already formatted")
    if failed:
        raise click.exceptions.Exit(1)
