"""One roll, made ready: its base, its lines with their positions, and the values of its lets."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

from ..core.nodes import CUP, SELF, Attribute, invoke
from ..flow import Flow, Line
from ..flow.chance import all_lines
from ..flow.places import is_cost, overlap
from ..model import (
    AddDice,
    Assign,
    CharacterChange,
    Expr,
    FollowUp,
    Let,
    Local,
    Require,
    Roll,
    Say,
    Step,
    Taken,
    Type,
    Use,
    all_steps,
    expressions_of,
)
from ..model.inlining import argument_checks, brought_steps
from .bonus_checks import roll_checks, with_checks
from .expressions import Lowerer, Sites
from .joining import joined
from .normal import Normaliser


class Plan:
    """A roll inherits from the first one that it takes in, if that one's code is right for it as it stands.

    Any other roll that it builds on is written out among its own steps.
    """

    base: "Plan | None"
    steps: list[Step]
    made_up: int

    def __init__(self, lowerer: Lowerer, roll: Roll, plan: Callable[[str], "Plan"]) -> None:
        self.lowerer, self.roll, self.store = lowerer, roll, lowerer.store
        later = [step for each in roll.follow_ups for step in all_steps(each.steps)]
        self.set_names = {step.target.name for step in later if isinstance(step, Assign)}
        use = next((use for use in roll.uses if not use.name), None)
        same_names = use and not use.altered and all(old == new for old, new in use.names)
        self._arrange(use if same_names else None, plan)
        if self.base and not self._can_inherit(self.base):
            self._arrange(None, plan)
        self.types: dict[str, Type] = {slot.name: slot.type for slot in roll.inputs}
        self.types |= {step.name: step.type for step in all_steps(self.steps) if isinstance(step, Let)}
        self.attributes = {name: Attribute(type, SELF, name) for name, type in self.types.items()}
        self._number()

    def _arrange(self, inherited: Use | None, plan: Callable[[str], "Plan"]) -> None:
        self.base = base = plan(inherited.roll.name) if inherited else None
        normaliser = Normaliser(self.lowerer, self.set_names, base.made_up if base else 0)
        self.steps, start = [], 0
        for step in self.roll.steps:
            if base and inherited and step is inherited:
                self.steps += self._arguments(inherited)
                start = len(self.steps)
                self.steps += base.steps
            else:
                self.steps += normaliser.steps(brought_steps(step) if isinstance(step, Use) else [step])
        self.made_up = normaliser.count
        self.flow = Flow(self.store, self.steps, self.roll.follow_ups)
        checks = roll_checks(self.lowerer, self.flow)
        checked = [with_checks(self.lowerer, self.flow, each) for each in self.roll.follow_ups]
        if checks or checked != list(self.roll.follow_ups):
            self.steps += checks
            self.flow = Flow(self.store, self.steps, checked)
        self.before, self.after = (
            self.flow.lines[:start],
            self.flow.lines[start + len(base.steps) if base else 0 :],
        )

    def _arguments(self, use: Use) -> Iterator[Step]:
        given = dict(use.arguments)
        for slot in use.roll.inputs:
            if value := given.get(slot.name):
                if not (isinstance(value, Local) and value.name == slot.name):
                    yield Let(slot.name, slot.label, value, slot.type, origin=use.roll.name)
                yield from argument_checks(slot, Local(slot.type, slot.name))

    def _can_inherit(self, base: "Plan") -> bool:
        roll, flow, names = self.roll, self.flow, {each.name for each in base.roll.follow_ups}
        own = [each for each in roll.follow_ups if each not in base.roll.follow_ups]
        steps = [step for each in own for step in all_steps(each.steps)]
        locals = {*roll.lets, *(slot.name for slot in roll.inputs)}
        return (
            self.is_firm == base.is_firm
            and all(slot.name in locals for slot in base.roll.inputs)
            and names.isdisjoint({*(each.name for each in own), *(locals - base.types.keys())})
            and base.types.keys().isdisjoint(each.name for each in own)
            and not any(
                isinstance(s, AddDice) or (isinstance(s, Assign) and s.target.name in base.types)
                for s in steps
            )
            and flow.seeds.spots == base.flow.seeds.spots
            and flow.chance.names & base.types.keys() == base.flow.chance.names
            and not any(
                line.is_random for line in all_lines(self.before) if isinstance(line.step, CharacterChange)
            )
            and all(Taken.local(name) not in flow.reads - base.flow.reads for name in names)
            and all(flow.later[name].throws == base.flow.later[name].throws for name in names)
            and all(flow.forgotten(each) == base.flow.forgotten(each) for each in base.roll.follow_ups)
            and all(self.checks_rules(each) == base.checks_rules(each) for each in base.roll.follow_ups)
        )

    def checks_rules(self, follow_up: FollowUp) -> bool:
        """Whether a follow-up is refused if its own changes, made before any redoing, break a rule."""
        store, ruled = self.store, self.lowerer.ruled
        if not overlap(store.writes(*follow_up.steps), ruled):
            return False
        redone = store.writes(*(line.step for line in self.flow.redone(follow_up)))
        return not overlap(self.flow.with_all_dice(follow_up).end.spots | redone, ruled)

    def _number(self) -> None:
        """A base's changes, says and throws have the numbers that its own code has for them."""
        base, flow = self.base, self.flow
        self.first: int = base.first - len(_positioned(self.before)) if base else 1
        self.positions = {line: at for at, line in enumerate(_positioned(flow.lines), self.first)}
        self.sites: Sites = replace(base.sites) if base else Sites()
        self.values: dict[str, Expr] = dict(base.values) if base else {}
        self.site_ranges: dict[str, tuple[int, int]] = {}
        later = [step for each in flow.follow_ups for step in all_steps(each.steps)]
        bought = {flow.joiner.home(step.pool) for step in later if isinstance(step, AddDice)}
        for line in all_lines([*self.before, *self.after]):
            if isinstance(let := line.step, Let):
                value, first = let.value, self.sites.last + 1
                if let.name in bought:
                    value = joined(self.lowerer, value, invoke("cup.bought", CUP, let.name, type=let.type))
                self.values[let.name] = self.lowerer.sited(
                    self.lowerer.lenient(value, line.chance), self.sites
                )
                self.site_ranges[let.name] = first, self.sites.last

    @property
    def own(self) -> list[Line]:
        return [*self.before, *self.after]

    def position(self, line: Line) -> int:
        """A block has that of its first change, or else of its first `say`."""
        lines = _positioned([line])
        return self.positions[next((each for each in lines if not isinstance(each.step, Say)), lines[0])]

    @property
    def is_firm(self) -> bool:
        """No dice have a say in it, so its changes may be refused."""
        return not self.flow.chance.names

    @cached_property
    def verifies(self) -> bool:
        """Whether its changes are refused if they break a rule."""
        if self.roll.action or self.is_firm:
            return self.roll.action or bool(self.flow.changes)
        ruled = self.lowerer.ruled
        return overlap(self.store.writes(*self.steps), ruled) and not overlap(self.flow.chance.spots, ruled)

    @cached_property
    def needs_rehearsal(self) -> bool:
        """Whether it can be refused once it has begun to throw."""
        thrown, lowerer = False, self.lowerer
        for line in all_lines(self.flow.lines):
            step, exprs = line.step, expressions_of(line.step)
            thrown |= any(expr.throws for expr in exprs) or isinstance(step, CharacterChange | Say)
            if thrown and not self.is_firm:
                misfits = (
                    lowerer.may_refuse(lowerer.lenient(expr, line.chance), limits=False) for expr in exprs
                )
                if isinstance(step, Require) or is_cost(step) or any(misfits):
                    return True
        return self.verifies and not self.is_firm


def _positioned(lines: list[Line]) -> list[Line]:
    return [line for line in all_lines(lines) if isinstance(line.step, CharacterChange | Say)]
