"""`was`: where stored data came from."""

from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import product

from ...diagnostics import Source
from ...model import (
    DICE,
    TEXT,
    Carry,
    Expr,
    Flag,
    Number,
    Option,
    Slot,
    Stored,
    Type,
    zero_value,
)
from ...syntax import Node, Word, ast
from ..context import Context, Declaration, fail, option
from ..expressions.coercion import check_as, whole
from ..expressions.functions import dotted
from ..expressions.names import option_of
from ..expressions.texts import constant
from .old_names import OldNames

Path = tuple[str, ...]


def former_names(node: Node) -> list[list[Word]] | None:
    """The names in `a or b`; None for a formula."""
    if isinstance(node, ast.Logic) and node.sign == "or":
        left, right = former_names(node.left), former_names(node.right)
        return left + right if left and right else None
    return [path] if (path := dotted(node)) else None


def _is_worked_out(step: Carry) -> bool:
    return step.formula is not None and not isinstance(step.formula, Stored)


class _Reader:
    def __init__(self, context: Context, version: int) -> None:
        self.context, self.version = context, version
        self.migrations: dict[Carry, Node] = {}
        self.older: set[Carry] = set()  # formulas that give way to a move to the same place
        self.variants: list[Source] = []
        self.renamed: dict[str, list[str]] = {}  # a field's or a list's former names

    def slot(self, owner: str | None, path: Path) -> Slot | None:
        slot = self.context.slots.get(f"{owner}.{path[0]}" if owner else path[0])
        if slot and slot.index and path[1:] and path[1] not in self.context.tables[slot.index].by_id:
            return None
        return slot

    def heir(self, owner: str | None, path: Path) -> Slot | None:
        """The slot at `path` or, for a former name, the one that its value is moved to in the end."""
        seen = set()
        while not (slot := self.slot(owner, path)) and path not in seen:
            seen.add(path)
            moves = (c for c in self.migrations if c.list == owner and not c.formula)
            path = next(
                (c.target[: len(path)] for c in moves if path in (s[: len(path)] for s in c.sources)), path
            )
        return slot

    def read(self, owner: str | None, target: Path, was: ast.Was) -> None:
        source, written = was.source, was.before
        before = int(written[:9]) if written and written.isdigit() else None
        if written and written.span.source in self.variants:
            hint = "Give the field a new name, so that `was` needs no version."
            fail(written, "a variant's characters bear the version of the game that it uses", hint)
        if written and (before is None or before > self.version):
            hint = "Raise the version in the `system` line."
            fail(written, f"the rules are only at version {self.version}", hint)
        slot = self.heir(owner, target)
        paths = [tuple(map(str, path)) for path in former_names(source) or ()]
        if slot and slot.index and len(target) == 1:
            if paths and not before:
                self.renamed.setdefault(target[0], []).extend(path[0] for path in paths)
            for id in self.context.tables[slot.index].ids:
                self.add(owner, (*target, id), (id,), was, before)
        else:
            self.add(owner, target, (), was, before)

    def add(self, owner: str | None, target: Path, key: Path, was: ast.Was, before: int | None) -> None:
        source, slot = was.source, self.heir(owner, target)
        type = slot.item if slot else Number()
        paths = [(*map(str, path), *key)[:2] for path in former_names(source) or ()]
        kept = [path for path in paths if self.slot(owner, path)]
        formula = None
        if not paths or kept or (isinstance(type, Flag) and len(paths) > 1):
            formula = self.formula(source, slot, type, key)
            paths = list(dict.fromkeys(part.path for part in formula.walk() if isinstance(part, Stored)))
            kept = [path for path in paths if self.slot(owner, path)]
        for written in filter(None, map(dotted, source.walk())):
            if in_use := self.slot(owner, tuple(written)):
                self.context.refer(written[0], in_use.span)
                if in_use.index and written[1:]:
                    self.context.refer(written[1], self.context.members.get((in_use.index, written[1])))
        if not paths:
            fail(source, "`was` names what older rules stored", "For a starting value, write `= …`.")
        if kept and before is None:
            hint = f"Raise the version in the `system` line, and add `before version {self.version + 1}`."
            fail(source, f"`{'.'.join(kept[0])}` is still in use, so old data can't be told from new", hint)
        self.migrations[Carry(target, tuple(paths), formula, owner, before)] = was

    def formula(self, node: ast.Expression, slot: Slot | None, type: Type, key: Path) -> Expr:
        default = constant(slot.default) if slot else None
        stored = OldNames(node, key, type, default).read
        scope = self.context.scope(no_dice="`was`", stored=stored)
        value = whole(node, scope) if isinstance(type, Number) else check_as(node, scope, type)
        if value.fields:
            hint = "Write the formula out."
            fail(node, "`was` can use only rules that read nothing on the character", hint)
        return value

    def statement(self, node: ast.Migration) -> None:
        """`name was …`, where the name may be `field.entry`, `list.column[.option]` or `Table.row`."""
        context, path, was = self.context, node.path, node.was
        name, *entry = path.words
        context.refer_to_declared(name)
        slot = context.slots.get(name)
        if entry and (column := context.slots.get(f"{name}.{entry[0]}")):
            context.refer(entry[0], column.span)
            if entry[1:] and isinstance(column.item, Option):
                slot, entry = column, entry[1:]
        if len(entry) > 1:
            fail(path, "this name has too many parts", "Write `name was …` or `name.entry was …`.")
        table = str(name) if name in context.tables else None
        if not table and slot and not slot.index and isinstance(slot.item, Option):
            table = slot.item.table
        if table and entry:
            option_of(context, table, entry[0])
            old = tuple(str(path[-1]) for path in self.names(was))
            for id in (id for id in old if id in context.tables[table].by_id):
                hint = "An old id can't be given to another option."
                fail(was, f"`{id}` is still an option of `{table}`", hint)
            found = context.tables[table]
            rows = (replace(row, was=row.was + old) if row.id == entry[0] else row for row in found.rows)
            context.add_table(replace(found, rows=tuple(rows)))
        elif name in context.list_members and not entry:
            self.renamed.setdefault(name, []).extend(str(path[0]) for path in self.names(was))
        elif name in context.list_members:
            self.read(str(name), (str(entry[0]),), was)
        else:
            if slot and slot.index and entry:
                context.refer(entry[0], context.members.get((slot.index, entry[0])))
            self.read(None, tuple(map(str, path.words)), was)

    def names(self, was: ast.Was) -> list[list[Word]]:
        if not (paths := former_names(was.source)) or was.before:
            fail(was, "here `was` lists old names", "Write `was old` or `was old or older`.")
        for path in paths:
            if path[0] in self.context.list_members:
                fail(path[0], f"`{path[0]}` is still in use", "An old name can't be given to another list.")
        return paths

    def entries_of_renamed_rows(self, at: Node) -> None:
        """An entry may be stored under any former name of its field with any former id of its row."""
        named = {path for step in self.migrations for path in (step.target, *step.sources) if not step.list}
        for name, slot in self.context.slots.items():
            if not slot.index:
                continue
            fields = [name, *self.renamed.get(name, ())]
            rows = {row.id: row.was for row in self.context.tables[slot.index].rows}
            rows |= {
                path[1]: () for path in sorted(named) if path[0] == name and path[1:] and path[1] not in rows
            }
            for id, former in rows.items():
                if sources := tuple(product(fields, (id, *former)))[1:]:
                    self.migrations.setdefault(Carry((name, id), sources), at)

    def copy_shared_sources(self) -> None:
        """A move takes its source away, so where several steps read one source, they copy it instead."""
        readers: dict[tuple[str | None, Path], set[Path]] = {}
        for step in self.migrations:
            for path in (path for path in step.sources if path != step.target):
                readers.setdefault((step.list, path), set()).add(step.target)
        moves, self.migrations = self.migrations, {}
        for step, node in moves.items():
            slot = self.slot(step.list, step.target)
            shared = any(len(readers.get((step.list, path), ())) > 1 for path in step.sources)
            if step.formula or not slot or not shared:
                self.migrations[step] = node
                continue
            fallback = zero_value(self.context.tables, slot.item)
            for path in step.sources:
                copied = Stored(TEXT if slot.item == DICE else slot.item, path, fallback)
                self.migrations[replace(step, sources=(path,), formula=copied)] = node

    def skip_former_names(self) -> None:
        """A formula for a name that was since renamed goes straight to the new name.

        Otherwise it would find its place empty again after the move, and fill it at each opening.
        """
        moves = {(c.list, path): c.target for c in self.migrations if not c.formula for path in c.sources}
        for step in [step for step in self.migrations if step.formula and step.target not in step.sources]:
            target = step.target
            for _ in moves:  # no longer, in case they go round in a circle
                if self.slot(step.list, target) or (step.list, target) not in moves:
                    break
                target = moves[step.list, target]
            if target != step.target:
                self.migrations[replace(step, target=target)] = self.migrations.pop(step)
                self.older.add(replace(step, target=target))

    def ordered(self) -> tuple[Carry, ...]:
        """Older steps first. A formula comes before a plain move to the same place."""
        order: TopologicalSorter[Carry] = TopologicalSorter({step: [] for step in self.migrations})
        by_target: dict[tuple[str | None, Path], list[Carry]] = {}
        for step in self.migrations:
            by_target.setdefault((step.list, step.target), []).append(step)
        for step in self.migrations:
            for rival in by_target[step.list, step.target]:
                if _is_worked_out(rival) and not rival.before and not _is_worked_out(step):
                    order.add(*((rival, step) if rival in self.older else (step, rival)))
            for writer in (
                w for path in step.sources for w in by_target.get((step.list, path), ()) if w is not step
            ):
                in_use = self.slot(writer.list, writer.target)
                dated = in_use or (writer.before and step.before)
                if not dated or (writer.before or 0) < (step.before or 0):
                    order.add(step, writer)
                else:
                    order.add(writer, step)
        try:
            return tuple(order.static_order())
        except CycleError as error:
            hint = "Give one of them a name that was never used."
            fail(self.migrations[error.args[1][0]], "these `was` lines go round in a circle", hint)


def read_migrations(
    context: Context, declarations: list[Declaration[Node]], version: int, main: Source
) -> tuple[tuple[Carry, ...], dict[str, list[str]]]:
    """The steps for stored values, and the former names of each list."""
    reader = _Reader(context, version)
    systems = [d.node.span.source for d in declarations if isinstance(d.node, ast.System)]
    reader.variants = sorted(systems, key=lambda source: source is main)[1:]
    migrations: tuple[Carry, ...] = ()
    for key, declaration in context.declared.items():
        node = declaration.node
        with context.attempt():
            if isinstance(node, ast.Slot) and key in context.slots and (was := option(node.options, ast.Was)):
                reader.read(declaration.list, (str(declaration.name),), was)
            elif isinstance(node, ast.List) and (was := option(node.options, ast.Was)):
                reader.renamed[key] = [str(path[0]) for path in reader.names(was)]
    # Renames first, so that a formula for a former name knows what kind of value it must give.
    statements = [d.node for d in declarations if isinstance(d.node, ast.Migration)]
    for statement in sorted(statements, key=lambda node: not former_names(node.was.source)):
        with context.attempt():
            reader.statement(statement)
    _share_former_ids(context)
    if declarations:
        reader.entries_of_renamed_rows(declarations[0].node)
    reader.copy_shared_sources()
    reader.skip_former_names()
    with context.attempt():
        migrations = reader.ordered()
    _check_targets(reader)
    return migrations, reader.renamed


def _share_former_ids(context: Context) -> None:
    """`none | Size` follows the renames of `Size`."""
    for table in [table for table in context.tables.values() if table.origin == "options"]:
        rows = []
        for row in table.rows:
            span = context.members[table.name, row.id]
            twins = [name for name in context.owners[row.id] if context.members.get((name, row.id)) == span]
            former = (old for twin in twins for old in context.tables[twin].by_id[row.id].was)
            rows.append(
                replace(row, was=tuple(dict.fromkeys(old for old in former if old not in table.by_id)))
            )
        context.add_table(replace(table, rows=tuple(rows)))


def _check_targets(reader: _Reader) -> None:
    read = {(step.list, path) for step in reader.migrations for path in step.sources}
    for step, node in reader.migrations.items():
        arrives = reader.slot(step.list, step.target) or (step.list, step.target) in read
        if not arrives and isinstance(node, ast.Was):
            message = f"`{'.'.join(step.target)}` is no field, and no other `was` carries it on"
            reader.context.report(node, message, "Put the new name before `was`, and the old one after it.")
