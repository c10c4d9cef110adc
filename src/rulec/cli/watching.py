"""Runs some work again whenever one of a game's files is saved."""

import gc
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..diagnostics import Source
from ..files import Files
from ..plugins import Plugins

_PAUSE = 0.004
_PAUSE_WHEN_EMPTY = 0.5  # an editor empties a file before it writes it


class _Stamp(NamedTuple):
    changed: int
    size: int
    inode: int


def _stamp(path: Path) -> _Stamp | None:
    with suppress(OSError):
        status = path.stat()
        return _Stamp(status.st_mtime_ns, status.st_size, status.st_ino)
    return None


def _stamps(paths: Iterable[Path]) -> dict[Path, _Stamp | None]:
    return {path: _stamp(path) for path in paths}


def _hold_still(stamps: Mapping[Path, _Stamp | None]) -> bool:
    """An editor may still be writing, or be between two renames."""
    emptied = any(stamp and not stamp.size for stamp in stamps.values())
    for _ in range(round(_PAUSE_WHEN_EMPTY / _PAUSE) if emptied else 1):
        time.sleep(_PAUSE)
        if stamps != _stamps(stamps):
            return False
    return True


class _StampedFiles(Files):
    """Notes how each file stood before it was read, so that a save during the work is not missed."""

    def __init__(self, plugins: Plugins) -> None:
        super().__init__(plugins)
        self.stamps: dict[Path, _Stamp | None] = {}

    def open(self, path: Path) -> Source:
        self.stamps.setdefault(path.absolute(), _stamp(path))
        return super().open(path)

    def read_bytes(self, path: Path) -> bytes:
        self.stamps.setdefault(path.absolute(), _stamp(path))
        return super().read_bytes(path)


def follow(
    games: Sequence[Path], plugins: Plugins, work: Callable[[Path, Files], None], ready: Callable[[], None]
) -> None:
    """Until Ctrl+C. It looks at paths, not open files, so saving by renaming is a save like any other."""
    seen = {}

    def run(game: Path) -> None:
        work(game, files := _StampedFiles(plugins))
        seen[game] = files.stamps
        gc.collect()  # now, while nobody is waiting

    with suppress(KeyboardInterrupt):
        for game in games:
            run(game)
        ready()
        while True:
            time.sleep(_PAUSE)
            for game in games:
                # A preview's server adds the pictures from its own thread.
                before = seen[game].copy()
                if (now := _stamps(before)) != before and _hold_still(now):
                    run(game)
