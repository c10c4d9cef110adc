"""`nothing was old`: stored names that are gone on purpose."""

from collections.abc import Iterator

from ...syntax import Node, ast
from ...syntax.cells import plain_text
from ..context import Context, Declaration
from ..expressions.functions import dotted


def _names(context: Context, node: Node) -> Iterator[str]:
    if isinstance(node, ast.Logic) and node.sign == "or":
        for side in (node.left, node.right):
            yield from _names(context, side)
    elif isinstance(node, ast.Text):
        yield plain_text(node.text)
    elif path := dotted(node):
        yield ".".join(path)
    else:
        context.report(node, "here `was` lists old names", "Write `nothing was old or other`.")


def read_given_up(
    context: Context, declarations: list[Declaration[Node]]
) -> tuple[tuple[str, ...], list[Declaration[Node]]]:
    """The names, and the other declarations. A game may have a `nothing` of its own."""
    names, others = set[str](), []
    for declaration in declarations:
        node = declaration.node
        is_own = "nothing" in context.slots or "nothing" in context.list_members
        if isinstance(node, ast.Migration) and node.path.words == ("nothing",) and not is_own:
            names.update(_names(context, node.was.source))
        else:
            others.append(declaration)
    return tuple(sorted(names)), others
