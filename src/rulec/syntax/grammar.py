"""Loads grammar/rules.lark, and what the scanner and the editors learn from it."""

import os
import re
import sys
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from zlib import crc32

import lark

from ..cache import cache_folder
from . import ast
from .builder import Builder

STARTS = {
    ast.File: "file",
    ast.Line: "line",
    ast.Fragment: "fragment",
    ast.Policy: "choice",
    ast.Cell: "cell",
}


@cache
def grammar() -> lark.Lark:
    text = Path(import_module("rulec.grammar").__path__[0], "rules.lark").read_text(encoding="utf-8")
    options = {"parser": "lalr", "lexer": "basic", "start": list(STARTS.values()), "keep_all_tokens": True}
    load = partial(lark.Lark, text, transformer=Builder(), **options)
    if not (folder := cache_folder()):
        return load()
    path = folder / f"grammar-{crc32(f'{text}{lark.__version__}{sys.version}'.encode()):08x}.lark"
    if os.path.exists(path):
        return load(cache=str(path))
    # Lark writes its cache bit by bit, and another process must not find half of it.
    loaded = load(cache=str(staged := path.with_suffix(f".{os.getpid()}")))
    with suppress(OSError):
        staged.replace(path)
    return loaded


@cache
def literals() -> dict[str, str]:
    """The terminal of each keyword and sign."""
    return {t.pattern.value: str(t.name) for t in grammar().terminals if t.pattern.type == "str"}


@cache
def keywords() -> frozenset[str]:
    return frozenset(text for text in literals() if text.isalpha())


@cache
def token_pattern() -> re.Pattern[str]:
    terminals = sorted(grammar().terminals, key=lambda terminal: -terminal.priority)
    named = "|".join(f"(?P<{t.name}>{t.pattern.value})" for t in terminals if t.pattern.type == "re")
    return re.compile(rf"{named}|(?P<NEWLINE>\n)|(?P<SPACE>[^\S\n]+|[\u200b\ufeff])|(?P<SIGN>\.\.|.)")
