"""The rulebook's contents, in the order of the file."""

from collections.abc import Iterator, Mapping
from typing import Literal

from ...diagnostics import Diagnostic, Span
from ...model import Chapter, Entry, Mention, Note, Requirement, Roll
from ...syntax import Node, ast
from ...syntax.cells import plain_text
from ..context import Context, Declaration, with_prose
from ..expressions.texts import prose
from .examples import read_example
from .odds_tables import read_odds

_MENTIONS: dict[type[Node], Literal["table", "field", "list", "rule", "roll"]] = {
    ast.Table: "table",
    ast.Field: "field",
    ast.Resource: "field",
    ast.List: "list",
    ast.Value: "rule",
    ast.Rule: "rule",
    ast.Threshold: "rule",
    ast.Roll: "roll",
    ast.Action: "roll",
    ast.RandomTable: "roll",
}


def _notes(context: Context, node: Node) -> Iterator[Entry]:
    """The rulings in a roll or a list, and the prose there that describes nothing with a name."""
    inside = list(node.walk())
    pairs = (pair for inner in inside for pair in with_prose(inner.children()))
    described = {above for line, above in pairs if isinstance(line, ast.Named)}
    for inner in inside:
        if isinstance(inner, ast.Prose) and inner not in described:
            yield prose(inner.text, context)
        elif isinstance(inner, ast.Ruling | ast.Unwritten):
            yield Note("ruling" if isinstance(inner, ast.Ruling) else "unwritten", prose(inner.text, context))


def _entries(
    context: Context,
    declaration: Declaration[Node],
    rolls: Mapping[str, Roll],
    requirements: Mapping[Node, Requirement],
) -> Iterator[Entry]:
    node = declaration.node
    if declaration.prose:
        yield prose(declaration.prose.text, context)
    if isinstance(node, ast.Example):
        yield read_example(context, node, declaration.inherited, rolls)
    elif isinstance(node, ast.Odds):
        yield read_odds(context, node, rolls)
    elif node in requirements:
        yield requirements[node]
    elif isinstance(node, ast.Part):
        yield Mention(_MENTIONS[type(node)], str(node.name))
    if isinstance(node, ast.Note | ast.Roll | ast.List):
        yield from _notes(context, node)


def left_out(kind: str, title: str, span: Span, reason: str) -> Diagnostic:
    """For an example or an odds table that is about something that a variant has changed."""
    hint = f'If that is as meant, add this line to the variant: remove {kind} "{title}"'
    return Diagnostic(
        f'the variant leaves out the {kind} "{title}": {reason}', span, hint, severity="warning"
    )


def read_book(
    context: Context,
    declarations: list[Declaration[Node]],
    rolls: Mapping[str, Roll],
    requirements: Mapping[Node, Requirement],
) -> tuple[Chapter, ...]:
    """Chapters of one title are one chapter, so that a variant can add to those that it inherits."""
    chapters: dict[str, list[Entry]] = {"": []}
    title = ""
    for declaration in declarations:
        if isinstance(declaration.node, ast.Chapter):
            title = plain_text(declaration.node.title).strip()
            chapters.setdefault(title, [])
            continue
        entries: list[Entry] = []
        with context.aside() as mistakes:
            entries = list(_entries(context, declaration, rolls, requirements))
        if (
            mistakes
            and declaration.inherited
            and isinstance(node := declaration.node, ast.Example | ast.Odds)
        ):
            reason = mistakes[0].message
            context.diagnostics.append(left_out(node.noun, plain_text(node.title), node.title.span, reason))
            continue
        context.diagnostics += mistakes
        chapters[title] += entries
    return tuple(Chapter(title, tuple(entries)) for title, entries in chapters.items() if entries or title)
