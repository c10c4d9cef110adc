"""The last step for an expression of the graph: it is printed as Python, by the engine's own printer."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from ...codegen.python.literals import as_tuple
from ...codegen.python.names import Names
from ...codegen.python.printer import PythonPrinter
from ...codegen.python.runtime.values import RuleError
from ...emit.printer import Code
from ...model import Apply, Expr
from ..values import Held, frozen
from .nodes import ITEM, OPAQUE, Helper, Succeeds


def _succeeds(work: Callable[[], object]) -> bool:
    try:
        work()
    except RuleError:
        return False
    return True


class Compiler(PythonPrinter):
    """Its code finds the variables in `namespace`, unless it has them as its own."""

    def __init__(self, names: Names, namespace: Mapping[str, Any]) -> None:
        super().__init__(names)
        self.namespace = {**namespace, "_Held": Held, "_frozen": frozen}
        self._made: dict[Hashable, Any] = {}

    def print_helper(self, expr: Helper) -> Code:
        return Code(f"{self.named(expr.function)}({', '.join(map(self, expr.arguments))})")

    def print_succeeds(self, expr: Succeeds) -> Code:
        return Code(f"{self.named(_succeeds)}(lambda: {self(expr.arguments[0])})")

    def op_list(self, expr: Apply, *items: Expr) -> Code | None:
        """Our own lists are tuples, so that they can be keys."""
        return Code(as_tuple([*map(self, items)])) if expr.type == OPAQUE else None

    def named(self, thing: Hashable) -> str:
        """A name by which code can find it."""
        name: str = self._made.setdefault(thing, f"_f{len(self._made)}")
        self.namespace[name] = thing
        return name

    def function(self, body: Expr) -> Callable[[Any], Any]:
        """A Body's expression as a function of the item."""
        if not (function := self._made.get(body)):
            function = eval(f"lambda {self.names.local(ITEM)}: {self(body)}", self.namespace)
            self._made[body] = function
        return function  # type: ignore[no-any-return]

    def defined(self, parameters: str, lines: Sequence[str]) -> Callable[..., Any]:
        source = f"def defined({parameters}):\n    " + "\n    ".join(lines)
        if source not in self._made:
            exec(source, self.namespace, scope := dict[str, Any]())
            self._made[source] = scope["defined"]
        return self._made[source]  # type: ignore[no-any-return]
