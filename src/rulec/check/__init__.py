"""From text to the checked game. All meaning is settled here, and nothing here reads or writes a file."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass

from ..diagnostics import Diagnostic, RulesError, Source, Span, has_errors
from ..model import Game, Policy
from ..syntax import Node, Parsed, parse
from ..syntax.tree import word
from . import declarations as passes
from . import lints
from .book import read_book
from .carries import read_carries
from .context import Context, Declaration, Symbol
from .default_layout import complete
from .expressions import CHECKERS
from .layout import read_sheet
from .odds_tables import read_policy
from .rules import build_rule, build_value
from .slots import stored_type
from .sources import Gatherer, Reader
from .system import read_system
from .thresholds import build_threshold

__all__ = ["Analysis", "Reader", "Symbol", "analyse", "analyse_line"]

_BUILDERS = {
    **dict.fromkeys(["field", "resource", "column"], stored_type),
    "value": build_value,
    "rule": build_rule,
    "threshold": build_threshold,
}
_FRAMES = 40_000  # the deepest stack that a file within limits.NESTING and limits.RULE_DEPTH can need


@dataclass(frozen=True)
class Analysis:
    """`game` is None if there is an error. The rest is there regardless, for editors."""

    game: Game | None
    diagnostics: tuple[Diagnostic, ...]
    files: Mapping[Source, Parsed]  # the file itself first
    context: Context  # its `symbols` and `references` tell what each name means

    def checked(self) -> Game:
        if self.game is None:
            raise RulesError(self.diagnostics)
        return self.game

    def policy(self, roll: str, text: str) -> Policy:
        """Reads `name(ask: value) if condition`, about a follow-up of the roll."""
        parsed = parse(Source("--then", text), "choice")
        if parsed.tree:
            with self.context.aside() as mistakes:
                policy = read_policy(parsed.tree, self.checked().rolls[roll], self.context.roll_scopes[roll])
            if not has_errors(mistakes):
                return policy
        raise RulesError(parsed.diagnostics or mistakes)


def _no_files(name: str, within: Source) -> Source:
    raise RulesError("no other file can be used here")


def _context() -> Context:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
    return Context(CHECKERS, _BUILDERS)


def analyse(source: Source, name: str = "game", read: Reader = _no_files) -> Analysis:
    """`name` names the game's output, and `read` finds the files that it uses."""
    context = _context()
    gatherer = Gatherer(context, read)
    gatherer.gather(source)
    return _analysed(context, gatherer, source, name)


def analyse_line(text: str) -> Analysis:
    """`let` lines and an expression, as a game with one roll, `roll`, whose one result is `value`."""
    context, source = _context(), Source("expression", text)
    gatherer = Gatherer(context, _no_files)
    parsed = gatherer.files[source] = parse(source, "line")
    context.diagnostics += parsed.diagnostics
    if parsed.tree:
        *lets, value = parsed.tree.children
        hidden = "value" + "_" * (1 + max((len(w) for w in parsed.words), default=0))
        for written in parsed.words:  # the result's name is not the designer's to worry about
            if written.type == "NAME" and written == "value":
                for node in parsed.tree.walk():
                    node.children = [
                        word(hidden, "NAME", c.span) if c is written else c for c in node.children
                    ]
        result = Node(
            "result", [word("value", "NAME", value.span), None, None, value, Node("options", [])], value.span
        )
        roll = Node(
            "roll",
            [
                word("roll", "NAME", value.span),
                None,
                Node("heading", [None, None]),
                Node("steps", [*lets, result]),
            ],
            value.span,
        )
        gatherer.declarations.append(Declaration(roll))
    return _analysed(context, gatherer, source, "expression")


def _analysed(context: Context, gatherer: Gatherer, source: Source, name: str) -> Analysis:
    game = None if "*" in context.broken else _game(context, gatherer.declarations, source, name)
    order = {file: at for at, file in enumerate(gatherer.files)}
    found = {(d.message, d.span): d for d in context.diagnostics}.values()
    ordered = sorted(found, key=lambda d: (order.get(d.span.source, 0), d.span.start) if d.span else (0, 0))
    return Analysis(None if has_errors(ordered) else game, tuple(ordered), gatherer.files, context)


def _game(context: Context, declarations: list[Declaration], source: Source, name: str) -> Game | None:
    nodes = [declaration.node for declaration in declarations]
    system = read_system(context, [node for node in nodes if node.kind == "system"], name, source)
    passes.declare_names(context, declarations)
    passes.check_tables(context)
    passes.check_character(context)
    lints.check_defaults(context)
    lints.check_size(context)
    carries, former_names = read_carries(context, declarations, system["version"], source)
    lists = passes.check_lists(context, former_names)
    requirements = passes.check_requirements(context, nodes)
    rolls = passes.check_rolls(context)
    sheets = []
    for declaration in declarations:
        if declaration.node.kind == "sheet":
            with context.attempt():
                sheets.append(read_sheet(context, declaration, rolls))
    idle = {
        d.node
        for d in declarations
        if d.library and d.node.kind in ("rule", "threshold") and d.name not in context.rules
    }
    told = [d for d in declarations if d.node not in idle and not (d.library and d.node.kind == "example")]
    chapters = read_book(context, told, rolls, requirements)
    while context.unfinished:
        with context.attempt():
            context.unfinished.pop()()
    if has_errors(context.diagnostics):
        return None
    if any(node.kind in ("system", "roll") for node in nodes):
        lints.warn_of_unused(context, source)
    header, laid_out = complete(context, sheets, chapters, lists, rolls)
    lints.check_buttons(context, laid_out, rolls)
    return Game(
        name=name,
        **system,
        tables=context.tables,
        fields=context.fields,
        lists=lists,
        rules=context.rules,
        requirements=tuple(requirements.values()),
        rolls=rolls,
        carries=carries,
        chapters=chapters,
        header=header,
        sheets=laid_out,
        span=Span(source, 0, 0),
    )
