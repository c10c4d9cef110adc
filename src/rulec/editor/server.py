"""The language server. Its event loop only takes in messages: all checking is done on other threads."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from threading import Event
from typing import Any, TypeVar
from urllib.parse import quote

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from ..plugins import Plugins
from ..syntax.formatter import line_ending
from . import requests
from .project import Project
from .protocol import LEGEND, Translator
from .requests import Document

Answer = TypeVar("Answer")

_QUICK_FIXES = lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix])
_REQUESTS: list[tuple[str, Callable[[Document, Any], Any], Any]] = [
    (lsp.TEXT_DOCUMENT_COMPLETION, requests.completion, lsp.CompletionOptions(trigger_characters=["."])),
    (lsp.TEXT_DOCUMENT_DEFINITION, requests.definition, None),
    (lsp.TEXT_DOCUMENT_REFERENCES, requests.references, None),
    (lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, requests.highlights, None),
    (lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL, requests.symbols, None),
    (lsp.TEXT_DOCUMENT_FORMATTING, requests.formatting, None),
    (lsp.TEXT_DOCUMENT_CODE_ACTION, requests.quick_fixes, _QUICK_FIXES),
    (lsp.TEXT_DOCUMENT_PREPARE_RENAME, requests.prepare_rename, None),
    (lsp.TEXT_DOCUMENT_RENAME, requests.rename, lsp.RenameOptions(prepare_provider=True)),
    (lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, requests.semantic_tokens, lsp.SemanticTokensLegend(LEGEND, [])),
]


def _path_of(uri: str) -> str:
    """A document that has never been saved gets a path that no file has."""
    return str(Path(to_fs_path(uri) or quote(uri, safe="")).resolve())


class RulesServer(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, since pygls would apply an edit as if a form feed or U+2028 ended a line.
        super().__init__("rulec", version("rulec"), lsp.TextDocumentSyncKind.Full)
        self.project = Project(Plugins(), {})
        self.uris: dict[str, str] = {}  # of the open documents, by their paths
        self.stale: dict[str, None] = {}  # documents that wait for diagnostics, the most urgent last
        self.uses: dict[str, set[str]] = {}  # the paths that each document's diagnostics came from
        self.examples_hold: set[str] = set()
        self.checking = asyncio.Lock()
        self.idle = Event()  # no diagnostics are due
        self.idle.set()
        self.odds_thread = ThreadPoolExecutor(1)

    def document(self, uri: str) -> Document:
        """As it is now. It stays so, whatever is typed while a request is answered."""
        project, uris = self.project, dict(self.uris)
        translator = Translator(
            self.workspace.position_codec,
            lambda path: uris.get(path) or from_fs_path(path) or path,
            lambda path: line_ending(project.texts.get(path, "")),
        )
        return Document(project, _path_of(uri), translator)

    async def changed(self, uri: str | None) -> None:
        """Takes in a change to one document, or to any file, and checks the documents that it bears on."""
        documents = self.workspace.text_documents.values()
        self.uris = {_path_of(document.uri): document.uri for document in documents}
        roots = [*(folder.uri for folder in self.workspace.folders.values()), self.workspace.root_uri]
        self.project = Project(
            self.project.plugins,
            {_path_of(document.uri): document.source for document in documents},
            tuple(Path(_path_of(root)) for root in roots if root),
        )
        path = _path_of(uri) if uri else None
        for other in sorted(self.uris, key=lambda other: other == path):
            if path in (None, other) or path in self.uses.get(self.uris[other], ()):
                self.stale.pop(self.uris[other], None)
                self.stale[self.uris[other]] = None
        async with self.checking:
            self.idle.clear()
            try:
                while self.stale:
                    await self.check(self.stale.popitem()[0])
            finally:
                self.idle.set()

    async def check(self, uri: str) -> None:
        """The checker's findings go out at once, and again with those of the examples if they add any.

        If the examples added some last time, they are waited for, so that their marks don't flicker.
        """
        document = self.document(uri)
        edition = self.workspace.get_text_document(uri).version

        def is_current() -> bool:
            return uri not in self.stale and document.path in self.uris

        def publish(found: list[lsp.Diagnostic]) -> None:
            if is_current():
                self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, found, edition))

        if not is_current():
            return
        early = await asyncio.to_thread(requests.diagnostics, document, with_examples=False)
        self.uses[uri] = {source.path for source in document.analysis.files}
        if at_once := uri in self.examples_hold:
            publish(early)
        if not is_current():
            return
        full = await asyncio.to_thread(requests.diagnostics, document, with_examples=True)
        if full != early or not at_once:
            publish(full)
        (self.examples_hold.add if full == early else self.examples_hold.discard)(uri)


def create_server() -> RulesServer:
    server = RulesServer()

    def answer_with(respond: Callable[[Document, Any], Answer]) -> Callable[[Any], Any]:
        async def handler(params: Any) -> Answer:
            return await asyncio.to_thread(respond, server.document(params.text_document.uri), params)

        return handler

    for method, respond, options in _REQUESTS:
        server.feature(method, options)(answer_with(respond))

    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    async def hover(params: lsp.HoverParams) -> lsp.Hover | None:
        """On one thread, so that a wandering mouse can't crowd out the diagnostics."""
        document = server.document(params.text_document.uri)
        answer = server.odds_thread.submit(requests.hover, document, params, server.idle.wait)
        return await asyncio.wrap_future(answer)

    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    async def edited(params: lsp.DidOpenTextDocumentParams | lsp.DidChangeTextDocumentParams) -> None:
        await server.changed(params.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    async def closed(params: lsp.DidCloseTextDocumentParams) -> None:
        server.uses.pop(params.text_document.uri, None)
        server.examples_hold.discard(params.text_document.uri)
        server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(params.text_document.uri, []))
        await server.changed(params.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
    @server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    async def files_changed(params: lsp.DidSaveTextDocumentParams | lsp.DidChangeWatchedFilesParams) -> None:
        await server.changed(None)

    return server
