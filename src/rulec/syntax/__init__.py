"""Text to a typed tree, with spans."""

from . import ast
from .parser import parse, parse_as
from .tree import Node, Parsed, Word

__all__ = ["Node", "Parsed", "Word", "ast", "parse", "parse_as"]
