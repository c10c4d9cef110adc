"""Gathers the declarations of a file and of those that it uses, with what it replaces and removes."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import reduce

from .. import limits
from ..diagnostics import RulesError, Source, listed
from ..syntax import Node, Parsed, Word, parse
from ..syntax.cells import cells, plain_text
from ..syntax.scanner import scan
from ..syntax.tree import word
from .context import Context, Declaration, MistakeError, fail, fail_unknown, option
from .draft import with_prose

# Finds the file that a `use` names, given the file that it stands in. The same file is the same Source.
Reader = Callable[[str, Source], Source]

NAMED = ("table", "field", "resource", "list", "value", "rule", "threshold", "roll", "action")
_TITLED = (
    "chapter",
    "example",
    "odds",
    "sheet",
    "tab",
    "box",
    "require",
    "advise",
    "ruling",
    "unwritten",
    "prose",
)
_MEMBERS = ("ask", "let", "result", "follow_up", "column", "value", "roll", "action")


class Gatherer:
    def __init__(self, context: Context, read: Reader) -> None:
        self.context, self.read = context, read
        self.declarations: list[Declaration] = []
        self.files: dict[Source, Parsed] = {}
        self.open: list[Source] = []

    def gather(self, source: Source) -> None:
        parsed = self.files[source] = parse(source)
        self.context.diagnostics += parsed.diagnostics
        self.context.broken |= parsed.broken
        nodes: list[Node] = parsed.tree.children if parsed.tree else []
        library = bool(self.open) and not any(node.kind == "system" for node in nodes)
        self.open.append(source)
        for node, prose in with_prose(nodes):
            declaration = Declaration(node, prose, library=library)
            with self.context.attempt():
                if node.kind in ("import", "remove", "change") and prose:
                    self.declarations.append(Declaration(prose))
                if node.kind == "import":
                    self.use(node.children[0])
                elif node.kind in ("replace", "change", "remove"):
                    self.alter(declaration)
                else:
                    self.declarations.append(declaration)
        self.open.pop()

    def use(self, written: Word) -> None:
        try:
            source = self.read(plain_text(written), written.span.source)
        except RulesError as error:
            self.context.broken.add("*")
            raise MistakeError(
                replace(error.diagnostics[0], span=error.diagnostics[0].span or written.span)
            ) from None
        if source in self.open:
            circle = " uses ".join(file.path for file in [*self.open[self.open.index(source) :], source])
            fail(
                written,
                f"these files go round in a circle: {circle}",
                "Move what they share into a third file.",
            )
        if len(self.files) > limits.USED_FILES:
            fail(written, f"a game can use {limits.USED_FILES} files", "Merge some of them.")
        if source not in self.files:
            self.gather(source)

    def alter(self, declaration: Declaration) -> None:
        node = declaration.node
        self.declarations = [
            replace(d, inherited=True) if d.node.span.source is not node.span.source else d
            for d in self.declarations
        ]
        if node.kind == "remove":
            for removed in node.children:
                with self.context.attempt():
                    self.remove(*removed.children)
        elif node.kind == "change":
            at = self.find(node.children[0])
            old = self.declarations[at]
            self.put(at, replace(old, node=_changed(self.context, old.node, node.children[1:])))
        else:
            new = node.children[0]
            at = self.find_sheet(new) if new.kind == "sheet" else self.find(new.children[0])
            self.put(at, Declaration(new, declaration.prose or self.declarations[at].prose))

    def put(self, at: int, new: Declaration) -> None:
        """What is still stored under the same name keeps the `was` that it had."""
        old, now = _former_names(self.declarations[at].node), _former_names(new.node)
        self.declarations[at] = new
        for path, was in old.items():
            if was and path in now and not now[path]:
                named = Node("path", [word(name, "NAME", was.span) for name in path], was.span)
                self.declarations.append(Declaration(Node("carry", [named, was], was.span)))

    def find(self, name: Word) -> int:
        named = {str(d.name): at for at, d in enumerate(self.declarations) if d.node.kind in NAMED}
        if name not in named:
            if name in self.context.broken or "*" in self.context.broken:
                raise MistakeError
            fail_unknown(name, f"there is no `{name}` above to alter", named, "Put the `use` line first.")
        self.context.refer(name, self.declarations[named[name]].name.span)
        return named[name]

    def find_sheet(self, new: Node) -> int:
        for at, declaration in enumerate(self.declarations):
            if declaration.node.kind == "sheet" and declaration.name == new.children[0]:
                return at
        fail(
            new, "there is no such sheet above to replace", "Give it the same title, or leave out `replace`."
        )

    def remove(self, path: Node, written: Word | None) -> None:
        name, *member = path.children
        if written:
            self.remove_titled(name, written)
        elif not member:
            del self.declarations[self.find(name)]
        else:
            at = self.find(name)
            old = self.declarations[at]
            members = _members(old.node)
            names = [key for part, _ in members if (key := _key(part))]
            if member[0] not in names:
                fail_unknown(member[0], f"`{name}` has no `{member[0]}`", names)
            gone = next(part for part, _ in members if _key(part) == member[0])
            self.context.refer(member[0], _names(gone)[0].span)
            self.declarations[at] = replace(
                old, node=_with_members(old.node, [m for m in members if _key(m[0]) != member[0]])
            )

    def remove_titled(self, kind: Word, written: Word) -> None:
        """`remove chapter "Magic"`, or a ruling, a requirement or prose by some of its words."""
        if kind not in _TITLED:
            fail_unknown(kind, f"`remove` knows no `{kind}`", _TITLED)
        words = " ".join(plain_text(written).split())

        def matches(node: Node | None) -> bool:
            if node and node.kind == "piece" and node.children[5]:
                return bool(
                    node.children[1].children == [kind]
                    and node.children[3]
                    and plain_text(node.children[3]) == words
                )
            if not node or node.kind != kind:
                return False
            if kind in ("chapter", "example", "odds", "sheet"):
                return bool(node.children[0]) and plain_text(node.children[0]) == words
            # Space is left out, so that formatting a file can't change what a variant removes from it.
            return "".join(words.split()) in re.sub(r"\n\s*>|\s", "", node.span.text)

        found = False

        def pruned(node: Node) -> Node:
            nonlocal found
            kept = [child for child in node.children if not (isinstance(child, Node) and matches(child))]
            found |= len(kept) < len(node.children)
            return Node(node.kind, [pruned(c) if isinstance(c, Node) else c for c in kept], node.span)

        kept = []
        chapter: Source | None = None  # the file of the chapter that is being removed
        for declaration in self.declarations:
            node = declaration.node
            if node.kind == "chapter":
                chapter = node.span.source if matches(node) else None
            if matches(node) or (node.span.source is chapter and node.kind not in ("sheet", "system")):
                found = True
                continue
            found |= matches(declaration.prose)
            kept.append(
                replace(
                    declaration,
                    node=pruned(node),
                    prose=None if matches(declaration.prose) else declaration.prose,
                )
            )
        if not found:
            titles = [
                plain_text(d.name)
                for d in self.declarations
                if d.node.kind == kind and isinstance(d.name, Word) and d.name.type == "STRING"
            ]
            fail(
                written,
                f"there is no such {kind} above",
                f"Choose from {listed(titles)}." if titles else "Check the words.",
            )
        self.declarations = kept


def _former_names(node: Node) -> dict[tuple[str, ...], Node | None]:
    """The `was` of each stored name in a declaration."""
    name = str(node.children[0])
    if node.kind in ("field", "resource", "column", "list"):
        found: dict[tuple[str, ...], Node | None] = {
            (name,): option(node.children[2 if node.kind == "list" else 5], "was")
        }
        columns = [part for part in node.children[3:] if node.kind == "list" and part.kind == "column"]
        return {
            **found,
            **{(name, *path): was for part in columns for path, was in _former_names(part).items()},
        }
    rows = [line for row in node.children[2:] if (line := cells(row))] if node.kind == "table" else []
    written = [
        dict(zip(rows[0], line, strict=False)).get(word("was", "CELL", node.span)) for line in rows[1:]
    ]
    return {
        (name, str(line[0])): _as_was(cell) if cell else None
        for line, cell in zip(rows[1:], written, strict=True)
    }


def _as_was(cell: Word) -> Node:
    names = [Node("name", [word(old.strip(), "NAME", cell.span)], cell.span) for old in cell.split(",")]
    return Node(
        "was", [reduce(lambda one, other: Node("or", [one, other], cell.span), names), None], cell.span
    )


Member = tuple[Node | Word, Node | None]


def _members(node: Node) -> list[Member]:
    if node.kind == "table":
        return [(row, None) for row in node.children[2:]]
    if node.kind not in ("roll", "action", "list"):
        fail(
            node.children[0],
            f"a {node.kind} has no parts to alter",
            f"Write `replace {node.kind} {node.children[0]} …`.",
        )
    return list(with_prose(node.children[3:] if node.kind == "list" else node.children[3].children))


def _with_members(node: Node, members: list[Member]) -> Node:
    flat = [part for member, prose in members for part in (prose, member) if part]
    head = node.children[: 2 if node.kind == "table" else 3]
    return Node(
        node.kind,
        head + (flat if node.kind in ("table", "list") else [Node("steps", flat, node.span)]),
        node.span,
    )


def _cells(member: Node | Word) -> list[Word]:
    return cells(member) if isinstance(member, Word) else []


def _key(member: Node | Word) -> str | None:
    if isinstance(member, Word):
        return str(found[0]) if (found := cells(member)) else None
    return str(member.children[0]) if member.kind in _MEMBERS else None


def _names(member: Node | Word, heading: bool = False) -> list[Word]:
    """The member's name, or those of the columns in a table's heading."""
    if isinstance(member, Node):
        return member.children[:1]
    found = cells(member)[1:] if heading else cells(member)[:1]
    return [name for cell in found for name in scan(*cell.span)[:1]]


def _changed(context: Context, node: Node, parts: list[Node | Word]) -> Node:
    """A part takes the place of the one with its name. A new one goes before the next that does, or last."""
    for part in parts:
        if isinstance(part, Word) != (node.kind == "table"):
            fail(
                part,
                f"this can't be part of a {node.kind}",
                "A table is changed by its rows, and a roll or a list by its lines.",
            )
    members = _members(node)
    new: list[Member] = (
        [(part, None) for part in parts]
        if node.kind == "table"
        else [*with_prose(p for p in parts if isinstance(p, Node))]
    )
    waiting: list[Member] = []
    for member, prose in new:
        at = next((at for at, (old, _) in enumerate(members) if _key(old) == _key(member)), None)
        if at is None or _key(member) is None:
            waiting.append((member, prose))
            continue
        if node.kind == "table" and at == 0 and _cells(member) != _cells(members[0][0]):
            fail(
                member,
                "`change` keeps a table's columns",
                f"Write `replace table {node.children[0]} {{ … }}`.",
            )
        for use, definition in zip(_names(member, at == 0), _names(members[at][0], at == 0), strict=True):
            context.refer(use, definition.span)
        early, waiting = ([], waiting) if node.kind == "table" else (waiting, [])
        members[at : at + 1] = [*early, (member, prose or members[at][1])]
    return _with_members(node, members + waiting)
