"""Tells the trace what each let was made from, and what became of each die."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from ..core.nodes import (
    CUP,
    NOTHING,
    SELF,
    TRACE,
    Do,
    If,
    Method,
    Statement,
    Throw,
    ThrowingCall,
    constant,
    do,
    invoke,
)
from ..core.program import Function
from ..flow import Line
from ..model import (
    FLAG,
    TEXT,
    Apply,
    Call,
    Character,
    Column,
    Constant,
    Expr,
    Field,
    Flag,
    Let,
    Local,
    Loop,
    Number,
    Option,
    Rank,
    Row,
    When,
    Where,
    is_optional_row,
    is_pool,
    is_selection,
)
from .expressions import Reading, both, negated
from .normal import is_made_up
from .plan import Plan

_LONGEST_WORKING, _DEEPEST_RULE = 12, 2


def _shifted(expr: Expr, by: int) -> Expr:
    if not expr.throws:
        return expr
    expr = expr.rebuilt(lambda child: _shifted(child, by))
    return replace(expr, site=(expr.site or 0) + by) if isinstance(expr, Throw | ThrowingCall) else expr


def _is_sum(expr: Expr) -> bool:
    if isinstance(expr, Apply) and expr.op in ("if", "checked", "within"):
        return any(map(_is_sum, expr.arguments[1:] if expr.op == "if" else expr.arguments[:1]))
    return isinstance(expr, Apply) and expr.op in ("add", "subtract")


class _Explainer:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.game, self.rules = plan, plan.lowerer.game, plan.lowerer.rules
        self.read = Reading(plan.attributes, invoke("roll.character", SELF, type=Character()), CUP)
        self.lets = {name: line.step for name, line in plan.flow.lets.items() if isinstance(line.step, Let)}
        self.totalled = {
            part.arguments[0]
            for value in plan.values.values()
            for part in value.walk()
            if isinstance(part, Apply) and part.op == "total"
        }
        # The first number among the results that dice add to tells which dice are hits.
        numbers = [name for name, let in plan.roll.results.items() if isinstance(let.type, Number)]
        reached = (self.adding_to(name) for name in numbers)
        self.counted = next((names for names, has_dice in reached if has_dice), set())

    def inlined(self, call: Call) -> Expr:
        rule = self.rules[call.rule]
        body = _shifted(rule.body, call.site or 0) if isinstance(call, ThrowingCall) else rule.body
        return body.substituted({p.name: a for p, a in zip(rule.parameters, call.arguments, strict=True)})

    # ---- Dice

    def adding(self, expr: Expr) -> tuple[Expr, ...]:
        """The parts that add to its value, as far as the last step that picks dice."""
        if isinstance(expr, Where | Rank) or isinstance(expr.type, Flag):
            return ()
        return (
            expr.children[:-1]
            if isinstance(expr, Apply) and expr.op in ("subtract", "negate")
            else expr.children
        )

    def adding_to(self, name: str) -> tuple[set[str], bool]:
        """The lets that add to it, and whether any dice do."""
        names, rules, has_dice, pending = {name}, set(), False, [self.plan.values[name]]
        while pending:
            has_dice |= is_pool((expr := pending.pop()).type)
            pending += self.adding(expr)
            if isinstance(expr, Call) and expr.rule not in rules:
                rules.add(expr.rule)
                pending.append(self.rules[expr.rule].body)
            elif isinstance(expr, Local) and expr.name in self.plan.values.keys() - names:
                names.add(expr.name)
                pending.append(self.plan.values[expr.name])
        return names, has_dice

    def marked(self, expr: Expr, counts: bool, depth: int = _DEEPEST_RULE + 1) -> Expr:
        """The same value, marking the dice that its `where` and its rankings go through."""
        if (
            isinstance(expr, Call)
            and depth
            and (expr.rule_throws or any(is_pool(a.type) for a in expr.arguments))
        ):
            body = self.inlined(expr)
            return done if (done := self.marked(body, counts, depth - 1)) != body else expr
        adding = self.adding(expr) if counts else ()
        done = expr.rebuilt(lambda child: self.marked(child, any(child is part for part in adding), depth))
        ranks = isinstance(expr, Rank) and (expr.throws or expr.items not in self.totalled)
        if isinstance(done, Loop) and is_pool(done.type) and (ranks or (counts and isinstance(expr, Where))):
            done = replace(done, items=invoke("trace.among", TRACE, done.items, type=done.items.type))
            return invoke("trace.best" if ranks else "trace.hits", TRACE, done, type=done.type)
        return done

    # ---- Numbers

    def terms(
        self, expr: Expr, sign: int, guards: tuple[Expr, ...], depth: int
    ) -> Iterator[tuple[int, tuple[Expr, ...], Expr]]:
        """It looks into a branch or a rule only if there is a sum in it."""
        match expr:
            case Apply(_, "add" | "subtract" as op, (left, right)):
                yield from self.terms(left, sign, guards, depth)
                yield from self.terms(right, sign if op == "add" else -sign, guards, depth)
            case Apply(_, "checked" | "within", (inner, *_)):
                yield from self.terms(inner, sign, guards, depth)
            case Apply(_, "if", (test, yes, no)) if _is_sum(expr):
                yield from self.terms(yes, sign, (*guards, test), depth)
                yield from self.terms(no, sign, (*guards, negated(test)), depth)
            case Call(_, name) if (
                depth and self.rules[name].kind == "rule" and _is_sum(self.rules[name].body)
            ):
                yield from self.terms(self.inlined(expr), sign, guards, depth - 1)
            case _:
                yield sign, guards, expr

    def is_passed_on(self, let: Let) -> bool:
        """It is only another roll's name for a local of this one."""
        is_same = isinstance(let.value, Local) and let.name not in self.plan.set_names
        return bool(let.origin) and is_same and not let.result

    def source(self, expr: Expr) -> Expr | None:
        """A text that names what it reads."""
        label = None
        match expr:
            case Column(_, Apply(_, "item", (Local(type), _))) if is_optional_row(type):
                return Apply(TEXT, "show", expr.subject.children[:1])
            case Local(type) if is_selection(type):
                return Apply(TEXT, "show", (expr,))
            case Local(_, name) if name in self.lets and self.is_passed_on(self.lets[name]):
                return self.source(self.lets[name].value)
            case Local(_, name):
                named = self.lets.get(name) or next(
                    (slot for slot in self.plan.roll.inputs if slot.name == name), None
                )
                label = named and named.label
            case (
                Call(_, _, (Expr(Option()) as key,))
                | Apply(_, "lookup", (_, key))
                | Column(_, Expr(Option()) as key)
            ):
                return Apply(TEXT, "show", (key,))
            case Throw():
                label = "Dice"
            case Field(_, name):
                label = (self.game.fields.get(name) or self.game.lists[name]).label
            case Call(_, name):
                label = self.rules[name].label
            case Column(_, Expr(Row(owner)), name):
                label = self.plan.store.slots[f"{owner}.{name}"].label
            case Column(_, subject) | Loop(_, subject):
                return self.source(subject)
            case Apply(_, "if", (test, Constant(), Constant())):
                return self.source(test)
            case Apply(_, op, arguments):
                sources = {self.source(part) for part in (arguments[1:] if op == "if" else arguments)} - {
                    None
                }
                return sources.pop() if len(sources) == 1 else None
        return constant(label) if label else None

    def working(self, let: Let) -> Iterator[Statement]:
        if let.name in self.plan.set_names or not (isinstance(let.type, Number) and let.type.whole):
            return
        depths = range(_DEEPEST_RULE, -1, -1)
        tries = (
            list(islice(self.terms(self.plan.values[let.name], 1, (), depth), _LONGEST_WORKING + 1))
            for depth in depths
        )
        terms = next((found for found in tries if len(found) <= _LONGEST_WORKING), [])
        sources = [self.source(term) for _, _, term in terms]
        whole = all(isinstance(term.type, Number) and term.type.whole for _, _, term in terms)
        for (sign, guards, term), source in (
            zip(terms, sources, strict=True) if whole and terms[1:] and any(sources) else ()
        ):
            direct = (
                not source
                or isinstance(term, Local | Field | Call | Column)
                or getattr(term, "op", "") == "lookup"
            )
            amount = term if sign > 0 else Apply(Number(), "negate", (term,))
            told = do("trace.term", TRACE, self.read(amount), self.read(source) if source else "", direct)
            yield If(self.read(both(*guards)), (told,)) if guards else told

    def text(self, let: Let) -> Expr | None:
        """Each number that the designer has named is told, and each result that has no wording."""
        value, type = self.plan.attributes[let.name], let.type
        # A number that nobody named, such as what a threshold is given, is told if no other is.
        outdone = (
            is_made_up(let.name)
            and not let.name.startswith("amount ")
            and any(isinstance(other.type, Number) for other in self.plan.roll.lets.values())
        )
        worded = (
            isinstance(let.value, Call)
            and self.rules[let.value.rule].wording
            and isinstance(type, Option | Flag)
        )
        if outdone or worded or let.style == "hidden" or not (let.result or isinstance(type, Number)):
            return None
        if let.implied or self.is_passed_on(let):
            return None
        if is_pool(type):
            return (
                None
                if getattr(type.item, "table", None)
                else Apply(TEXT, "show", (let.total.substituted(self.plan.attributes),))
            )
        shown = value if type == TEXT else Apply(TEXT, "show", (value,))
        if let.style == "signed" and isinstance(type, Number):
            plus = Apply(TEXT, "if", (Apply(FLAG, "<", (value, constant(0))), constant(""), constant("+")))
            return Apply(TEXT, "text", (plus, shown))
        return shown

    def marks(self, name: str) -> Iterator[Statement]:
        if (marked := self.marked(value := self.plan.values[name], name in self.counted)) != value:
            yield Do(self.read(marked))

    def lines(self, lines: Iterable[Line]) -> Iterator[Statement]:
        for line in lines:
            if isinstance(step := line.step, When) and (inner := tuple(self.lines(line.lines))):
                yield If(self.read(self.plan.lowerer.lenient(step.condition, line.chance)), inner)
            elif isinstance(step, Let):
                first, last = self.plan.site_ranges[step.name]
                if first <= last or (is_pool(step.type) and self.plan.roll.follow_ups):
                    yield do("trace.thrown", TRACE, step.name, step.label, first, last)
                yield from self.marks(step.name)
                if text := self.text(step):
                    yield do("trace.line", TRACE, step.name, step.label, text, step.result)
                    yield from self.working(step)


def explanation(plan: Plan) -> Function | None:
    explainer = _Explainer(plan)
    first, last = [*explainer.lines(plan.before)], [*explainer.lines(plan.after)]
    if base := plan.base:
        newly = (explainer.counted - _Explainer(base).counted) & base.values.keys()
        last += [
            mark
            for name in sorted(newly)
            if not base.flow.lets[name].within
            for mark in explainer.marks(name)
        ]
    inherited = [Do(Method(NOTHING, (SELF, CUP, TRACE), "explain", inherited=True))] if base else []
    return Function((CUP, TRACE), (*first, *inherited, *last), NOTHING) if first or last else None
