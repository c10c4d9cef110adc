"""Writes a game's output: all of it or none, and never over someone's own work or another game's."""

import json
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from glob import escape
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

from ..diagnostics import Diagnostic, RulesError
from ..files import stays_inside
from .writing import encoded, locked, remove_staged, write_atomically

RECORD = ".rulec.json"  # which file is built here, what the last build wrote, and what its characters stored


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:20]


def _address(rules: Path, folder: Path) -> str:
    """Relative, so that a project can be moved or cloned with its output."""
    path = rules.parent.resolve() / rules.name
    with suppress(ValueError):  # on Windows, no relative path leads to another drive
        path = Path(os.path.relpath(path, folder.resolve()))
    return path.as_posix()


class Output:
    """A folder for the output of the file `rules`."""

    def __init__(self, folder: Path, rules: Path) -> None:
        self.folder, self.rules = folder, rules
        self.written: dict[str, str] = {}
        self.stored: Any = None
        self.owner: Path | None = None  # the rules file that was built here, if it is still there
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            record = json.loads((folder / RECORD).read_bytes())
            self.written = {name: digest for name, digest in record["files"].items() if stays_inside(name)}
            self.stored = record["stored"]
            # A build that was killed has put only some of its files in place.
            for name, digest in record.get("pending", {}).items():
                if stays_inside(name) and self._found(name) == digest:
                    self.written[name] = digest
            if (owner := folder / record["source"]).is_file():
                self.owner = owner

    @property
    def is_own(self) -> bool:
        return self.owner is not None and self.owner.samefile(self.rules)

    def _found(self, name: str) -> str | None:
        return _digest((self.folder / name).read_bytes()) if (self.folder / name).exists() else None

    def _record(self, **parts: object) -> None:
        record = {"source": _address(self.rules, self.folder), **parts}
        write_atomically({self.folder / RECORD: json.dumps(record, indent=1) + "\n"})

    def remember(self, stored: object) -> None:
        self._record(files=self.written, stored=stored)

    def write(
        self, files: Mapping[str, str | bytes], untouched: Collection[str], stored: object, force: bool
    ) -> None:
        """`files` are by their path in the folder. The targets in `untouched` were not built this time."""
        kept = {name: digest for name, digest in self.written.items() if name.partition("/")[0] in untouched}
        digests = {name: _digest(encoded(content)) for name, content in files.items()}
        stale = [name for name in self.written if name not in files and name not in kept]
        found = {name: self._found(name) for name in (*files, *stale)}
        edited = [n for n in found if found[n] not in (None, self.written.get(n), digests.get(n))]
        if edited and not force:
            hint = "Make the change in the rules file instead. To lose the edit, add --force."
            messages = (f"{self.folder / name} was edited by hand, so nothing is written" for name in edited)
            raise RulesError([Diagnostic(message, None, hint) for message in messages])
        remove_staged(self.folder)
        if pending := {name: digest for name, digest in digests.items() if found[name] != digest}:
            self._record(files=self.written, stored=self.stored, pending=pending)
            write_atomically({self.folder / name: files[name] for name in pending})
        for name in stale:
            (self.folder / name).unlink(missing_ok=True)
            with suppress(OSError):
                os.removedirs((self.folder / name).parent)
        self._record(files=dict(sorted((kept | digests).items())), stored=stored)


def _candidates(out: Path, rules: Path) -> Iterator[Output]:
    """The folder that the file has already, and then those that it could take."""
    name, parent = rules.stem, rules.parent.resolve().name
    for record in sorted(out.glob(f"{escape(name)}*/{RECORD}")):
        if (output := Output(record.parent, rules)).is_own:
            yield output
    yield Output(out / name, rules)
    yield Output(out / f"{name}-{parent}", rules)
    yield from (Output(out / f"{name}-{parent}-{number}", rules) for number in count(2))


def find_output(rules: Path, out: Path) -> Output:
    return next(output for output in _candidates(out, rules) if output.is_own or not output.owner)


@contextmanager
def output_of(rules: Path, out: Path) -> Iterator[Output]:
    """The game's folder in `out`, which no other compile touches meanwhile."""
    with locked(out / RECORD):
        yield find_output(rules, out)
