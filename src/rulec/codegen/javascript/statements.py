"""The core's statements as JavaScript."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ...core.nodes import For, If, Rehearse, Set, Statement
from ...emit.wrapping import bracketed_if_broken, group
from ...model import Expr, Local
from ..statements import StatementPrinter
from .printer import JavaScriptPrinter


def block(head: str, body: Iterable[str], end: str = "}") -> list[str]:
    return [f"{head} {{", *(f"  {line}" if line else "" for line in body), end]


def _assigned(statements: Iterable[Statement], nested: bool = False) -> Iterator[str]:
    """The variable of each Set. One within a block counts twice, since it can't be a `const` there."""
    for statement in statements:
        if isinstance(statement, Set):
            names = [target.name for target in statement.targets if isinstance(target, Local)]
            yield from [*names, *names] if nested else names
        elif isinstance(statement, If):
            yield from _assigned((*statement.then, *statement.otherwise), nested=True)
        elif isinstance(statement, For | Rehearse):
            yield from _assigned(statement.body, nested=True)


class _Function(StatementPrinter):
    def __init__(self, show: JavaScriptPrinter, constants: Iterable[str]) -> None:
        self.show, self.constants = show, frozenset(constants)

    def set(self, statement: Set) -> list[str]:
        lines, code = [], bracketed_if_broken(self.show(statement.value))
        for target in sorted(statement.targets, key=lambda target: not isinstance(target, Local)):
            is_new = isinstance(target, Local) and target.name in self.constants
            lines.append(f"{'const ' if is_new else ''}{self.show(target)} = {code};")
            code = self.show(target)
        return lines

    def do(self, expr: Expr) -> list[str]:
        return [f"{self.show(expr)};"]

    def rehearse(self, body: list[str]) -> list[str]:
        return body

    def branch(self, condition: Expr, then: list[str], otherwise: list[str]) -> list[str]:
        lines = block(group("if (", self.show(condition), ")"), then)
        return [*lines[:-1], *block("} else", otherwise)] if otherwise else lines

    def loop(self, statement: For) -> list[str]:
        item, items, body = self.show(statement.item), self.show(statement.items), self.lines(statement.body)
        if statement.item.name in statement.items.locals:  # `for (const x of …)` would hide that outer x
            return block(f"[...{items}].forEach(({item}) =>", body, "});")
        return block(group(f"for (const {item} of ", items, ")"), body)

    def refuse(self, message: Expr) -> list[str]:
        return [f"{self.show.call('refuse', message).text};"]

    def give(self, value: Expr) -> list[str]:
        return [f"return {bracketed_if_broken(self.show(value))};"]


def function_body(show: JavaScriptPrinter, parameters: Sequence[str], body: Sequence[Statement]) -> list[str]:
    counts = Counter(name for name in _assigned(body) if name not in parameters)
    changing = [show.names.local(name) for name, count in counts.items() if count > 1]
    lines = _Function(show, (name for name, count in counts.items() if count == 1)).lines(body)
    return [f"let {', '.join(changing)};", *lines] if changing else lines
