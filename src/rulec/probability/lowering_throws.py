"""Turns throws into variables."""

from dataclasses import replace
from typing import Any

from .. import limits
from ..model import (
    Apply,
    Collection,
    Constant,
    Each,
    Expr,
    Local,
    Loop,
    Number,
    Option,
    Type,
    maybe_empty,
)
from . import algebra
from .facts import refuses
from .graph import Scope, Variable
from .recording import NUMBER, OPAQUE, Recorder
from .values import handfuls


class ThrowLowering(Recorder):
    def _handfuls(self, expr: Expr, scope: Scope) -> Variable | None:
        """What to throw, if the expression is nothing but one or more plain throws."""
        loop = None
        if isinstance(expr, Apply) and expr.op == "flatten" and isinstance(expr.arguments[0], Each):
            loop, expr = expr.arguments[0], expr.arguments[0].body
        if not (isinstance(expr, Apply) and expr.op == "throw"):
            return None
        count, faces = expr.arguments
        risky = refuses(expr, self.graph.game)
        if isinstance(count, Constant) and isinstance(faces, Constant) and not (loop or risky):
            written: Any = count.value, faces.value
            return self.graph.literal(OPAQUE, handfuls([written]))
        if isinstance(faces.type, Collection) and isinstance(faces.type.item, Option):
            place = Apply(NUMBER, "position", (Local(faces.type.item, " face"),))
            faces = Each(replace(faces.type, item=NUMBER), faces, " face", place)
        if loop:
            pairs = replace(loop, body=Apply(OPAQUE, "list", (count, faces)))
            if not self.is_known(pairs, scope):
                return None
            reads = [self.value(pairs, scope)]
            code = reads[0].ref
        else:
            reads = [self.value(count, scope), self.value(faces, scope)]
            code = f"[({reads[0].ref}, {reads[1].ref})]"
        found = self.graph.add(OPAQUE, "", f"_handfuls({code})", reads, tainted=risky or None)
        return self.checked(found, scope) if risky else found

    def _throw(self, type: Type, parts: list[Variable], scope: Scope) -> Variable:
        assert isinstance(type, Collection)
        if all(part.op == "literal" for part in parts):
            parts = [self.graph.literal(OPAQUE, sum([part.detail for part in parts], ()))]
        what = parts[0]
        if parts[1:]:
            what = self.graph.add(OPAQUE, "", " + ".join([part.ref for part in parts]), parts)
        if not (what.bit or scope.guard):
            self._sure_throws.append(what)
            self._most_dice += type.most
            if self._most_dice >= limits.DICE:
                code = f"_within_dice_limit(sum([{', '.join([v.ref for v in self._sure_throws])}], ()))"
                self.checked(self.graph.add(OPAQUE, "", code, self._sure_throws, tainted=True), scope)
        return self.thrown(type, "throw", (what,), tainted=False)

    def _op_throw(self, expr: Expr, scope: Scope, *_: Expr) -> Variable | None:
        what = self._handfuls(expr, scope)
        return what and self._throw(expr.type, [what], scope)

    def _op_concat(self, expr: Expr, scope: Scope, *parts: Expr) -> Variable:
        """Plain throws that stand side by side become one, in which dice that fall alike can be merged."""
        pools: list[Variable] = []
        waiting: list[Variable] = []
        most = 0
        for part in (*parts, None):
            steady = part and (
                (isinstance(part, Apply) and part.op == "flatten") or self._steady(part, scope)
            )
            if part and steady and (what := self._handfuls(part, scope)):
                assert isinstance(part.type, Collection)
                waiting.append(what)
                most += part.type.most
                continue
            if waiting:
                pools.append(self._throw(replace(maybe_empty(expr.type), most=most), waiting, scope))
                waiting, most = [], 0
            if part:
                pools.append(self.value(part, scope))
        return algebra.joined(self.graph, expr.type, pools)

    def _steady(self, expr: Expr, scope: Scope) -> bool:
        return not isinstance(expr, Loop) and all(self.is_known(child, scope) for child in expr.children)

    def _op_flatten(self, expr: Expr, scope: Scope, nested: Expr) -> Variable:
        if what := self._handfuls(expr, scope):
            return self._throw(expr.type, [what], scope)
        match nested:
            case Each(
                Collection() as type, _, _, Apply(_, "throw", (count, Expr(Number()) as sides)) as throw
            ):
                if not (count.throws or sides.throws or refuses(throw, self.graph.game)):
                    pairs = replace(
                        nested, type=replace(type, item=OPAQUE), body=Apply(OPAQUE, "list", (count, sides))
                    )
                    return self.thrown(expr.type, "scatter", (), operands=(self.value(pairs, scope),))
        parts = self.value(nested, scope)
        if parts.op == "list":
            return algebra.joined(self.graph, expr.type, list(parts.operands))
        flat = Apply(expr.type, "flatten", (Local(nested.type, parts.name),))
        return self._whole(flat, scope.binding({parts.name: parts}), "flatten", (parts,))

    def _op_count(self, expr: Expr, scope: Scope, items: Expr) -> Variable:
        """How many dice there are often does not depend on how they fall."""
        counted = self.value(items, scope)
        found = algebra.known_size(self.graph, counted)
        return found or self.graph.add(expr.type, "count", f"len({counted.ref})", (), operands=(counted,))

    def _op_explode(self, expr: Apply, scope: Scope, pool: Expr, *rest: Expr) -> Variable:
        dice = self.value(pool, scope)
        given = tuple([self.value(part, scope) for part in rest])
        limit, on = (None, given[0]) if expr.op == "reroll" else (*given, None)[:2]
        return self.thrown(expr.type, expr.op, given, operands=(dice,), detail=(limit, on))

    _op_compound = _op_reroll = _op_explode
