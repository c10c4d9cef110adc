"""The rules files as an editor has them at one moment, saved or not. Every path here is resolved."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from .. import limits
from ..build import Build, analyse_file
from ..check import Analysis, analyse
from ..diagnostics import Diagnostic, RulesError, Source, Span
from ..engine import Engine
from ..files import Files
from ..plugins import Plugins
from ..syntax import ast
from ..syntax.cells import plain_text
from .names import main_source, spelling

_NOT_SEARCHED = ("node_modules", "site-packages")


class _Files(Files):
    """A file has one path, whichever game uses it, and the limit of size holds for unsaved text too."""

    def open(self, path: Path) -> Source:
        path = path.resolve()
        if len(self.texts.get(path, "").encode(errors="replace")) > limits.FILE_BYTES:
            raise RulesError(f"{path} is larger than the limit of {limits.FILE_BYTES:,} bytes")
        return super().open(path)


class Project:
    def __init__(self, plugins: Plugins, texts: Mapping[str, str], folders: Sequence[Path] = ()) -> None:
        self.plugins, self.texts, self.folders = plugins, texts, folders
        self._files = _Files(plugins, {Path(path): text for path, text in texts.items()})
        self._analyses: dict[str, Analysis] = {}
        self._engines: dict[str, Engine] = {}

    def with_texts(self, texts: Mapping[str, str]) -> "Project":
        return Project(self.plugins, {**self.texts, **texts}, self.folders)

    def analysis(self, path: str) -> Analysis:
        """A file that can't be read counts as an empty one with an error."""
        if path not in self._analyses:
            try:
                found = analyse_file(Path(path), self._files)
            except RulesError as error:
                found = replace(analyse(Source(path, "")), game=None, diagnostics=error.diagnostics)
            self._analyses.setdefault(path, found)
        return self._analyses[path]

    def problems(self, path: str) -> Sequence[Diagnostic]:
        """What `rulec check` reports."""
        try:
            build = Build(self.analysis(path), self.plugins)
        except RulesError as error:
            return error.diagnostics
        self._engines[path] = build.engine
        return build.diagnostics

    def engine(self, path: str) -> Engine:
        """Raises RulesError if the checker found an error. An example that doesn't hold is no hindrance."""
        return self._engines.setdefault(path, Engine(self.analysis(path).checked()))

    def places_for(self, path: str) -> dict[Source, Span]:
        """For each file of the game, the `use` line of the main file that brought it in."""
        analysis = self.analysis(path)
        tree = analysis.files[main := main_source(analysis)].tree
        uses = [node for node in tree.declarations if isinstance(node, ast.Import)] if tree else []
        lines = {self.used_by(node): node.span for node in reversed(uses)}
        places, line = {}, Span(main, 0, 0)
        for source in analysis.files:  # in the order of reading, which is depth first
            line = places[source] = lines.get(source, line)
        return places

    def used_by(self, line: ast.Import) -> Source | None:
        """The file that a `use` line names."""
        with suppress(RulesError):
            return self._files.use(plain_text(line.path), line.span.source)
        return None

    def games_with(self, path: str, name: Span) -> dict[str, Analysis]:
        """This file, those that it uses, and each other that could have a use of the name."""
        paths = [source.path for source in self.analysis(path).files]
        for other in dict.fromkeys([*self.texts, *self._on_disk(Path(path).parent)]):
            with suppress(RulesError):
                text = normalize("NFC", self._files.open(Path(other)).text)
                if spelling(name) in text or "use" in text:
                    paths.append(other)
        return {other: self.analysis(other) for other in paths}

    def _on_disk(self, beside: Path) -> Iterator[str]:
        found = list(beside.glob("*.rules"))
        for top in self.folders:
            for folder, inner, names in os.walk(top):
                inner[:] = [name for name in inner if not name.startswith(".") and name not in _NOT_SEARCHED]
                found += [Path(folder, name) for name in names if name.endswith(".rules")]
        return (str(path.resolve()) for path in sorted(found))

    def owns(self, path: str) -> bool:
        """An installed file is not the designer's, unless its source is what they are working on."""
        file = Path(path)
        installed = file in map(Path.resolve, self.plugins.rules_files.values())
        return not installed or (
            any(map(file.is_relative_to, self.folders)) and set(file.parts).isdisjoint(_NOT_SEARCHED)
        )
