"""The answer to each request of an editor."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from ..check import Analysis
from ..diagnostics import Diagnostic, RulesError, Source, Span
from ..syntax import ast
from ..syntax.formatter import formatted
from . import rename as renaming
from .completion import begun_word, completions
from .former_names import Edit
from .hover import explanation
from .names import definition_of, main_source, name_at, nodes_at, occurrences, place_of
from .odds import HoverBudget, odds_at
from .outline import outline
from .project import Project
from .protocol import Translator
from .tokens import tokens


class Document:
    def __init__(self, project: Project, path: str, translator: Translator) -> None:
        self.project, self.path, self.translator = project, path, translator

    @cached_property
    def analysis(self) -> Analysis:
        return self.project.analysis(self.path)

    @property
    def source(self) -> Source:
        return main_source(self.analysis)

    def offset(self, position: lsp.Position) -> int:
        return self.translator.offset(self.source, position)


def diagnostics(document: Document, with_examples: bool) -> list[lsp.Diagnostic]:
    project, path = document.project, document.path
    found = project.problems(path) if with_examples else document.analysis.diagnostics
    places = project.places_for(path)
    return [document.translator.diagnostic(one, _shown_at(one, document.source, places)) for one in found]


def _shown_at(found: Diagnostic, main: Source, places: dict[Source, Span]) -> Span:
    if found.span and found.span.source is main:
        return found.span
    return places.get(found.span.source if found.span else main, places[main])


def quick_fixes(document: Document, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    start, end = document.offset(params.range.start), document.offset(params.range.end)
    actions = []
    for found in document.analysis.diagnostics:
        span, fix = found.span, found.fix
        if fix is None or not span or span.source is not document.source:
            continue
        if start <= span.end and span.start <= end:
            title = f"Change to {fix}" if fix else f"Remove {span.text}"
            action = lsp.CodeAction(title, lsp.CodeActionKind.QuickFix, is_preferred=True)
            action.diagnostics = [document.translator.diagnostic(found, span)]
            action.edit = document.translator.edits([Edit(span, fix)])
            actions.append(action)
    return actions


def completion(document: Document, params: lsp.CompletionParams) -> lsp.CompletionList:
    project, path, offset = document.project, document.path, document.offset(params.position)
    found = completions(document.source, offset, lambda text: project.with_texts({path: text}).analysis(path))
    begun = document.translator.range(begun_word(document.source, offset))
    items = [document.translator.completion(item, rank, begun) for rank, item in enumerate(found)]
    return lsp.CompletionList(False, items)


def hover(document: Document, params: lsp.HoverParams, give_way: Callable[[], object]) -> lsp.Hover | None:
    offset = document.offset(params.position)
    odds = odds_at(document.project, document.analysis, offset, HoverBudget(give_way))
    about = explanation(document.analysis, offset), odds
    if not (parts := list(filter(None, about))):
        return None
    text = "\n\n---\n\n".join(text for _, text in parts)
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, text), document.translator.range(parts[0][0]))


def definition(document: Document, params: lsp.DefinitionParams) -> lsp.Location | None:
    offset = document.offset(params.position)
    if name := name_at(document.analysis, offset):
        return document.translator.location(definition_of(document.analysis, name))
    for node in nodes_at(document.analysis, offset):
        if isinstance(node, ast.Import) and (used := document.project.used_by(node)):
            return document.translator.location(Span(used, 0, 0))
    return None


def references(document: Document, params: lsp.ReferenceParams) -> list[lsp.Location]:
    if not (name := name_at(document.analysis, document.offset(params.position))):
        return []
    games = document.project.games_with(document.path, name).values()
    declared = {place_of(span) for game in games for span in game.context.symbols}
    return [
        document.translator.location(span)
        for span in occurrences(games, place_of(name))
        if params.context.include_declaration or place_of(span) not in declared
    ]


def highlights(document: Document, params: lsp.DocumentHighlightParams) -> list[lsp.DocumentHighlight]:
    name = name_at(document.analysis, document.offset(params.position))
    spans = occurrences([document.analysis], place_of(name)) if name else []
    return [lsp.DocumentHighlight(document.translator.range(s)) for s in spans if s.source is document.source]


def symbols(document: Document, params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    tree = document.analysis.files[document.source].tree
    return [document.translator.symbol(heading) for heading in (outline(tree) if tree else ())]


def semantic_tokens(document: Document, params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    return document.translator.semantic_tokens(tokens(document.analysis.files[document.source]))


def formatting(document: Document, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
    """A file with a syntax error is left as it is: its diagnostics tell why."""
    source, translator = document.source, document.translator
    with suppress(RulesError):
        if (text := formatted(source.path, source.text)) != source.text:
            return [translator.edit(Edit(Span(source, 0, len(source.text)), text))]
    return []


@contextmanager
def _refusals() -> Iterator[None]:
    """Editors show the message of a failed request."""
    try:
        yield
    except RulesError as error:
        raise JsonRpcException(error.diagnostics[0].message, lsp.LSPErrorCodes.RequestFailed) from None


def prepare_rename(document: Document, params: lsp.PrepareRenameParams) -> lsp.Range:
    with _refusals():
        name = renaming.renameable(document.analysis, document.offset(params.position))
    return document.translator.range(name)


def rename(document: Document, params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    fresh = document.project.with_texts({})  # a file that isn't open may have changed unnoticed
    with _refusals():
        edits = renaming.rename(fresh, document.path, document.offset(params.position), params.new_name)
    return document.translator.edits(edits)
