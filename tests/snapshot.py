"""Compares output with a file in snapshots/ that has its source above it. UPDATE_SNAPSHOTS=1 rewrites it."""

import os
from pathlib import Path

SNAPSHOTS = Path(__file__).with_name("snapshots")
_DIVIDER = "\n----- output -----\n"


def source_of(name):
    """For tests that keep their source nowhere else. A new one is a file with only the source in it."""
    return (SNAPSHOTS / f"{name}.txt").read_text(encoding="utf-8").partition(_DIVIDER)[0].rstrip("\n") + "\n"


def assert_snapshot(name, source, output):
    """`name` is a path within snapshots/, without `.txt`."""
    path = SNAPSHOTS / f"{name}.txt"
    text = source.rstrip("\n") + "\n" + _DIVIDER + "\n" + output.rstrip("\n") + "\n"
    if os.environ.get("UPDATE_SNAPSHOTS") == "1":
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
    assert path.exists(), f"There is no {path}. Run with UPDATE_SNAPSHOTS=1, and read what it writes."
    assert text == path.read_text(encoding="utf-8"), "If this change is meant, run with UPDATE_SNAPSHOTS=1."
