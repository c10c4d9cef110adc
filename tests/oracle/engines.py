"""Runs plays on the modules that rulec ships. Each engine takes (Build, plays) pairs."""

import json
import random
import shutil
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path
from types import ModuleType

import dukpy

DRIVER = Path(__file__).with_name("driver.js")
NODE = shutil.which("node")


def _edit(hero, path, value):
    name, held = path[0], getattr(hero, path[0])
    if len(path) == 3:
        hero.update_row(held[path[1] - 1], **{path[2]: value})
    elif len(path) == 2:
        hero.update(**{name: {path[1]: value}})
    elif not isinstance(hero.to_dict()["fields"][name], list):
        hero.update(**{name: value})
    elif isinstance(value, dict):
        hero.update(**{name: [*held, value]})
    else:
        hero.update(**{name: [row for place, row in enumerate(held, 1) if place != value]})


def _play(module, events):
    hero, latest, rng = module.Character(), None, random.Random(len(events))
    for event in events:
        seen = {"refused": None}
        try:
            try:
                if event["do"] == "edit":
                    _edit(hero, event["path"], event["value"])
                else:
                    attempt = getattr(hero if event["do"] == "roll" else latest, event["name"])
                    made = attempt(**event["answers"], dice=event["dice"], rng=rng)
                    seen |= {"results": made.results, "text": str(made)}
                    latest = latest if event["name"] == "act" else made
            except module.RuleError as error:
                seen["refused"] = str(error)
            seen["character"] = hero.to_dict()["fields"]
            seen["offers"] = [] if latest is None else list(latest.offers)
            seen["open"] = None if latest is None else [latest.results, str(latest)]
        except Exception:
            seen["crash"] = traceback.format_exc(limit=-1)
        yield seen


def on_python(games):
    observed = []
    for built, plays in games:
        (text,) = built.files("python").values()
        module = sys.modules["drafted"] = ModuleType("drafted")
        try:
            exec(compile(text, "drafted.py", "exec"), vars(module))
            observed.append([list(_play(module, events)) for events in plays])
        finally:
            del sys.modules["drafted"]
    return observed


def _module(built):
    return built.files("javascript")["drafted.mjs"]


def on_node(games):
    lines = [DRIVER.read_text(encoding="utf-8"), "const observed = [];"]
    with tempfile.TemporaryDirectory() as folder:
        for at, (built, plays) in enumerate(games):
            Path(folder, f"{at}.mjs").write_text(_module(built), encoding="utf-8")
            lines.append(f'import * as game{at} from "./{at}.mjs";')
            lines.append(
                f"observed.push({json.dumps(plays)}.map((events) => playForOracle(game{at}, events)));"
            )
        main = Path(folder, "main.mjs")
        main.write_text("\n".join([*lines, "console.log(JSON.stringify(observed));"]), encoding="utf-8")
        return json.loads(
            subprocess.run(
                [NODE, "--no-opt", "--single-threaded", main], stdout=subprocess.PIPE, check=True
            ).stdout
        )


def on_dukpy(games):
    """It runs only scripts, so the exports are taken off."""
    driver, observed = DRIVER.read_text(encoding="utf-8").replace("export ", ""), []
    for built, plays in games:
        code = _module(built).rpartition("\nexport ")[0]
        played = f"{json.dumps(plays)}.map((events) => playForOracle({{ Character, RuleError }}, events))"
        script = f'(() => {{"use strict";\n{code}\n{driver}\nreturn JSON.stringify({played});}})()'
        observed.append(json.loads(dukpy.evaljs(script)))
    return observed


ENGINES = {"python": on_python, "javascript": on_node if NODE else on_dukpy}
