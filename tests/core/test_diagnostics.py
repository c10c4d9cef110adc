"""Every message in full, below the source that causes it, so that a change of wording shows in review."""

import pytest
from snapshot import SNAPSHOTS, assert_snapshot, source_of
from support import build

from rulec import RulesError


@pytest.mark.parametrize("case", sorted(path.stem for path in SNAPSHOTS.glob("diagnostics/*.txt")))
def test_diagnostics(case):
    source = source_of(name := f"diagnostics/{case}")
    try:
        found = build(source).diagnostics
    except RulesError as error:
        found = error.diagnostics
    assert found
    assert_snapshot(name, source, "\n\n".join(map(str, found)))
