"""What the names in a `was` formula mean. The kind of each follows from its use."""

from ...model import (
    FLAG,
    Apply,
    Collection,
    Constant,
    Expr,
    Flag,
    Number,
    Option,
    Stored,
    Text,
    Type,
    zero_value,
)
from ...syntax import Node, ast
from ..context import Scope, fail
from ..expressions.functions import dotted

_OF_MANY = ("sum", "count", "highest", "lowest", "first", "nth", "any", "all")


def _drawn_from(loop: ast.Where | ast.Each) -> Node:
    return _drawn_from(loop.source) if isinstance(loop.source, ast.Where) else loop.source


def _holds(whole: Node, part: Node) -> bool:
    return any(node is part for node in whole.walk())


class OldNames:
    """`key` is the entry that the formula is for. `default` stands in for a missing value of `type`."""

    def __init__(self, formula: Node, key: tuple[str, ...], type: Type, default: Constant | None) -> None:
        self.key, self.type, self.default = key, type, default
        self.loops = [node for node in formula.walk() if isinstance(node, ast.Where | ast.Each)]
        self.calls = [node for node in formula.walk() if isinstance(node, ast.Call) and node.name in _OF_MANY]

    def read(self, name: Node, scope: Scope, expected: Type | None) -> Expr:
        if not (words := dotted(name)) or len(words) > 2:
            fail(name, "`was` reads old fields by their names", "Write `name` or `name.entry`.")
        path, tables = tuple(map(str, words)), scope.context.tables
        function = next(
            (call.name for call in self.calls if any(name is a for a in call.arguments[:1])), None
        )
        if function == "count" and path[1:]:
            fail(name, "`count` takes an old list's rows", f"Write `count({path[0]} where …)`.")
        if function or any(name is loop.source for loop in self.loops):
            item = FLAG if function in ("any", "all") else Number()
            return Stored(Collection(item), path, zero_value(tables, item))
        kind = expected if isinstance(expected, Flag | Text | Option) else Number()
        fallback = zero_value(tables, kind)
        if found := self.row_of(name, path, scope):
            return Apply(kind, "item", (Stored(Collection(kind), (found[0], path[-1]), fallback), found[1]))
        if self.default and kind.__class__ is self.type.__class__ and not isinstance(kind, Flag):
            fallback = self.default.value
        return Stored(kind, (*path, *self.key)[:2], fallback)

    def row_of(self, name: Node, path: tuple[str, ...], scope: Scope) -> tuple[str, Expr] | None:
        """For a column in a loop over an old list: the list, and the item, which is the place of the row."""
        for loop in reversed(self.loops):
            source = _drawn_from(loop)
            if not isinstance(source, ast.Name) or not _holds(loop, name):
                continue
            if isinstance(loop, ast.Each) and path[1:] and path[0] == loop.name and loop.name in scope.names:
                return str(source.word), scope.names[loop.name].value
            if isinstance(loop, ast.Where) and not path[1:] and _holds(loop.condition, name):
                is_of_numbers = any(isinstance(n, ast.Name) and n.word == "it" for n in loop.condition.walk())
                return None if is_of_numbers else (str(source.word), scope.subjects[-1])
        return None
