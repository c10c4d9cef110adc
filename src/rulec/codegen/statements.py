"""Prints the core's statements. A language supplies the form of each."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import assert_never

from ..core.nodes import Do, For, If, Refuse, Rehearse, Return, Set, Statement
from ..model import Apply, Expr


def returning(body: Expr) -> tuple[Statement, ...]:
    """A rule's body as statements, in which a threshold's bands stand one below the other."""
    statements: list[Statement] = []
    while isinstance(body, Apply) and body.op == "if":
        statements.append(If(body.arguments[0], returning(body.arguments[1])))
        body = body.arguments[2]
    return (*statements, Return(body))


class StatementPrinter(ABC):
    def lines(self, statements: Iterable[Statement]) -> list[str]:
        return [line for statement in statements for line in self.statement(statement)]

    def statement(self, statement: Statement) -> list[str]:
        match statement:
            case Set():
                return self.set(statement)
            case Do(expr):
                return self.do(expr)
            case Rehearse(body):
                return self.rehearse(self.lines(body))
            case If(condition, then, otherwise):
                return self.branch(condition, self.lines(then), self.lines(otherwise))
            case For():
                return self.loop(statement)
            case Refuse(message):
                return self.refuse(message)
            case Return(value):
                return self.give(value)
            case _:
                assert_never(statement)

    @abstractmethod
    def set(self, statement: Set) -> list[str]: ...

    @abstractmethod
    def do(self, expr: Expr) -> list[str]: ...

    @abstractmethod
    def rehearse(self, body: list[str]) -> list[str]: ...

    @abstractmethod
    def branch(self, condition: Expr, then: list[str], otherwise: list[str]) -> list[str]: ...

    @abstractmethod
    def loop(self, statement: For) -> list[str]: ...

    @abstractmethod
    def refuse(self, message: Expr) -> list[str]: ...

    @abstractmethod
    def give(self, value: Expr) -> list[str]: ...
