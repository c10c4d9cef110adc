"""The core's own expressions, and its statements."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

from ..model import FLAG, TEXT, Apply, Call, Character, Collection, Constant, Expr, Local, Number, Row, Type
from .primitives import Primitive


@dataclass(frozen=True)
class Runtime(Type):
    """An object of the runtime. An "answer" is what a caller has given, before it is checked."""

    name: Literal["cup", "tray", "draft", "roll", "trace", "stored", "problems", "kind", "answer", "nothing"]


NOTHING, ANSWER = Runtime("nothing"), Runtime("answer")

# The names of the core's own variables start with a space, so they differ from every designer's.
SELF = Local(Runtime("roll"), " self")  # in a method of a roll
LIVE = Local(Character(), " self")  # in a method of the character
AGAIN = Local(Runtime("roll"), " again")
MADE = Local(Runtime("roll"), " roll")
CHARACTER = Local(Character(), " character")
CUP = Local(Runtime("cup"), " cup")
TRAY = Local(Runtime("tray"), " cup")  # the same, as a parameter: the cup of a follow-up
DRAFT = Local(Runtime("draft"), " draft")
TRACE = Local(Runtime("trace"), " trace")
STORED = Local(Runtime("stored"), " old")  # what a `Stored` reads
PROBLEMS = Local(Runtime("problems"), " problems")
RNG, FACES = Local(ANSWER, " rng"), Local(ANSWER, " dice")  # of a public function


@dataclass(frozen=True)
class Throw(Apply):
    """A throwing operation, with CUP. Every one in the core is of this class.

    Its `site` tells it from the roll's other throws, so that it finds its dice again when the roll is worked
    out anew. In a rule, it counts from the site of the call. A follow-up's own throws have 0, for none.
    """

    site: int

    def rebuilt(self, change: Callable[[Expr], Expr]) -> Expr:
        return Throw(self.type, self.op, tuple(map(change, self.arguments)), self.site)


@dataclass(frozen=True)
class ThrowingCall(Call):
    """A call of a rule that throws. The rule's sites, from 1, are added to `site`; None makes them all 0."""

    site: int | None = None


@dataclass(frozen=True)
class Attribute(Expr):
    """An input or a let of a roll that has been made."""

    subject: Expr
    name: str

    @property
    def children(self) -> tuple[Expr, ...]:
        return (self.subject,)

    def rebuilt(self, change: Callable[[Expr], Expr]) -> Expr:
        return Attribute(self.type, change(self.subject), self.name)


@dataclass(frozen=True)
class Kind(Expr):
    """The table of an Option, or the list of a Row."""

    of: Type


@dataclass(frozen=True)
class Applied(Expr):
    arguments: tuple[Expr, ...]

    @property
    def children(self) -> tuple[Expr, ...]:
        return self.arguments

    def rebuilt(self, change: Callable[[Expr], Expr]) -> Expr:
        return replace(self, arguments=tuple(map(change, self.arguments)))


@dataclass(frozen=True)
class Invoke(Applied):
    primitive: Primitive

    @cached_property
    def fields(self) -> frozenset[str]:
        kinds = [
            part.of.list for part in self.arguments if isinstance(part, Kind) and isinstance(part.of, Row)
        ]
        return frozenset(kinds).union(*[child.fields for child in self.arguments])


MethodKind: TypeAlias = Literal["score", "pay", "apply", "say", "explain", "reopen", "offer", "take"]


@dataclass(frozen=True)
class Method(Applied):
    """Calls a method of the roll that is its first argument or, if `inherited`, that of the roll's base."""

    kind: MethodKind
    follow_up: str = ""
    inherited: bool = False


@dataclass(frozen=True)
class Score(Applied):
    """A new record of a roll, on which "score" has been run with the arguments."""

    roll: str


@dataclass(frozen=True)
class Lambda(Expr):
    """Its type is that of its body."""

    parameters: tuple[Local, ...]
    body: Expr

    @property
    def children(self) -> tuple[Expr, ...]:
        return (self.body,)

    def rebuilt(self, change: Callable[[Expr], Expr]) -> Expr:
        return Lambda(self.type, self.parameters, change(self.body))

    @cached_property
    def locals(self) -> frozenset[str]:
        return self.body.locals.difference(parameter.name for parameter in self.parameters)


@dataclass(frozen=True)
class Set:
    """Gives each target the value. A variable lasts to the end of its function."""

    targets: tuple[Local | Attribute, ...]
    value: Expr


@dataclass(frozen=True)
class Do:
    expr: Expr


@dataclass(frozen=True)
class Rehearse:
    """Makes an attempt without dice, so that whatever is refused is refused before any throw.

    It refuses no more than the attempt itself would, unless that reads `cup.is_rehearsal`.
    """

    body: tuple["Statement", ...]


@dataclass(frozen=True)
class If:
    condition: Expr
    then: tuple["Statement", ...]
    otherwise: tuple["Statement", ...] = ()


@dataclass(frozen=True)
class For:
    """Goes through the items as they are at its start."""

    item: Local
    items: Expr
    body: tuple["Statement", ...]


@dataclass(frozen=True)
class Refuse:
    message: Expr


@dataclass(frozen=True)
class Return:
    value: Expr


Statement: TypeAlias = Set | Do | Rehearse | If | For | Refuse | Return


def all_statements(statements: Iterable[Statement]) -> Iterator[Statement]:
    """Each statement, and those inside it."""
    for statement in statements:
        yield statement
        if isinstance(statement, If):
            yield from all_statements((*statement.then, *statement.otherwise))
        elif isinstance(statement, For | Rehearse):
            yield from all_statements(statement.body)


def expressions_in(statements: Iterable[Statement]) -> list[Expr]:
    return [
        part for each in all_statements(statements) for part in vars(each).values() if isinstance(part, Expr)
    ]


def constant(value: Expr | int | str | tuple[str, ...]) -> Expr:
    match value:
        case bool():
            return Constant(FLAG, value)
        case int():
            return Constant(Number(value, value), value)
        case str():
            return Constant(TEXT, value)
        case tuple():
            return Constant(Collection(TEXT), value)
    return value


def invoke(
    primitive: Primitive, *arguments: Expr | int | str | tuple[str, ...], type: Type = NOTHING
) -> Invoke:
    return Invoke(type, tuple(map(constant, arguments)), primitive)


def do(primitive: Primitive, *arguments: Expr | int | str | tuple[str, ...]) -> Do:
    return Do(invoke(primitive, *arguments))


def kind(of: Type) -> Kind:
    return Kind(Runtime("kind"), of)
