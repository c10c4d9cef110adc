"""Turns a roll, and the follow-ups that policies take, into variables.

Each course that the policies can take gets variables of its own. Along one course, most of what a follow-up
changes is known.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, dropwhile
from typing import Any, NamedTuple

from ..engine.printer import PythonPrinter, quoted
from ..engine.write_rolls import RollWriter
from ..model import (
    FLAG,
    TEXT,
    AddRow,
    Apply,
    Assign,
    Change,
    ChangeDice,
    Constant,
    DropRows,
    Expr,
    FollowUp,
    ForEach,
    Let,
    Local,
    Number,
    Policy,
    Require,
    Roll,
    Row,
    Say,
    Slot,
    Step,
    When,
    Where,
    all_steps,
    is_pool,
)
from . import algebra
from .facts import ORDER_READERS
from .graph import ITEM, Scope, Variable
from .lowering import Lowering
from .recording import NUMBER, OPAQUE, StopError

_ROWS = " rows"  # counts as touched once a row has been added or dropped
_SLOT_PARTS = ("default", "low", "high", "choices", "when")


class _Attempt(NamedTuple):
    scope: Scope
    taken: Variable | None  # the flag, unless it is taken for sure


class Player:
    def __init__(self, lowering: Lowering, roll: Roll) -> None:
        self.lowering, self.graph, self.roll = lowering, lowering.graph, roll

    def play(self, scope: Scope, policies: Sequence[Policy], measures: Sequence[Expr]) -> list[Variable]:
        """The measures. A scope's character is always without the roll's effects, as follow-ups find it."""
        scope = scope.binding({name: self.graph.literal(NUMBER, 0) for name in self.roll.counters})
        scope = self._steps(self.roll.costs, self._steps(self.roll.body, scope))
        self._settle(scope)
        return self._course(scope, policies, measures)

    def _course(self, scope: Scope, policies: Sequence[Policy], measures: Sequence[Expr]) -> list[Variable]:
        if not policies:
            return [self.lowering.value(measure, scope) for measure in measures]
        policy, *rest = policies
        before = self.lowering.throws
        attempt = self._attempt(policy, scope)
        if not attempt:
            return self._course(scope, rest, measures)
        if not attempt.taken:
            return self._course(attempt.scope, rest, measures)
        # What was passed over is passed over again, unless its own dice had a say.
        settled = not _reads_throw_after(attempt.taken, before)
        others = list(dropwhile(policy.__eq__, rest)) if settled else rest
        guards = [self.lowering.under(attempt.taken, scope, holding).guard for holding in (True, False)]
        taken = self._course(attempt.scope._replace(guard=guards[0]), rest, measures)
        passed = self._course(scope._replace(guard=guards[1]), others, measures)
        return [
            self.lowering.chosen(measure.type, attempt.taken, one, other)
            for measure, one, other in zip(measures, taken, passed, strict=True)
        ]

    def _attempt(self, policy: Policy, scope: Scope) -> _Attempt | None:
        """A follow-up that is refused at any point is passed over, so it has a refusal of its own."""
        lowering = self.lowering
        outer, lowering.refusal = lowering.refusal, None
        try:
            scope = self._follow_up(policy, scope._replace(guard=None))._replace(guard=scope.guard)
        except StopError:
            return None
        finally:
            refusal, lowering.refusal = lowering.refusal, outer
        return _Attempt(scope, refusal and self.graph.add(FLAG, "", f"not {refusal.name}", [refusal]))

    def _follow_up(self, policy: Policy, scope: Scope) -> Scope:
        follow_up = next(f for f in self.roll.follow_ups if f.name == policy.follow_up)
        for step in follow_up.offered:
            self._require(step.condition, None, scope)
        if policy.condition:
            self._require(policy.condition, None, scope)
        outside = scope
        for slot in follow_up.asks:
            given = {key: value for key, value in policy.answers if key.partition(".")[0] == slot.name}
            answers = {key: self.lowering.value(value, outside) for key, value in given.items()}
            ask = self._picks(slot, answers, follow_up, scope) if is_pool(slot.item) else None
            scope = scope.binding({slot.name: ask or self._answer(slot, answers, scope)})
        scope = self._steps(follow_up.before, scope)
        kept = {name for name, let in self.roll.lets.items() if let.kept and name not in follow_up.redone}
        body = [step for step in self.roll.body if not (isinstance(step, Let) and step.name in kept)]
        again = self._steps(body, scope._replace(character=scope.original, touched=frozenset()))
        scope = self._steps(follow_up.after, scope._replace(locals=again.locals))
        self._settle(scope)
        return scope

    # ---- Asks

    def _answer(self, slot: Slot, answers: dict[str, Variable], scope: Scope) -> Variable:
        """The engine's own code checks it, and gives the default."""
        graph = self.graph
        found: dict[str, Variable] = {}
        parts: dict[str, Any] = {
            key: self.lowering.hoisted(part, frozenset([slot.key]), scope, found)
            for key in _SLOT_PARTS
            if (part := getattr(slot, key))
        }
        slot, writer = replace(slot, **parts), RollWriter(graph.names, self.roll)
        show = PythonPrinter(graph.names, "character", {name: read.ref for name, read in found.items()})
        lines = writer.arguments([slot], show)
        parameters = ["character", graph.names.local(slot.name), *found]
        function = graph.defined(", ".join(parameters), [*lines, f"return {show.locals[slot.name]}"])
        if slot.name in answers:
            given = answers[slot.name].ref
        elif answers:
            entries = [f"{quoted(key.partition('.')[2])}: {value.ref}" for key, value in answers.items()]
            given = f"{{{', '.join(entries)}}}"
        else:
            given = show(slot.default) if writer.has_fixed_default(slot) else "None"
        code = f"{function}({', '.join([scope.character.ref, given, *found])})"
        reads = [scope.character, *answers.values(), *found.values()]
        return self.lowering.checked(graph.add(slot.type, "", code, reads, tainted=True), scope)

    def _picks(self, slot: Slot, answers: dict[str, Variable], follow_up: FollowUp, scope: Scope) -> Variable:
        assert slot.choices and slot.low and slot.high
        lowering, outside = self.lowering, scope
        asked = lowering.value(slot.when, scope) if slot.when else None
        if asked and not asked.bit and not lowering.holds(asked):
            return lowering.value(slot.default, scope)
        if asked and asked.bit:
            scope = lowering.under(asked, scope)
        offered = lowering.value(slot.choices, scope)
        picks = answers.get(slot.name) or lowering.value(slot.default, scope)
        scope = scope.binding({" picks": picks, " offered": offered})
        mine, theirs = Local(slot.item, " picks"), Local(slot.item, " offered")
        count = Apply(NUMBER, "count", (mine,))
        tests: list[Expr] = []
        if not (isinstance(slot.low, Constant) and slot.low.value == 0):
            tests.append(Apply(FLAG, ">=", (count, slot.low)))
        if not (picks.op == "rank" and picks.operands[1] is lowering.value(slot.high, scope)):
            tests.append(Apply(FLAG, "<=", (count, slot.high)))
        if not algebra.is_part_of(picks, offered):
            strays = Apply(NUMBER, "count", (Apply(slot.item, "without", (mine, theirs)),))
            tests.append(Apply(FLAG, "==", (strays, Constant(NUMBER, 0))))
        if not algebra.has_each_die_once(picks):
            code = f"len(set({picks.ref})) == len({picks.ref})"
            scope = scope.binding({" distinct": self.graph.add(FLAG, "distinct", code, [picks])})
            tests.append(Local(FLAG, " distinct"))
        for test in tests:
            self._require(test, None, scope)
        if self._reads_order_of(slot.name, follow_up):  # the engine puts picks in the order of the offer
            among = Apply(FLAG, "contains", (Local(slot.item.item, " die"), mine))  # type: ignore[attr-defined]
            picks = lowering.value(Where(slot.item, theirs, " die", among), scope)
        if asked and asked.bit:
            default = lowering.value(slot.default, lowering.under(asked, outside, False))
            picks = lowering.chosen(slot.type, asked, picks, default)
        return picks

    def _reads_order_of(self, name: str, follow_up: FollowUp) -> bool:
        """It is safe to tell no only if the picks are just changed, counted or added up."""
        for step in all_steps([*follow_up.before, *follow_up.after]):
            changes = isinstance(step, ChangeDice) and step.verb != "add"
            for expr in step.expressions if not isinstance(step, Say) else ():
                if name in expr.locals:
                    ops = {part.op for part in expr.walk() if isinstance(part, Apply)}
                    if not ops.isdisjoint(ORDER_READERS) or not (changes or isinstance(expr.type, Number)):
                        return True
        return False

    # ---- Steps

    def _require(self, condition: Expr, message: Expr | None, scope: Scope) -> None:
        lowering = self.lowering
        holds = lowering.value(condition, scope)
        if holds.bit:
            scope = lowering.under(holds, scope, False)
        elif lowering.holds(holds):
            return
        reason = lowering.value(message, scope) if message else self.graph.literal(TEXT, "passed over")
        lowering.refuse(self.graph.add(TEXT, "", f"_why({reason.name}) or {reason.name}", [reason]), scope)

    def _steps(self, steps: Sequence[Step], scope: Scope) -> Scope:
        lowering = self.lowering
        for step in steps:
            match step:
                case Let(name, _, value) | Assign(name, value):
                    scope = scope.binding({name: lowering.value(value, scope)})
                case Require(condition, message):
                    self._require(condition, message, scope)
                case Say(text) if self.graph.survey(text).risky:
                    lowering.value(text, scope)
                case ChangeDice():
                    scope = scope.binding(self._changed_pools(step, scope))
                case Change() | AddRow() | DropRows():
                    scope = self._changed_character(step, scope)
                case When(inner, condition):
                    scope = self._when(lowering.value(condition, scope), inner, scope)
                case ForEach(inner, items, name):
                    for item, there in lowering.turns(lowering.value(items, scope), id(step)):
                        scope = self._when(there, inner, scope.binding({name: item}))
        return scope

    def _when(self, flag: Variable | None, steps: Sequence[Step], scope: Scope) -> Scope:
        lowering = self.lowering
        if not (flag and flag.bit):
            return self._steps(steps, scope) if not flag or lowering.holds(flag) else scope
        inner = self._steps(steps, lowering.under(flag, scope))
        locals = {
            name: lowering.chosen(old.type, flag, inner.locals[name], old)
            for name, old in scope.locals.items()
        }
        character = lowering.chosen(OPAQUE, flag, inner.character, scope.character)
        return scope._replace(locals=locals, character=character, touched=inner.touched)

    def _changed_pools(self, step: ChangeDice, scope: Scope) -> dict[str, Variable]:
        graph, lowering = self.graph, self.lowering
        dice, pools = lowering.value(step.dice, scope), {name: scope.locals[name] for name in step.pools}
        if step.verb == "add":
            return {
                name: algebra.joined(graph, self.roll.lets[name].type, [pool, dice])
                for name, pool in pools.items()
            }
        if step.verb == "drop":
            return {name: algebra.without(graph, pool, dice) for name, pool in pools.items()}

        def changed(old: Variable) -> Variable:
            if not step.face:
                return lowering.thrown(old.type, "again", (), operands=(old,), detail=(None, None))
            face = lowering.body(step.item, (step.face,), scope)
            risky = face.risky or not self._all_have(old, step.face, scope)
            turn = face._replace(code=f"turned({ITEM}, {face.code})", risky=risky)
            new = algebra.mapped(graph, old.type, old, turn, "turn")
            return lowering.checked(new, scope) if risky else new

        parts = {name: algebra.picked(graph, pool, dice) for name, pool in pools.items()}
        apart = not any(one.sources & other.sources for one, other in combinations(pools.values(), 2))
        if apart and all(parts.values()):
            return {
                n: algebra.replaced(graph, pools[n], old, changed(old)) for n, old in parts.items() if old
            }
        new = changed(dice)
        return {name: algebra.replaced(graph, pool, None, new, apart) for name, pool in pools.items()}

    def _all_have(self, dice: Variable, face: Expr, scope: Scope) -> bool:
        """Whether every one of these dice is known to have the face."""
        sources = self.graph.members(dice.sources)
        throws = [source.reads[0] for source in sources if source.op in ("throw", "scatter")]
        if not face.locals <= scope.locals.keys() or not self.lowering.is_known(face, scope):
            return False
        if any(throw.bit for throw in throws):
            return False
        wanted = self.lowering.value(face, scope)
        every = ", ".join([throw.ref for throw in throws])
        code = f"all({wanted.ref} in _kind for _some in [{every}] for _, _kind in _some)"
        return self.lowering.holds(self.graph.add(FLAG, "", code, [wanted, *throws]))

    # ---- The character

    def _changed_character(self, step: Change | AddRow | DropRows, scope: Scope) -> Scope:
        graph, found = self.graph, {}

        def placed(expr: Expr) -> Expr:
            variable = self.lowering.value(expr, scope)
            found[variable.name] = variable
            return Local(expr.type, variable.name)

        risky = True
        if isinstance(step, Change):
            place = step.place
            row, key = (part and placed(part) for part in (place.row, place.key))
            step = replace(step, value=placed(step.value), place=replace(place, row=row, key=key))
            rows = place.row.type.list if place.row and isinstance(place.row.type, Row) else ""
            slots = graph.game.lists[rows].columns if rows else graph.game.fields.values()
            slot, touched = next(slot for slot in slots if slot.name == place.name), {rows or place.name}
            risky = _ROWS in scope.touched or self._may_be_refused(step, slot)
        elif isinstance(step, AddRow):
            step, touched = replace(step, values=tuple(map(placed, step.values))), {step.list, _ROWS}
        else:
            step, touched = replace(step, rows=placed(step.rows)), {step.list, _ROWS}
        show = PythonPrinter(graph.names, "character", {name: name for name in found})
        lines = RollWriter(graph.names, self.roll).steps([step], show)
        function = graph.defined(
            ", ".join(["character", *found]), ["character = character._copy()", *lines, "return character"]
        )
        reads = [scope.character, *found.values()]
        code = f"{function}({', '.join([read.ref for read in reads])})"
        character = graph.add(OPAQUE, "", code, reads, work=100, tainted=risky or None)
        if risky:
            character = self.lowering.checked(character, scope)
        return scope._replace(character=character, touched=scope.touched | touched)

    def _may_be_refused(self, change: Change, slot: Slot) -> bool:
        if change.verb == "spend" or any(self.graph.survey(end).risky for end in _ends(slot)):
            return True
        if change.verb == "set" and isinstance(slot.item, Number) and isinstance(change.value.type, Number):
            fixed = all(isinstance(end, Constant) for end in _ends(slot))
            return not (
                fixed and slot.item.low <= change.value.type.low <= change.value.type.high <= slot.item.high
            )
        return change.verb == "set" and bool(slot.choices)

    @cached_property
    def _watched(self) -> frozenset[str]:
        """What a change must touch for the character to break a rule by it."""
        game, watched = self.graph.game, {_ROWS}
        parts = [("", game.requirements, game.fields.values())]
        for name, rules, slots in [
            *parts,
            *((n, rows.requirements, rows.columns) for n, rows in game.lists.items()),
        ]:
            exprs = [rule.condition for rule in rules if rule.hard or self.graph.survey(rule.condition).risky]
            for expr in (*exprs, *(end for slot in slots for end in _ends(slot))):
                watched |= expr.fields | ({name} if expr.locals else set())
        return frozenset(watched)

    def _settle(self, scope: Scope) -> None:
        """Effects change no result, but they and the character that they leave may be refused."""
        scope = self._steps(self.roll.effects, scope)
        if scope.touched and scope.touched & self._watched:
            code = f"{scope.character.ref}._refuse()"
            sound = self.graph.add(OPAQUE, "", code, [scope.character], work=1500, tainted=True)
            self.lowering.checked(sound, scope)


def _ends(slot: Slot) -> list[Expr]:
    return [part for part in (slot.low, slot.high, slot.choices) if part]


def _reads_throw_after(variable: Variable, throws: int) -> bool:
    seen, pending = {variable}, [variable]
    while pending:
        if (read := pending.pop()).throw > throws:
            return True
        pending += [earlier for earlier in read.reads if earlier.bit and earlier not in seen]
        seen.update(read.reads)
    return False
