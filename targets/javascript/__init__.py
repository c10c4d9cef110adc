"""The JavaScript target: the engine as one ES module, with its types."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from rulec.hooks import Target, hookimpl

if TYPE_CHECKING:
    from rulec.build import Build
    from rulec.engine.examples import Turn


def _files(build: "Build") -> Mapping[str, str]:
    from .module import files

    return files(build)


def _replay(build: "Build", turns: list["Turn"]) -> list[str]:
    from .replay import replay

    return replay(build, turns)


@hookimpl
def rulec_targets() -> Iterable[Target]:
    return [Target("javascript", "A typed JavaScript module for browsers and Node", _files, _replay)]
