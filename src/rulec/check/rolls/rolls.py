"""Rolls and actions: their inputs and steps, with those of the rolls that they build on."""

from dataclasses import replace
from typing import Any, assert_never

from ... import limits
from ...model import (
    ROW,
    Apply,
    Call,
    Collection,
    Constant,
    Dice,
    Die,
    Expr,
    Field,
    Flag,
    Indexed,
    Let,
    Local,
    Number,
    Op,
    Option,
    Require,
    Role,
    Roll,
    Row,
    Say,
    Slot,
    Step,
    Text,
    Type,
    Use,
    all_steps,
    is_pool,
)
from ...syntax import Node, Word, ast
from ..character.fields import read_kind, read_slot, read_style, row_scope
from ..character.parameters import measure
from ..character.rules import annotated, as_shown, read_requirement
from ..context import (
    BAD,
    Context,
    Declaration,
    MistakeError,
    Scope,
    allow_options,
    fail,
    fail_unknown,
    option,
    unique,
    with_prose,
)
from ..expressions.arithmetic import hull, negated, number, test
from ..expressions.coercion import ANY_POOL, check_as, condition, mismatch, shown, unless
from ..expressions.functions import match_arguments
from ..expressions.names import claim
from ..expressions.texts import doc, joined
from ..words import label_of
from .draft import Draft, Frame
from .effects import affordable, read_effect, throw_ahead
from .follow_ups import check_order_of_changes, counted, read_follow_up, read_say
from .rescoring import keep_dice, refusals_first


def _called(node: Node) -> Word | None:
    if isinstance(node, ast.Name):
        return node.word
    return node.name if isinstance(node, ast.Use | ast.Call) else None


def _size(context: Context, name: str) -> int:
    """The steps that a roll will have once those of the rolls that it builds on are among them."""
    node = context.node_of(name)
    if name not in context.roll_sizes and isinstance(node, ast.Roll):
        context.roll_sizes[name] = 0  # a circle is reported where it is found
        calls = [step.value if isinstance(step, ast.Let) else step for step in node.steps]
        used = [called for call in calls if (called := _called(call))]
        own = len(node.steps) + len(node.parameters)
        context.roll_sizes[name] = own + sum(_size(context, other) for other in used)
    return context.roll_sizes.get(name, 0)


def build_roll(context: Context, declaration: Declaration[ast.Roll]) -> Roll:
    name, label, style = declaration.name, declaration.node.label, declaration.node.style
    if _size(context, str(name)) > limits.ROLL_STEPS:
        fail(name, f"this roll has more than {limits.ROLL_STEPS:,} steps", "Build on fewer rolls.")
    draft = Draft(context, declaration)
    scope = row_scope(context, declaration.list)
    if declaration.list:
        row = Row(declaration.list)
        first = Apply(row, "item", (Field(Collection(row), row.list), number(1)))
        draft.inputs.append(Slot(ROW, "Row", "", name.span, "input", row, first, required=True))
        draft.used.add(ROW)
    context.define(declaration.node.noun, name, declaration.list or "", doc=doc(declaration.prose))
    scope = _read_steps(
        draft, declaration.node, replace(scope, reserved=scope.reserved | draft.written), Frame()
    )
    follow_ups = []
    for node, prose, its_scope in draft.follow_ups.values():
        with context.attempt():
            reserved = its_scope.reserved | draft.used
            follow_ups.append(read_follow_up(node, prose, replace(its_scope, reserved=reserved), draft))
    follow_ups = [counted(f, draft.counter(f.name)) if f.name in draft.counters else f for f in follow_ups]
    context.roll_scopes[name] = replace(scope, reserved=scope.reserved | draft.used, taken=None)
    action = isinstance(declaration.node, ast.Action)
    roll = Roll(
        str(name),
        label_of(name, label),
        doc(declaration.prose),
        name.span,
        action,
        tuple(draft.inputs),
        tuple(draft.body),
    )
    roll = replace(
        roll,
        costs=tuple(draft.costs),
        effects=tuple(draft.effects),
        follow_ups=tuple(follow_ups),
        counters=tuple(draft.counters.values()),
        list=declaration.list,
        uses=tuple(draft.uses),
        hidden=bool(read_style([style] if style else [], None, ("hidden",))),
    )
    roll = refusals_first(
        keep_dice(context, _without_idle_asks(roll, draft), name, draft.used | draft.written)
    )
    check_order_of_changes(context, roll)
    if not any(isinstance(step, Say) for step in roll.body):
        roll = replace(roll, body=(*roll.body, *_default_text(context, roll, name)))
    return roll


def _without_idle_asks(roll: Roll, draft: Draft) -> Roll:
    """Drops the asks of a used roll that only served a let which this roll gives another value."""
    steps = [*roll.body, *roll.costs, *roll.effects]
    slots = list(roll.inputs)
    for follow_up in roll.follow_ups:
        steps += [*follow_up.offered, *follow_up.before, *follow_up.after]
        slots += follow_up.asks
    exprs = [expr for step in all_steps(steps) for expr in step.expressions]
    exprs += [part for slot in slots for part in vars(slot).values() if isinstance(part, Expr)]
    idle = draft.borrowed_asks.difference(draft.set_names, *(expr.locals for expr in exprs))
    return replace(roll, inputs=tuple(slot for slot in roll.inputs if slot.name not in idle))


def _default_text(context: Context, roll: Roll, at: Word) -> list[Step]:
    results = [let for let in roll.results.values() if let.style != "hidden"]
    outcomes = [let for let in results if isinstance(let.value.type, Option | Text)]
    if outcomes:
        outcomes = [let for let in results if isinstance(let.value.type, Option | Text | Flag)]
    parts: list[Expr | str] = []
    for let in outcomes or results:
        with context.aside():
            value: Expr = Local(let.type, let.name)
            if is_pool(value.type) and isinstance(value.type.item, Die) and not value.type.item.table:
                value = Apply(Number(), "total", (value,))
            label = "" if len(outcomes) == 1 else f"{let.label}: "
            parts += [f"{', ' if parts else ''}{label}", shown(context, value, at)]
    return [Say(joined(*filter(None, parts)))] if parts else []


def _read_steps(draft: Draft, roll: ast.Roll, scope: Scope, frame: Frame) -> Scope:
    context = draft.context
    steps: list[ast.Parameter | ast.Step] = [*roll.parameters, *roll.steps]
    lines = with_prose(steps)
    follow_ups = {node.name: node for node in steps if isinstance(node, ast.FollowUp)}
    later = frozenset(node.name for node in steps if isinstance(node, ast.Ask | ast.Let))
    scope = replace(scope, later=later, taken=lambda name: draft.taken(name, frame))
    for node, prose in lines:
        before = scope
        with context.attempt():
            scope = _read_step(draft, node, doc(prose), scope, frame)
        if isinstance(node, ast.Parameter | ast.Ask | ast.Let) and scope is before:
            scope = scope.bind(node.name, BAD)
        if isinstance(node, ast.FollowUp) and follow_ups[node.name] is not node:
            context.report(node.name, f"there are two follow-ups `{node.name}`", "Rename one.")
    for node, prose in lines:
        if isinstance(node, ast.FollowUp) and not frame.prefix:
            draft.follow_ups[str(node.name)] = (node, prose, scope)
    return scope


def _read_step(draft: Draft, node: ast.Parameter | ast.Step, prose: str, scope: Scope, frame: Frame) -> Scope:
    action = isinstance(draft.declaration.node, ast.Action)
    if action and not frame.origin:
        scope = scope.without_dice("an action (write `roll` in its place)")
    if isinstance(node, ast.Effect):
        _read_change(draft, node, scope, frame)
        return scope
    match node:
        case ast.Parameter() | ast.Ask():
            return _read_input(draft, node, prose, scope, frame)
        case ast.Let():
            return _read_let(draft, node, prose, scope, frame)
        case ast.Use():
            return _build_on(draft, node.name, node.arguments, scope, frame)
        case ast.Require():
            requirement = read_requirement(node, scope)
            _require(draft, Require(requirement.condition, requirement.message), node, frame)
        case ast.Say() if not frame.prefix:
            draft.body.append(read_say(node, scope))
        case ast.Limit():
            fail(node, "only a follow-up has a limit", "Put it inside `then … { }`.")
        case ast.FollowUp() if action:
            fail(node.name, "an action has no follow-ups", "Write `roll` in place of `action`.")
        case ast.WhenBlock():
            fail(node, "a `when` block can't stand here", "End each line with `when`.")
        case ast.Say() | ast.FollowUp() | ast.Prose() | ast.Ruling() | ast.Unwritten():
            pass
        case _:
            assert_never(node)
    return scope


def _read_change(draft: Draft, node: ast.Effect, scope: Scope, frame: Frame) -> None:
    def named(dice: Expr, guard: Expr | None) -> Expr:
        for holds in filter(None, [guard, frame.guard]):
            dice = unless(draft.context, holds, dice, node)
        name = unique("amount", draft.used | draft.written | draft.context.declared.keys())
        draft.used.add(name)
        draft.add_let(Let(name, "Amount", _at_the_throw(dice), dice.type, origin=frame.origin))
        return Local(dice.type, name)

    step = throw_ahead(read_effect(node, scope, in_follow_up=False), named, node)
    if isinstance(node, ast.Spend) and (check := affordable(step, scope, node)):
        check = replace(check, condition=_at_the_throw(check.condition), message=_at_the_throw(check.message))
        _require(draft, check, node, frame)
    (draft.costs if isinstance(node, ast.Spend) else draft.effects).append(frame.guarded(step))


def _at_the_throw(expr: Expr) -> Expr:
    return (
        expr.arguments[0] if isinstance(expr, Apply) and expr.op == "current" else expr.rebuilt(_at_the_throw)
    )


def _require(draft: Draft, step: Require, at: Node, frame: Frame) -> None:
    if not frame.origin and not draft.random.isdisjoint(step.condition.locals | step.message.locals):
        if step.made_up:
            fail(
                at,
                "a cost is paid before the dice are thrown, but this one depends on them",
                "Write `lose` in place of `spend`.",
            )
        fail(
            at,
            "a roll is refused before its dice are thrown, but this depends on them",
            "Make it a result, or use `say … when …`.",
        )
    if frame.guard:
        step = replace(step, condition=test("or", negated(frame.guard), step.condition))
    draft.body.append(step)


def _widened(draft: Draft, name: str, type: Type, thrown: bool) -> Type:
    """The type that it needs for all that follow-ups may do to it."""
    if isinstance(type, Number) and name in draft.set_names:
        return hull(type, Number())
    if is_pool(type) and isinstance(type.item, Die) and (thrown or name in draft.set_names):
        if name in draft.set_names or "add" in draft.dice_verbs:
            return replace(
                ANY_POOL,
                item=replace(type.item, sides=Number(1, limits.SIDES)) if type.item.table else ANY_POOL.item,
            )
        if "drop" in draft.dice_verbs:
            return replace(type, fewest=0)
    return type


def _allowed(context: Context, slot: Slot, value: Expr, at: Word) -> list[Require]:
    """What its type can't tell about an argument: the choices, and the ends that are worked out."""
    ends: dict[Op, Expr | None] = {">=": slot.low, "<=": slot.high}
    tests = [test("contains", value, slot.choices)] if slot.choices else []
    tests += [test(sign, value, end) for sign, end in ends.items() if end and not isinstance(end, Constant)]
    if slot.index or not tests:
        return []
    return [
        Require(holds, joined(f"{slot.label} can't be ", shown(context, value, at), " here."), True)
        for holds in tests
    ]


def _read_input(draft: Draft, node: ast.Parameter | ast.Ask, prose: str, scope: Scope, frame: Frame) -> Scope:
    name = node.name
    if not frame.origin:
        claim(scope, name, everywhere=True)
    role: Role = "ask" if isinstance(node, ast.Ask) or frame.origin else "input"
    slot = read_slot(node, scope.without_dice("an ask"), role, prose, draft.name)
    if name in frame.arguments or frame.prefix:
        if name in frame.arguments:
            value_node, outer = frame.arguments[name]
            value = check_as(value_node, outer, slot.type, slot.label)
        elif isinstance(node, ast.Parameter) and not node.default:
            assert frame.call
            fail(
                frame.call,
                f"`{frame.call}` needs a value for `{name}`",
                f"Give it: `{frame.call}({name}: …)`.",
            )
        elif slot.index and slot.key in slot.default.locals:
            fail(
                frame.call or name,
                f"`{frame.call}` needs a value for `{name}`",
                f"Give it: `{frame.call}({name}: …)`.",
            )
        else:
            value = Apply(slot.type, "fill", (slot.default,)) if slot.index else slot.default
        scope = _add_let(draft, name, Let("", slot.label, value, value.type), scope, frame)
        if name in frame.arguments and name not in draft.set_names:
            for check in _allowed(draft.context, slot, scope.names[name].value, name):
                _require(draft, check, node, frame)
        return scope
    if is_pool(slot.item):
        fail(name, "dice can be picked only after they are thrown", "Move this ask into a follow-up.")
    parts: dict[str, Any] = {
        key: draft.inlined(part, name)
        for key in ("default", "low", "high", "choices", "length", "when")
        if (part := getattr(slot, key))
    }
    local = draft.new_name(name, frame, strict=True)
    item = _widened(draft, name, slot.item, thrown=False)
    draft.inputs.append(replace(slot, name=local, item=item, **parts))
    if frame.origin:
        draft.borrowed_asks.add(local)
    return scope.bind(name, Local(Indexed(slot.index, item) if slot.index else item, local))


def _read_let(draft: Draft, node: ast.Let, prose: str, scope: Scope, frame: Frame) -> Scope:
    context, name, kind, value_node, options = draft.context, node.name, node.kind, node.value, node.options
    callee = _called(value_node)
    if callee and isinstance(context.node_of(callee), ast.Roll) and callee not in scope.names:
        if isinstance(node, ast.Result):
            fail(
                name,
                "a whole roll can't be one result",
                f"Write `let {name} = …`, and then `result … = {name}.…`.",
            )
        allow_options(context, options, ast.When)
        claim(scope, name)
        arguments = value_node.arguments if isinstance(value_node, ast.Call) else ()
        return _build_on(draft, callee, arguments, scope, frame, node)
    allow_options(context, options, ast.Style)
    if not frame.origin:
        claim(scope, name)
    label = label_of(name, node.label)
    value_node, value_scope = frame.arguments.get(name, (value_node, scope))
    value = annotated(value_node, kind, value_scope, label)
    if isinstance(node, ast.Result):
        value = as_shown(context, value, value_node)
        if not (isinstance(value.type, Number | Flag | Text | Option | Dice) or is_pool(value.type)):
            mismatch(
                value,
                "a number, a flag, an option, a text or a pool",
                value_node,
                "Write `let` in place of `result`.",
            )
    measure(context, value, value_node)
    style = read_style(
        options, Number() if is_pool(value.type) else value.type, ("tracker", "hidden", "signed")
    )
    let = Let(
        "",
        label,
        value,
        value.type,
        isinstance(node, ast.Result) and not frame.prefix,
        style="" if frame.prefix else style,
        doc=prose,
    )
    context.define(node.noun, name, draft.name, value.type, prose)
    declared = read_kind(kind, scope).item if kind and name in draft.set_names else None
    scope = _add_let(draft, name, let, scope, frame, declared)
    if let.result and isinstance(value, Call) and (wording := context.wordings.get(value.rule)):
        draft.say_band(context.rules[wording])
    return scope


def _add_let(
    draft: Draft, name: Word, let: Let, scope: Scope, frame: Frame, declared: Type | None = None
) -> Scope:
    value = let.value
    settable = name in draft.set_names and not frame.prefix
    if frame.origin and isinstance(value, Local) and not let.result and (not settable or value.name == name):
        return scope.bind(name, value)
    if frame.guard:
        value = unless(draft.context, frame.guard, value, name)
    type = declared or _widened(draft, name if settable else "", value.type, value.throws)
    local = draft.new_name(name, frame, strict=let.result)
    label = f"{frame.label} {let.label[0].lower()}{let.label[1:]}" if frame.label else let.label
    draft.add_let(replace(let, name=local, label=label, value=value, type=type, origin=frame.origin))
    return scope.bind(name, Local(type, local), None if settable else value)


def _build_on(
    draft: Draft,
    name: Word,
    arguments: tuple[ast.Argument, ...],
    scope: Scope,
    frame: Frame,
    let: ast.Let | None = None,
) -> Scope:
    """`use roll(…)`, or with `let` a roll whose results are read as `name.result`."""
    context = draft.context
    callee = context.declared.get(name)
    draft.built_on += 1
    if draft.built_on > limits.ROLL_STEPS:  # rolls that build on one another in circles have no size
        raise MistakeError
    if not callee or not isinstance(callee.node, ast.Roll):
        fail_unknown(name, f"there is no roll `{name}`", context.declarations(ast.Roll))
    if not isinstance(callee.node, ast.Action) and scope.no_dice:
        fail(name, f"no dice are thrown in {scope.no_dice}")
    if callee.list not in (None, draft.declaration.list):
        fail(name, f"`{name}` belongs to a row of `{callee.list}`", "Build on it from a roll of that list.")
    context.refer(name, callee.name.span)
    if name in (*frame.within, draft.name) or len(frame.within) >= limits.RULE_DEPTH:
        fail(name, f"`{name}` would build on itself for ever", "Move what the rolls share into a third.")
    positional = [parameter.name for parameter in callee.node.parameters]
    others = [step.name for step in callee.node.steps if isinstance(step, ast.Ask | ast.Let)]
    given = {}
    for path, value in match_arguments(name, arguments, positional, others):
        if len(path) > 1:
            fail(value, "one entry can't be handed on by itself", f"Give a value for all of `{path[0]}`.")
        if isinstance(path[0], Word):
            context.refer(path[0], next(word.span for word in (*positional, *others) if word == path[0]))
        given[str(path[0])] = (value, scope)
    inner = replace(frame, origin=str(name), call=name, arguments=given, within=(*frame.within, str(name)))
    if let:
        label = label_of(let.name, let.label)
        inner = replace(inner, prefix=f"{frame.prefix}{let.name}_", label=f"{frame.label} {label}".strip())
        context.define("let", let.name, draft.name)
        if when := option(let.options, ast.When):
            holds = condition(when.condition, scope.without_dice("a `when`"))
            inner = replace(inner, guard=test("and", frame.guard, holds) if frame.guard else holds)
    start = replace(row_scope(context, callee.list), reserved=scope.reserved | draft.written | draft.used)
    body, costs, effects = len(draft.body), len(draft.costs), len(draft.effects)
    names = _read_steps(draft, callee.node, start, inner).names
    if not frame.origin:
        brought = (*draft.body[body:], *draft.costs[costs:], *draft.effects[effects:])
        handed = tuple((key, names[key].value) for key in given)
        draft.uses.append(Use(str(name), inner.label, inner.guard, handed, brought))
    for key, binding in names.items():
        visible = f"{let.name}.{key}" if let else key
        binding = replace(binding, owner=let.name.span) if let else binding
        if visible not in scope.names and (let or key not in scope.later):
            scope = replace(scope, names={**scope.names, visible: binding})
    return replace(scope, reserved=scope.reserved | draft.used)
