"""Writes a game's output: all of it or none, and never over someone's own work."""

import json
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from ..build import stays_inside
from ..diagnostics import Diagnostic, RulesError

RECORD = ".rulec.json"  # what the last build wrote, and what its characters stored


def write_atomically(files: Mapping[Path, str]) -> None:
    """Every file is written in full beside its place before any takes that place."""
    staged: dict[Path, Path] = {}
    try:
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            staged[path] = path.with_name(f".{path.name}.{os.getpid()}.new")
            staged[path].write_bytes(text.encode("utf-8", "backslashreplace"))
            with suppress(FileNotFoundError):
                staged[path].chmod(path.stat().st_mode)
        for path, new in staged.items():
            new.replace(path)
    finally:
        for new in staged.values():
            new.unlink(missing_ok=True)


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:20]


class Output:
    """The folder of one game."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.written: dict[str, str] = {}
        self.stored: Any = None
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            record = json.loads((folder / RECORD).read_bytes())
            self.written = {name: digest for name, digest in record["files"].items() if stays_inside(name)}
            self.stored = record["stored"]

    def write(
        self, files: Mapping[str, str], untouched: Collection[str], stored: object, force: bool
    ) -> None:
        """`files` are by their path in the folder. The targets in `untouched` were not built this time."""
        kept = {name: digest for name, digest in self.written.items() if name.partition("/")[0] in untouched}
        digests = {name: _digest(text.encode("utf-8", "backslashreplace")) for name, text in files.items()}
        stale = [name for name in self.written if name not in files and name not in kept]
        present = [name for name in (*files, *stale) if (self.folder / name).exists()]
        found = {name: _digest((self.folder / name).read_bytes()) for name in present}
        edited = [name for name in found if found[name] not in (self.written.get(name), digests.get(name))]
        if edited and not force:
            hint = "Make the change in the rules file instead. To lose the edit, add --force."
            messages = (f"{self.folder / name} was edited by hand, so nothing is written" for name in edited)
            raise RulesError([Diagnostic(message, None, hint) for message in messages])
        noted = {"files": dict(sorted((kept | digests).items())), "stored": stored}
        record = json.dumps(noted, indent=1) + "\n"
        changed = {name: text for name, text in files.items() if found.get(name) != digests[name]}
        write_atomically({self.folder / name: text for name, text in (changed | {RECORD: record}).items()})
        for name in stale:
            (self.folder / name).unlink(missing_ok=True)
            with suppress(OSError):
                os.removedirs((self.folder / name).parent)
