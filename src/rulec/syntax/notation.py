"""The short ways to write dice, such as `4d6kh3`, `3d6!` and `3D`, as the calls that they stand for."""

import re
from dataclasses import replace
from typing import NamedTuple

from . import ast
from .tree import Word, word

_SHORTHAND = re.compile(r"(?i)([0-9]*d(?:[0-9]+|f|%))(!{0,2})(?:(k[hl]?|d[hl])([0-9]*))?")


class Shorthand(NamedTuple):
    dice: str
    marks: str  # `!` or `!!`
    pick: str  # `k`, `kh`, `kl`, `dh` or `dl`
    amount: str


def shorthand(written: str) -> Shorthand | None:
    """None for plain dice, and for what is no dice at all."""
    found = _SHORTHAND.fullmatch(written.lower())
    return Shorthand(*found.groups("")) if found and found[1] != found[0] else None


def spelled_out(node: ast.Dice, short: Shorthand) -> ast.Expression:
    span = node.span

    def call(name: str, *arguments: ast.Expression) -> ast.Call:
        return ast.Call(word(name, "NAME", span), arguments, span=span)

    def number(digits: str) -> ast.Number:
        return ast.Number(word(digits or "1", "NUMBER", span), span=span)

    pool: ast.Expression = replace(node, written=word(short.dice, "DICE", node.written.span))
    if short.marks:
        pool = call("explode" if short.marks == "!" else "compound", pool)
    if not short.pick:
        return pool
    kept: ast.Expression = number(short.amount)
    if short.pick.startswith("d"):
        count = node.count or number(short.dice.partition("d")[0])
        kept = ast.Arithmetic(count, kept, word("-", "MINUS", span), span=span)
    return call("lowest" if short.pick in ("kl", "dh") else "highest", pool, kept)


def is_plain_dice(written: Word) -> bool:
    return written.type == "DICE" and not shorthand(written) and not written.endswith("D")
