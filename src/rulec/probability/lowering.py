"""Turns expressions into variables."""

from collections.abc import Callable
from dataclasses import replace
from math import lcm
from typing import Any

from ..emit.printer import as_division, is_whole
from ..model import (
    FLAG,
    Apply,
    Call,
    Collection,
    Column,
    Constant,
    Each,
    Expr,
    Local,
    Loop,
    Number,
    Type,
    Where,
    is_pool,
)
from . import algebra
from .facts import is_plain
from .graph import Body, Scope, Variable
from .lowering_loops import LoopLowering
from .lowering_throws import ThrowLowering
from .recording import NUMBER

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_ZERO = Constant(Number(0, 0), 0)
_STEPS_A_VARIABLE = 500


class Lowering(LoopLowering, ThrowLowering):
    def value(self, expr: Expr, scope: Scope) -> Variable:
        if isinstance(expr, Local):
            return scope.locals[expr.name]
        if isinstance(expr, Constant) and isinstance(expr.value, int):
            return self.graph.literal(expr.type, expr.value)
        self.budget.spend(_STEPS_A_VARIABLE)
        self.budget.hold(self.graph.size, 20_000 + 4 * self.graph.size)  # each has masks over all the others
        if self.is_known(expr, scope):
            return self._whole(expr, scope)
        if isinstance(expr, Loop):
            return self._loop(expr, scope)
        if isinstance(expr, Call) and (expr.rule_throws or not all(is_plain(a.type) for a in expr.arguments)):
            rule = self.graph.game.rules[expr.rule]
            given = {
                p.name: self.value(a, scope) for p, a in zip(rule.parameters, expr.arguments, strict=True)
            }
            return self.value(rule.body, scope._replace(locals=given))
        special = getattr(self, f"_op_{expr.op}", None) if isinstance(expr, Apply) else None
        return (special and special(expr, scope, *expr.children)) or self._operation(expr, scope)

    def _operation(self, expr: Expr, scope: Scope) -> Variable:
        operands: list[Variable] = []

        def placed(child: Expr) -> Expr:
            # The printer makes something better of these when it sees them within their operation.
            if (as_division(child) and not is_whole(child)) or (
                isinstance(child, Apply) and child.op == "range"
            ):
                return child.rebuilt(placed)
            if isinstance(child, Constant) and not isinstance(child.value, int):
                return child
            operands.append(self.value(child, scope))
            return child if isinstance(child, Constant) else Local(child.type, operands[-1].name)

        op: str = expr.op if isinstance(expr, Apply) else "column" if isinstance(expr, Column) else ""
        if op in _COMPARISONS and all(isinstance(c.type, Number) and is_whole(c) for c in expr.children):
            # A difference can be had by convolution, or as one statistic of a pool.
            expr = expr.rebuilt(placed)
            if operands[0].bit and operands[1].bit:
                difference = self.arithmetic("subtract", "-", *operands)
                operands[:] = [difference]
                assert isinstance(expr, Apply)
                expr = replace(expr, arguments=(Local(NUMBER, difference.name), _ZERO))
        else:
            expr = expr.rebuilt(placed)
            if not all(
                isinstance(c, Local) or isinstance(getattr(c, "value", ""), int) for c in expr.children
            ):
                op = op if op == "contains" else ""
        return self._whole(expr, scope._replace(locals={v.name: v for v in operands}), op, tuple(operands))

    def arithmetic(self, op: str, sign: str, left: Variable, right: Variable) -> Variable:
        return self.graph.add(NUMBER, op, f"{left.ref} {sign} {right.ref}", (), operands=(left, right))

    def chosen(self, type: Type, flag: Variable, one: Variable, other: Variable) -> Variable:
        """`one` if the random flag holds, or else `other`."""
        if one is other:
            return one
        code = f"{one.ref} if {flag.ref} else {other.ref}"
        if is_pool(type):
            parts = (
                algebra.filtered(self.graph, one, Body(flag.ref, (flag,))),
                algebra.filtered(self.graph, other, Body(f"not {flag.ref}", (flag,))),
            )
            return self.graph.add(type, "union", code, [flag, one, other], operands=parts)
        return self.graph.add(type, "if", code, (), operands=(flag, one, other))

    def _op_if(self, expr: Expr, scope: Scope, when: Expr, then: Expr, otherwise: Expr) -> Variable:
        flag = self.value(when, scope)
        if not flag.bit:
            return self.value(then if self.holds(flag) else otherwise, scope)
        one = self.value(then, self.under(flag, scope))
        return self.chosen(expr.type, flag, one, self.value(otherwise, self.under(flag, scope, False)))

    def _op_and(self, expr: Expr, scope: Scope, first: Expr, second: Expr) -> Variable:
        return self._op_if(expr, scope, first, second, Constant(FLAG, False))

    def _op_or(self, expr: Expr, scope: Scope, first: Expr, second: Expr) -> Variable:
        return self._op_if(expr, scope, first, Constant(FLAG, True), second)

    def _counted(self, items: Expr, test: Callable[[Expr], Expr], sign: Any, scope: Scope) -> Variable:
        assert isinstance(items.type, Collection)
        passing = Where(items.type, items, " item", test(Local(items.type.item, " item")))
        return self.value(Apply(FLAG, sign, (Apply(NUMBER, "count", (passing,)), _ZERO)), scope)

    def _op_any(self, expr: Expr, scope: Scope, flags: Expr) -> Variable:
        return self._counted(flags, lambda flag: flag, ">", scope)

    def _op_all(self, expr: Expr, scope: Scope, flags: Expr) -> Variable:
        return self._counted(flags, lambda flag: Apply(FLAG, "not", (flag,)), "==", scope)

    def _op_contains(self, expr: Expr, scope: Scope, value: Expr, among: Expr) -> Variable | None:
        if not (isinstance(among, Each) and isinstance(value.type, Number) and not value.throws):
            return None
        wanted = self.value(value, scope)
        local = Local(value.type, wanted.name)
        return self._counted(
            among, lambda item: Apply(FLAG, "==", (item, local)), ">", scope.binding({wanted.name: wanted})
        )

    def _op_sum(self, expr: Expr, scope: Scope, items: Expr) -> Variable | None:
        """Fractions are summed as whole numbers over a common denominator."""
        assert isinstance(items.type, Collection) and isinstance(items.type.item, Number)
        item = items.type.item
        if not 1 < item.denominator <= 16:
            return None
        common = Constant(Number(1), lcm(*range(1, item.denominator + 1)))
        scaled = Apply(NUMBER, "floor", (Apply(item, "multiply", (Local(item, " item"), common)),))
        total = Apply(NUMBER, "sum", (Each(replace(items.type, item=NUMBER), items, " item", scaled),))
        return self.value(Apply(expr.type, "divide", (total, common)), scope)

    def _op_without(self, expr: Expr, scope: Scope, items: Expr, others: Expr) -> Variable:
        return algebra.without(self.graph, self.value(items, scope), self.value(others, scope))
