"""The Python target: the engine as one module. Its generator is in the core, since rulec runs it too."""

from typing import TYPE_CHECKING

from rulec.hooks import Target, hookimpl

if TYPE_CHECKING:
    from rulec.build import Build
    from rulec.engine.examples import Turn


def _files(build: "Build") -> dict[str, str]:
    return {f"{build.engine.module_name}.py": build.engine.source}


def _replay(build: "Build", turns: list["Turn"]) -> list[str]:
    """On the module's whole text, with its own copy of the runtime."""
    from rulec.engine.examples import replayed

    return replayed(build.engine.shipped, turns)


@hookimpl
def rulec_targets() -> list[Target]:
    return [Target("python", "A typed Python module that needs only the standard library", _files, _replay)]
