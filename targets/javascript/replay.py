"""Plays an example's turns on the shipped module, and tells where it differs from the Python engine."""

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import dukpy  # type: ignore[import-untyped]

from rulec import RulesError
from rulec.codegen.javascript.library import joined
from rulec.engine import nested
from rulec.engine.examples import Turn

from .module import printed

if TYPE_CHECKING:
    from rulec.build import Build


def differences(wanted: Mapping[str, Any], found: Mapping[str, Any], where: str) -> Iterator[str]:
    for key, value in wanted.items():
        got = found.get(key)
        if got != value and isinstance(value, Mapping) and isinstance(got, Mapping):
            yield from differences(
                {f"`{k}`": v for k, v in value.items()}, {f"`{k}`": v for k, v in got.items()}, where
            )
        elif got != value:
            yield f"{key} is {got!r} {where}, and {value!r} in the engine"


@lru_cache(maxsize=1)
def loaded(build: "Build") -> Any:
    """An interpreter that has run the module. It runs only scripts, so the exports become a global."""
    code, _, exports = build.files("javascript")[f"{build.game.name}.mjs"].rpartition("\nexport ")
    player = joined([Path(__file__).with_name("replay.js")], {})
    body = f"{code}\n{player}\nreturn {{playTurns, {exports[1:]}"
    interpreter = dukpy.JSInterpreter()
    try:
        interpreter.evaljs(f'var engine = (() => {{"use strict";\n{body}}})(); null')
    except dukpy.JSRuntimeError as error:
        if "out of memory" in str(error):  # dukpy sets QuickJS a limit of its own
            raise RulesError(
                "this game is too large for the JavaScript engine that runs its examples"
            ) from None
        raise
    return interpreter


def replay(build: "Build", turns: list[Turn]) -> list[str]:
    names, _ = printed(build)
    steps = []
    for turn, had in zip(turns, [None, *(turn.after for turn in turns)], strict=False):
        attempt = turn.attempt
        answers = {names.argument(name): value for name, value in nested(attempt.inputs).items()}
        step = {
            "before": None if turn.before == had else turn.before,
            "method": names.follow_up(turn.roll, attempt.name)
            if attempt.follow_up
            else names.member(attempt.name),
            "answers": answers | {"dice": attempt.faces},
            "isFollowUp": attempt.follow_up,
            "opens": not build.game.rolls[turn.roll].action,
        }
        steps.append(step)
    # As text, since only JSON.parse makes `__proto__` a key like any other.
    code = "JSON.stringify(engine.playTurns(engine.Character, JSON.parse(dukpy.turns)))"
    found = []
    for turn, outcome in zip(
        turns, json.loads(loaded(build).evaljs(code, turns=json.dumps(steps))), strict=True
    ):
        wanted = {"refused": turn.refused, "fields": turn.after["fields"]}
        if turn.refused is None:
            wanted |= {"text": turn.text, "results": turn.results}
        found += [f"{turn.attempt.span}: {each}" for each in differences(wanted, outcome, "in JavaScript")]
    return found
