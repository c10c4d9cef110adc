"""rulec compiles the rules of a tabletop game into an engine, a character sheet and a rulebook."""

from collections.abc import Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

from .diagnostics import RulesError
from .limits import deep_stack

if TYPE_CHECKING:
    from fractions import Fraction

    from .model import Game

__all__ = ["RulesError", "load", "odds"]


def load(path: str | PathLike[str]) -> "Game":
    """The checked game in a `.rules` file. Raises RulesError, with every diagnostic, if it has an error."""
    from pathlib import Path

    from .build import build_file

    return build_file(Path(path)).game


@deep_stack()
def odds(expression: str) -> Mapping[Any, "Fraction"]:
    """The exact chance of each value of an expression such as "highest(4d6, 3)"."""
    from . import probability

    return probability.odds(expression)
