"""Where a collection comes from, seen through lets and rules, so that naming a part changes nothing."""

from collections.abc import Iterator

from ...flow.pools import holds_dice, picked_from
from ...model import Apply, Call, Collection, Constant, Each, Expr, Local, Rank, Where
from ..context import Scope

_UNKNOWN = "?"


def _definitions(scope: Scope) -> dict[str, Expr]:
    bindings = scope.names.values()
    return {b.value.name: b.definition for b in bindings if b.definition and isinstance(b.value, Local)}


def listed_faces(value: Expr, scope: Scope) -> tuple[int, ...] | None:
    """All that a number can be, if it is the face of one die whose faces are listed."""
    match value:
        case Call(_, rule):
            return listed_faces(scope.context.rules[rule].body, scope.context.scope())
        case Local(_, name) if definition := _definitions(scope).get(name):
            return listed_faces(definition, scope)
        case Apply(_, "total", (Expr(Collection(_, 1, 1)) as dice,)) | Rank(_, dice):
            return listed_faces(dice, scope)
        case Apply(_, "throw", (_, Constant(_, tuple(faces)))):
            return faces
    return None


def is_settled(expr: Expr, scope: Scope) -> bool:
    """Whether it reads nothing that a player, a follow-up or another roll can give a value."""
    definitions, seen, pending = _definitions(scope), set(), set(expr.locals)
    while pending and pending <= definitions.keys():
        seen |= pending
        pending = {other for name in pending for other in definitions[name].locals} - seen
    return not pending


def is_filtered(items: Expr, scope: Scope) -> bool:
    """Whether its items are those that passed a `where`."""
    definitions, seen = _definitions(scope), set()
    pending, found = [items], False
    while pending:
        match expr := pending.pop():
            case Where():
                found = True
            case Local(_, name) if name in definitions:
                if name not in seen:
                    pending.append(definitions[name])
                seen.add(name)
            case Call(_, rule) if is_filtered(scope.context.rules[rule].body, scope.context.scope()):
                found = True
            case Apply(_, "if", (_, *parts)) | Apply(_, "concat" | "checked", (*parts,)):
                pending += parts
            case Apply(_, "flatten", (Each(_, _, _, body),)):
                pending.append(body)
            case _ if not (isinstance(expr, Constant) and expr.value == ()):
                return False
    return found


def _throwers(dice: Expr, scope: Scope) -> Iterator[str]:
    """The names that threw these dice. Dice that are thrown on the spot have none."""
    definitions, seen, pending = {**_definitions(scope), **scope.drawn_from}, set(), [dice]
    while pending:
        match expr := pending.pop():
            case Local(_, name) if name not in seen:
                seen.add(name)
                definition = definitions.get(name)
                # An empty pool is there for a follow-up to put dice in.
                if not definition or (isinstance(definition.type, Collection) and not definition.type.most):
                    yield _UNKNOWN
                else:
                    pending.append(definition)
                    if definition.throws:
                        yield name
            case _ if items := picked_from(expr):
                pending.append(items)
            case Each():
                outer = (part for part in expr.walk() if isinstance(part, Local) and part.name in expr.locals)
                pending += [part for part in outer if holds_dice(part.type)]
            case _:
                pending += [part for part in expr.children if holds_dice(part.type)]


def can_share_dice(one: Expr, other: Expr, scope: Scope) -> bool:
    ours, theirs = set(_throwers(one, scope)), set(_throwers(other, scope))
    return bool(ours and theirs and (ours & theirs or _UNKNOWN in ours | theirs))
