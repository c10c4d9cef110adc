"""Plays an example's turns on the generated worker, and tells where it differs from the engine."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from rulec import RulesError
from rulec.engine.examples import Turn
from rulec.model import Roll

from ..host.standin import SheetError, Step
from ..javascript.replay import differences
from .player import Player, all_as_text

if TYPE_CHECKING:
    from rulec.build import Build


def expected(roll: Roll, made: Any, refused: str | None, fields: Mapping[str, Any]) -> dict[str, Any]:
    """The engine's outcome, in the shape of `Player.outcome`."""
    outcome = {"refused": refused, "fields": all_as_text(fields)}
    if refused is None:
        outcome |= {"text": str(made), "unused dice": []}
        outcome |= {} if roll.action else {"results": made.results}
    return outcome


def _as_read(text: str | None) -> str | None:
    """Chat has lookalikes for the signs that Roll20 would act on."""
    plain = text and normalize("NFKC", text).translate({0x2217: "*", 0x2CB: "`"})
    return plain and re.sub(r"\s+", " ", plain).strip()


def sheet_differences(wanted: Mapping[str, Any], found: Mapping[str, Any]) -> Iterator[str]:
    one, other = ({**each, "text": _as_read(each.get("text"))} for each in (wanted, found))
    return differences(one, other, "on the sheet")


def _dice(build: "Build", turn: Turn) -> list[tuple[int, int]]:
    thrown = build.engine.thrown(turn.made) if turn.made else []
    return [(die.sides, die.faces.index(die.face) + 1) for die in thrown[len(thrown) - len(turn.faces) :]]


def _given(player: Player, had: Mapping[str, Any], fields: Mapping[str, Any]) -> list[Step]:
    """An example's `given` changes fields and adds rows."""
    new = {
        name: value[len(had[name]) :] if isinstance(value, list) else value for name, value in fields.items()
    }
    return player.overwrite(player.attributes(new))


@lru_cache(maxsize=1)
def _player(build: "Build") -> Player:
    """Loading a sheet takes longer than most examples."""
    try:
        return Player(build)
    except MemoryError:
        raise RulesError("this sheet is too large for the JavaScript engine that runs its examples") from None


def replay(build: "Build", turns: list[Turn]) -> list[str]:
    player, had = _player(build), None
    found: list[str] = []
    for turn in turns:
        attempt, roll, fields = turn.attempt, build.game.rolls[turn.roll], turn.before["fields"]
        steps = player.create(fields) if had is None else _given(player, had, fields)
        had = turn.after["fields"]
        answers = dict(attempt.inputs)
        if roll.list and not attempt.follow_up and answers["row"] not in range(1, len(fields[roll.list]) + 1):
            continue  # a row that isn't there has no button
        if turn.refused:
            # The engine keeps no dice of a refused roll, so their sizes are not known.
            steps.append(("faces", [face for face in attempt.faces if isinstance(face, int) and face > 0]))
        steps += player.attempt(
            roll, attempt.name if attempt.follow_up else None, attempt.inputs, _dice(build, turn)
        )
        try:
            outcome = player.outcome(roll, player.table.run(steps))
        except SheetError as error:
            return [*found, f"{attempt.span}: {error}"]
        wanted = expected(roll, turn.made, turn.refused, had)
        found += [f"{attempt.span}: {difference}" for difference in sheet_differences(wanted, outcome)]
    return found
