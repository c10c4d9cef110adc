"""rulec's spans, diagnostics and symbols in the terms of the Language Server Protocol."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import accumulate

from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

from ..diagnostics import Diagnostic, Source, Span
from .completion import Completion
from .former_names import Edit
from .outline import Heading
from .tokens import Kind

# The protocol's kinds come from programming languages. These are the ones whose icons fit best.
_KINDS = {
    **dict.fromkeys(["field", "resource", "column"], "Field"),
    **dict.fromkeys(["rule", "function"], "Function"),
    **dict.fromkeys(["roll", "action"], "Method"),
    **dict.fromkeys(["table", "threshold"], "Enum"),
    **dict.fromkeys(["chapter", "sheet", "change"], "Module"),
    **dict.fromkeys(["example", "odds", "follow-up"], "Event"),
    **{"value": "Property", "list": "Struct", "option": "EnumMember", "keyword": "Keyword"},
}
TOKEN_TYPES: dict[Kind, str] = {
    "keyword": "keyword",
    "declared": "type",
    "function": "function",
    "name": "variable",
    "number": "number",
    "dice": "number",
    "text": "string",
    "prose": "string",
    "comment": "comment",
}
LEGEND = sorted(set(TOKEN_TYPES.values()))


class Translator:
    """A column counts the units that the editor asked for: usually UTF-16's, in which an emoji is two."""

    def __init__(
        self, codec: PositionCodec, uri_of: Callable[[str], str], line_end: Callable[[str], str]
    ) -> None:
        self.units, self.uri_of, self.line_end = codec.client_num_units, uri_of, line_end

    def offset(self, source: Source, position: lsp.Position) -> int:
        if position.line >= len(source.lines):
            return len(source.text)
        line = source.lines[position.line]
        columns = list(accumulate(map(self.units, line), initial=0))
        return source.line_starts[position.line] + min(bisect_left(columns, position.character), len(line))

    def position(self, source: Source, offset: int) -> lsp.Position:
        line, column = source.position(offset)
        return lsp.Position(line - 1, self.units(source.lines[line - 1][: column - 1]))

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(self.position(span.source, span.start), self.position(span.source, span.end))

    def location(self, span: Span) -> lsp.Location:
        return lsp.Location(self.uri_of(span.source.path), self.range(span))

    def edit(self, edit: Edit) -> lsp.TextEdit:
        return lsp.TextEdit(
            self.range(edit.span), edit.text.replace("\n", self.line_end(edit.span.source.path))
        )

    def edits(self, edits: Iterable[Edit]) -> lsp.WorkspaceEdit:
        changes: dict[str, list[lsp.TextEdit]] = {}
        for edit in sorted(edits, key=lambda edit: edit.span[1:]):
            changes.setdefault(self.uri_of(edit.span.source.path), []).append(self.edit(edit))
        return lsp.WorkspaceEdit(changes)

    def diagnostic(self, found: Diagnostic, shown_at: Span) -> lsp.Diagnostic:
        """One that lies in another file is shown at the `use` line, and links to its own place."""
        elsewhere = found.span if found.span != shown_at else None
        message = f"{elsewhere}: {found.message}" if elsewhere else found.message
        related = (
            [lsp.DiagnosticRelatedInformation(self.location(elsewhere), found.message)] if elsewhere else None
        )
        return lsp.Diagnostic(
            self.range(shown_at),
            f"{message}\n{found.hint}".strip(),
            lsp.DiagnosticSeverity.Error if found.severity == "error" else lsp.DiagnosticSeverity.Warning,
            source="rulec",
            related_information=related,
        )

    def completion(self, found: Completion, rank: int, begun: lsp.Range) -> lsp.CompletionItem:
        return lsp.CompletionItem(
            found.text,
            kind=lsp.CompletionItemKind[_KINDS.get(found.kind, "Variable")],
            detail=found.detail.replace("`", "") or None,
            documentation=lsp.MarkupContent(lsp.MarkupKind.Markdown, found.doc) if found.doc else None,
            sort_text=f"{rank:06}",
            text_edit=lsp.TextEdit(begun, found.text),
        )

    def symbol(self, heading: Heading) -> lsp.DocumentSymbol:
        return lsp.DocumentSymbol(
            heading.title,
            lsp.SymbolKind[_KINDS.get(heading.kind, "Variable")],
            self.range(heading.extent),
            self.range(heading.name),
            detail=heading.kind,
            children=[self.symbol(part) for part in heading.inside],
        )

    def semantic_tokens(self, tokens: Iterable[tuple[Span, Kind]]) -> lsp.SemanticTokens:
        """Five numbers for each token, placed from the one before. A token lies on one line."""
        data: list[int] = []
        last = lsp.Position(0, 0)
        for (source, start, end), kind in tokens:
            for part in source.text[start:end].split("\n") if kind in TOKEN_TYPES else ():
                if part:
                    at = self.position(source, start)
                    column = at.character - (last.character if at.line == last.line else 0)
                    token_type = LEGEND.index(TOKEN_TYPES[kind])
                    data += [at.line - last.line, column, self.units(part), token_type, 0]
                    last = at
                start += len(part) + 1
        return lsp.SemanticTokens(data)
