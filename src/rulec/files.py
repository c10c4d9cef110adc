"""Reads rules files, and finds those that they use."""

from collections.abc import Mapping, Sequence
from os.path import normpath, realpath
from pathlib import Path, PurePosixPath, PureWindowsPath

from . import limits
from .diagnostics import Diagnostic, RulesError, Source, Span, closest
from .plugins import Plugins


def read_text(path: Path) -> str:
    try:
        if not path.is_file():
            raise RulesError(f"there is no file {path}")
        if path.stat().st_size > limits.FILE_BYTES:
            raise RulesError(f"{path} is larger than the limit of {limits.FILE_BYTES:,} bytes")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        before = Source(str(path), error.object[: error.start].decode("utf-8"))
        span = Span(before, len(before.text), len(before.text))
        raise RulesError(
            [
                Diagnostic(
                    "this file is not saved as UTF-8",
                    span,
                    "Save it again, and choose UTF-8 as its encoding.",
                )
            ]
        ) from None
    except OSError as error:
        raise RulesError(f"{path} can't be read: {error.strerror}") from None


def stays_inside(path: str) -> bool:
    forms = PurePosixPath(path), PureWindowsPath(path)
    return path.isprintable() and all(
        form.parts and not form.anchor and ".." not in form.parts for form in forms
    )


class Files:
    """The files of one game. `texts` stands in for those that an editor holds, by resolved path."""

    def __init__(self, plugins: Plugins, texts: Mapping[Path, str] | None = None) -> None:
        self.plugins = plugins
        self.texts = texts or {}
        self.sources: dict[Path, Source] = {}

    def open(self, path: Path) -> Source:
        key = path.resolve()
        if key not in self.sources:
            self.sources[key] = Source(str(path), self.texts[key] if key in self.texts else read_text(path))
        return self.sources[key]

    def read_bytes(self, path: Path) -> bytes:
        return path.read_bytes()

    def use(self, name: str, within: Source) -> Source:
        """A path that ends in `.rules`, from the folder of `within`, or the name of an installed file."""
        if not name.isprintable():
            raise RulesError("this is not the name of a file")
        installed = self.plugins.rules_files
        path = Path(normpath(Path(within.path).parent / name.replace("\\", "/")))
        if path.suffix != ".rules":
            beside = path.parent / f"{path.name}.rules"
            if not beside.is_file() and name not in installed:
                meant = closest(name, installed)
                hint = (
                    f'Did you mean "{meant}"?'
                    if meant
                    else 'Name a file beside this one, such as "dice.rules".'
                )
                raise RulesError(
                    [
                        Diagnostic(
                            f'"{name}" is no `.rules` file, and no installed game or library', None, hint
                        )
                    ]
                )
            path = (
                beside
                if beside.is_file() and beside.resolve() != Path(within.path).resolve()
                else installed.get(name, beside)
            )
        if path.resolve().suffix != ".rules":
            raise RulesError(f"{path} leads to a file that is no `.rules` file")
        return self.open(path)


class Assets:
    """Files that a game keeps beside its rules, such as pictures. `sources` has the game's own file first."""

    def __init__(self, files: Files, sources: Sequence[Source]) -> None:
        self._files = files
        self._folders = list(dict.fromkeys(Path(source.path).parent for source in sources))
        self.warnings: list[Diagnostic] = []  # one for each file that was asked for in vain

    def read(self, name: str) -> bytes | None:
        """From beside the game's file, or else one that it uses. Never from outside the game's folder."""
        home = Path(realpath(self._folders[0]))
        reason = outside = "it is outside the game's folder"
        for folder in self._folders if stays_inside(name) else ():
            try:
                if Path(realpath(folder / name)).is_relative_to(home):
                    return self._files.read_bytes(folder / name)
                if (folder / name).exists():
                    reason = outside
                    break
            except OSError as error:
                reason = str(error.strerror).lower()
        hint = f"Put it in {home} or a folder within that, and give its path from there."
        self.warnings.append(Diagnostic(f"{name} is left out: {reason}", None, hint, severity="warning"))
        return None
