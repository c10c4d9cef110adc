"""Gives every declaration its name, and checks them pass by pass."""

from dataclasses import replace

from ..model import List, Requirement, Roll, Rule, Text
from ..syntax import Node
from .coercion import condition
from .context import Context, Declaration, allow_options, option
from .draft import with_prose
from .functions import FUNCTIONS
from .rolls import build_roll
from .rules import read_requirement
from .slots import KINDS, read_style, row_scope, stored_slot
from .sources import NAMED
from .tables import declare_columns, declare_inline_tables, declare_rows
from .texts import doc
from .thresholds import declare_outcomes
from .words import label_of


def _declare(context: Context, key: str, declaration: Declaration) -> bool:
    name, kind = declaration.name, declaration.node.kind
    if earlier := context.declared.get(key):
        line = earlier.name.span.source.position(earlier.name.span.start)[0]
        if earlier.name.span.source is name.span.source:
            context.report(
                name,
                f"`{name}` is already the name of the {earlier.node.kind} on line {line}",
                "Rename one of them.",
            )
        else:
            context.report(
                name,
                f"`{name}` is already declared at {earlier.name.span}",
                f"To take its place, write `replace {kind} …`.",
            )
        return False
    if (
        name in ("true", "false", "if", "not", "it")
        or (kind in ("rule", "threshold", "roll", "action") and name in FUNCTIONS)
        or (kind in ("table", "threshold") and name in KINDS)
    ):
        context.report(name, f"`{name}` has a meaning of its own", "Choose another name.")
    context.declared[key] = declaration
    return True


def declare_names(context: Context, declarations: list[Declaration]) -> None:
    for declaration in declarations:
        node = declaration.node
        if (
            node.kind not in NAMED
            or not _declare(context, str(declaration.name), declaration)
            or node.kind != "list"
        ):
            continue
        owner = str(declaration.name)
        context.list_members[owner] = []
        for member, prose in with_prose(node.children[3:]):
            inner = replace(declaration, node=member, prose=prose, list=owner)
            if member.kind in ("roll", "action"):
                _declare(context, str(inner.name), inner)
            elif member.kind in ("column", "value"):
                if _declare(context, f"{owner}.{inner.name}", inner):
                    context.list_members[owner].append(str(inner.name))
            elif member.kind not in ("require", "advise", "prose"):
                context.report(member, "this can't be part of a list", "Put it in a roll.")


def _of_kind(context: Context, *kinds: str) -> list[tuple[str, Declaration]]:
    return [
        (key, declaration) for key, declaration in context.declared.items() if declaration.node.kind in kinds
    ]


def check_tables(context: Context) -> None:
    for kind, step in (("table", declare_rows), ("threshold", declare_outcomes), ("table", declare_columns)):
        for key, declaration in _of_kind(context, kind):
            with context.attempt():
                if step is not declare_columns or key in context.tables:
                    step(context, declaration)
    for key, _ in _of_kind(context, "table"):
        if key not in context.tables:
            context.broken.add(key)
    for _, declaration in _of_kind(
        context, "field", "resource", "column", "value", "rule", "threshold", "roll", "action"
    ):
        declare_inline_tables(context, declaration.node, declaration.name)


def check_character(context: Context) -> None:
    """A library's rules are checked, and become part of the game, only if the game uses them."""
    for key, declaration in _of_kind(context, "value", "rule", "threshold"):
        if not declaration.library or declaration.node.kind == "value":
            with context.attempt():
                context.built(key)
    for key, declaration in _of_kind(context, "field", "resource", "column"):
        with context.attempt():
            context.slots[key] = stored_slot(context, declaration)


def check_rolls(context: Context) -> dict[str, Roll]:
    rolls = {}
    for key, declaration in _of_kind(context, "roll", "action"):
        with context.attempt():
            rolls[key] = build_roll(context, declaration)
    return rolls


def check_requirements(
    context: Context, nodes: list[Node], owner: str | None = None
) -> dict[Node, Requirement]:
    found = {}
    for node in nodes:
        if node.kind in ("require", "advise"):
            with context.attempt():
                found[node] = read_requirement(node, row_scope(context, owner))
    return found


def check_lists(context: Context, former_names: dict[str, list[str]]) -> dict[str, List]:
    lists = {}
    for key, declaration in _of_kind(context, "list"):
        name, label, options, *members = declaration.node.children
        with context.attempt():
            allow_options(context, options, "when", "was", "style")
            context.define("list", name, doc=doc(declaration.prose))
            columns = tuple(
                slot for member in context.list_members[key] if (slot := context.slots.get(f"{key}.{member}"))
            )
            if not any(member.kind == "column" for member in members) and not context.broken:
                context.report(
                    name, f"the rows of `{name}` store nothing", "Give it a column, such as `name: text`."
                )
            when = option(options, "when")
            lists[key] = List(
                key,
                label_of(name, label),
                doc(declaration.prose),
                name.span,
                columns,
                values=tuple(
                    rule.name
                    for m in context.list_members[key]
                    if isinstance(rule := context.built(f"{key}.{m}"), Rule)
                ),
                requirements=tuple(check_requirements(context, members, key).values()),
                rolls=tuple(
                    str(member.children[0]) for member in members if member.kind in ("roll", "action")
                ),
                title=next((slot.name for slot in columns if isinstance(slot.item, Text)), None),
                when=condition(when.children[0], context.scope(no_dice="a list")) if when else None,
                style=read_style(options, None, ("hidden",)),
                was=tuple(former_names.get(key, ())),
            )
    return lists
