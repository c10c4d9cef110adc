"""Validating a character, and bringing a saved one up to date."""

from collections.abc import Iterable

from ..core.nodes import NOTHING, PROBLEMS, STORED, For, If, Lambda, Statement, constant, do, invoke
from ..core.program import Function
from ..model import ROW, TEXT, Apply, Carry, Collection, Expr, Field, Game, Local, Requirement, Row
from .expressions import both, negated


def _reported(requirements: Iterable[Requirement], *row: Expr) -> tuple[Statement, ...]:
    statements = []
    for number, rule in enumerate(requirements):
        about = Apply(Collection(NOTHING), "list", (constant(number), *row)) if row else number
        report = do("problems.add", PROBLEMS, about, rule.message, rule.hard)
        statements.append(If(both(rule.when, negated(rule.stated)), (report,)))
    return tuple(statements)


def validation(game: Game) -> Function:
    body = list(_reported(game.requirements))
    for name, rows in game.lists.items():
        if inner := _reported(rows.requirements, row := Local(Row(name), ROW)):
            body.append(For(row, Field(Collection(row.type), name), inner))
    return Function((PROBLEMS,), tuple(body), NOTHING)


def _migrated(carry: Carry) -> Statement:
    sources = Apply(Collection(Collection(TEXT)), "list", tuple(map(constant, carry.sources)))
    step = (STORED, carry.target, sources, carry.before or 0)
    if carry.formula:
        return do("stored.derive", *step, Lambda(carry.formula.type, (), carry.formula))
    return do("stored.move", *step)


def migration(game: Game) -> Function:
    whole = Local(STORED.type, " saved")
    body: list[Statement] = []
    for carry in game.all_carries:
        holders = invoke("stored.rows", whole, carry.list) if carry.list else Apply(NOTHING, "list", (whole,))
        if body and isinstance(last := body[-1], For) and last.items == holders:
            body[-1] = For(STORED, holders, (*last.body, _migrated(carry)))
        else:
            body.append(For(STORED, holders, (_migrated(carry),)))
    return Function((whole,), tuple(body), NOTHING)
