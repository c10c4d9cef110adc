"""A game as it stood at the last commit, and at earlier builds."""

from contextlib import suppress
from pathlib import Path

from ..build import Build, analyse_file
from ..diagnostics import RulesError, Source
from ..engine import Engine, RuleError
from ..files import Files
from ..model import Game
from ..revisions.trials import Names, snapshot, stored_names
from .output import Output


def committed_text(path: Path) -> str | None:
    path = path.resolve()
    if not any((folder / ".git").exists() for folder in path.parents):
        return None

    import subprocess

    try:
        command = ["git", "cat-file", "blob", f"HEAD:./{path.name}"]
        shown = subprocess.run(command, cwd=path.parent, capture_output=True, check=True)
        return shown.stdout.decode("utf-8-sig")
    except (OSError, subprocess.CalledProcessError, UnicodeDecodeError):
        return None


class CommittedFiles(Files):
    """A used file that was never committed, such as an installed library, is read as it is now."""

    def open(self, path: Path) -> Source:
        if path.resolve() not in self.sources and (text := committed_text(path)) is not None:
            self.sources[path.resolve()] = Source(str(path), text)
        return super().open(path)


def _committed_game(path: Path, build: Build) -> Game | None:
    """None if it is the same as now, was never committed, or had errors."""
    files = CommittedFiles(build.plugins)
    try:
        if all(files.open(Path(source.path)).text == source.text for source in build.analysis.files):
            return None
        return analyse_file(path, files).game
    except RulesError:
        return None


def earlier_names(path: Path, build: Build, output: Output) -> list[Names]:
    """What characters have stored, as the output's record and the last commit tell it."""
    recorded = output.stored if isinstance(output.stored, list) else [output.stored]  # 0.1.0 noted only one
    found: list[Names] = [
        names
        for names in recorded
        if isinstance(names, dict) and all(isinstance(kind, str) for kind in names.values())
    ]
    committed, now = _committed_game(path, build), build.game
    if committed and (stored_names(committed), committed.tables) != (stored_names(now), now.tables):
        with suppress(RulesError, RuleError):
            found.append(snapshot(Engine(committed)))
    return found
