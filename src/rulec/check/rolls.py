"""Rolls and actions: their inputs and steps, with those of the rolls that they build on."""

from dataclasses import replace
from typing import Any

from .. import limits
from ..model import (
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
from ..syntax import Node, Word
from .arithmetic import hull, negated, number, test
from .coercion import ANY_POOL, check_as, condition, mismatch, shown, unless
from .context import (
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
)
from .draft import Draft, Frame, with_prose
from .effects import EFFECTS, affordable, read_effect, throw_ahead
from .follow_ups import check_order_of_changes, counted, read_follow_up, read_say
from .functions import match_arguments
from .names import claim
from .parameters import measure
from .rescoring import keep_dice, refusals_first
from .rules import annotated, as_shown, read_requirement
from .slots import read_kind, read_slot, read_style, row_scope
from .texts import doc, joined
from .words import label_of


def _size(context: Context, name: str) -> int:
    """The steps that a roll will have once those of the rolls that it builds on are among them."""
    declaration = context.declared.get(name)
    if name not in context.roll_sizes and declaration and declaration.node.kind in ("roll", "action"):
        context.roll_sizes[name] = 0  # a circle is reported where it is found
        _, parameters, _, steps = declaration.node.children
        values = [step.children[3] for step in steps.children if step.kind == "let"]
        used = [
            node.children[0]
            for node in (*steps.children, *values)
            if node.kind in ("include", "call", "name")
        ]
        own = len(steps.children) + len(parameters.children if parameters else ())
        context.roll_sizes[name] = own + sum(_size(context, other) for other in used)
    return context.roll_sizes.get(name, 0)


def build_roll(context: Context, declaration: Declaration) -> Roll:
    name, _, heading, _ = declaration.node.children
    label, style = heading.children
    if _size(context, str(name)) > limits.ROLL_STEPS:
        fail(name, f"this roll has more than {limits.ROLL_STEPS:,} steps", "Build on fewer rolls.")
    draft = Draft(context, declaration)
    scope = row_scope(context, declaration.list)
    if declaration.list:
        row = Row(declaration.list)
        first = Apply(row, "item", (Field(Collection(row), row.list), number(1)))
        draft.inputs.append(Slot(ROW, "Row", "", name.span, "input", row, first, required=True))
        draft.used.add(ROW)
    context.define(declaration.node.kind, name, declaration.list or "", doc=doc(declaration.prose))
    scope = _read_steps(draft, declaration, replace(scope, reserved=scope.reserved | draft.written), Frame())
    follow_ups = []
    for node, prose, its_scope in draft.follow_ups.values():
        with context.attempt():
            reserved = its_scope.reserved | draft.used
            follow_ups.append(read_follow_up(node, prose, replace(its_scope, reserved=reserved), draft))
    follow_ups = [counted(f, draft.counter(f.name)) if f.name in draft.counters else f for f in follow_ups]
    context.roll_scopes[name] = replace(scope, reserved=scope.reserved | draft.used, taken=None)
    action = declaration.node.kind == "action"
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
        hidden=bool(read_style(Node("options", [style] if style else []), None, ("hidden",))),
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


def _read_steps(draft: Draft, declaration: Declaration, scope: Scope, frame: Frame) -> Scope:
    context, (_, parameters, _, steps) = draft.context, declaration.node.children
    lines = with_prose([*(parameters.children if parameters else ()), *steps.children])
    follow_ups = {node.children[0]: node for node, _ in lines if node.kind == "follow_up"}
    later = frozenset(node.children[0] for node, _ in lines if node.kind in ("ask", "let", "result"))
    scope = replace(scope, later=later, taken=lambda name: draft.taken(name, frame))
    for node, prose in lines:
        named = node.kind in ("parameter", "ask", "let", "result")
        before = scope
        with context.attempt():
            scope = _read_step(draft, node, doc(prose), scope, frame)
        if named and scope is before:
            scope = scope.bind(node.children[0], BAD)
        if node.kind == "follow_up" and follow_ups[node.children[0]] is not node:
            context.report(node.children[0], f"there are two follow-ups `{node.children[0]}`", "Rename one.")
    for node, prose in lines:
        if node.kind == "follow_up" and not frame.prefix:
            draft.follow_ups[str(node.children[0])] = (node, prose, scope)
    return scope


def _read_step(draft: Draft, node: Node, prose: str, scope: Scope, frame: Frame) -> Scope:
    if draft.declaration.node.kind == "action" and not frame.origin:
        scope = scope.without_dice("an action (write `roll` in its place)")
    match node.kind:
        case "parameter" | "ask":
            return _read_input(draft, node, prose, scope, frame)
        case "let" | "result":
            return _read_let(draft, node, prose, scope, frame)
        case "include":
            return _build_on(draft, node.children[0], node.children[1], scope, frame)
        case "require":
            requirement = read_requirement(node, scope)
            _require(draft, Require(requirement.condition, requirement.message), node, frame)
        case "say" if not frame.prefix:
            draft.body.append(read_say(node, scope))
        case "limit":
            fail(node, "only a follow-up has a limit", "Put it inside `then … { }`.")
        case "follow_up" if draft.declaration.node.kind == "action":
            fail(node.children[0], "an action has no follow-ups", "Write `roll` in place of `action`.")
        case kind if kind in EFFECTS:
            _read_change(draft, node, scope, frame)
        case "column" | "value" | "roll" | "action" | "advise":
            fail(node, "this can't be part of a roll", "Put it outside.")
    return scope


def _read_change(draft: Draft, node: Node, scope: Scope, frame: Frame) -> None:
    def named(dice: Expr, guard: Expr | None) -> Expr:
        for holds in filter(None, [guard, frame.guard]):
            dice = unless(draft.context, holds, dice, node)
        name = unique("amount", draft.used | draft.written | draft.context.declared.keys())
        draft.used.add(name)
        draft.add_let(Let(name, "Amount", _at_the_throw(dice), dice.type, origin=frame.origin))
        return Local(dice.type, name)

    step = throw_ahead(read_effect(node, scope, in_follow_up=False), named, node)
    if node.kind == "spend" and (check := affordable(step, scope, node)):
        check = replace(check, condition=_at_the_throw(check.condition), message=_at_the_throw(check.message))
        _require(draft, check, node, frame)
    (draft.costs if node.kind == "spend" else draft.effects).append(frame.guarded(step))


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


def _read_input(draft: Draft, node: Node, prose: str, scope: Scope, frame: Frame) -> Scope:
    name = node.children[0]
    if not frame.origin:
        claim(scope, name, everywhere=True)
    role: Role = "ask" if node.kind == "ask" or frame.origin else "input"
    slot = read_slot(node, scope.without_dice("an ask"), role, prose, draft.name)
    if name in frame.arguments or frame.prefix:
        if name in frame.arguments:
            value_node, outer = frame.arguments[name]
            value = check_as(value_node, outer, slot.type, slot.label)
        elif node.kind == "parameter" and not node.children[3]:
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


def _read_let(draft: Draft, node: Node, prose: str, scope: Scope, frame: Frame) -> Scope:
    context, (name, label, kind, value_node, options) = draft.context, node.children
    callee = context.declared.get(value_node.children[0]) if value_node.kind in ("call", "name") else None
    if callee and callee.node.kind in ("roll", "action") and value_node.children[0] not in scope.names:
        if node.kind == "result":
            fail(
                name,
                "a whole roll can't be one result",
                f"Write `let {name} = …`, and then `result … = {name}.…`.",
            )
        allow_options(context, options, "when")
        claim(scope, name)
        arguments = value_node.children[1] if value_node.kind == "call" else None
        return _build_on(draft, value_node.children[0], arguments, scope, frame, node)
    allow_options(context, options, "style")
    if not frame.origin:
        claim(scope, name)
    label = label_of(name, label)
    value_node, value_scope = frame.arguments.get(name, (value_node, scope))
    value = annotated(value_node, kind, value_scope, label)
    if node.kind == "result":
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
        node.kind == "result" and not frame.prefix,
        style="" if frame.prefix else style,
        doc=prose,
    )
    context.define(node.kind, name, draft.name, value.type, prose)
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
    return scope.bind(name, Local(type, local))


def _build_on(
    draft: Draft, name: Word, arguments: Node | None, scope: Scope, frame: Frame, let: Node | None = None
) -> Scope:
    """`use roll(…)`, or with `let` a roll whose results are read as `name.result`."""
    context = draft.context
    callee = context.declared.get(name)
    draft.built_on += 1
    if draft.built_on > limits.ROLL_STEPS:  # rolls that build on one another in circles have no size
        raise MistakeError
    if not callee or callee.node.kind not in ("roll", "action"):
        rolls = [key for key, d in context.declared.items() if d.node.kind in ("roll", "action")]
        fail_unknown(name, f"there is no roll `{name}`", rolls)
    if callee.node.kind == "roll" and scope.no_dice:
        fail(name, f"no dice are thrown in {scope.no_dice}")
    if callee.list not in (None, draft.declaration.list):
        fail(name, f"`{name}` belongs to a row of `{callee.list}`", "Build on it from a roll of that list.")
    context.refer(name, callee.name.span)
    if name in (*frame.within, draft.name) or len(frame.within) >= limits.RULE_DEPTH:
        fail(name, f"`{name}` would build on itself for ever", "Move what the rolls share into a third.")
    _, parameters, _, steps = callee.node.children
    positional = [parameter.children[0] for parameter in (parameters.children if parameters else ())]
    others = [step.children[0] for step in steps.children if step.kind in ("ask", "let", "result")]
    given = {}
    for path, value in match_arguments(name, arguments, positional, others):
        if len(path) > 1:
            fail(value, "one entry can't be handed on by itself", f"Give a value for all of `{path[0]}`.")
        if isinstance(path[0], Word):
            context.refer(path[0], next(word.span for word in (*positional, *others) if word == path[0]))
        given[str(path[0])] = (value, scope)
    inner = replace(frame, origin=str(name), call=name, arguments=given, within=(*frame.within, str(name)))
    if let:
        label = label_of(*let.children[:2])
        inner = replace(
            inner, prefix=f"{frame.prefix}{let.children[0]}_", label=f"{frame.label} {label}".strip()
        )
        context.define("let", let.children[0], draft.name)
        if when := option(let.children[4], "when"):
            holds = condition(when.children[0], scope.without_dice("a `when`"))
            inner = replace(inner, guard=test("and", frame.guard, holds) if frame.guard else holds)
    start = replace(row_scope(context, callee.list), reserved=scope.reserved | draft.written | draft.used)
    body, costs, effects = len(draft.body), len(draft.costs), len(draft.effects)
    names = _read_steps(draft, callee, start, inner).names
    if not frame.origin:
        brought = (*draft.body[body:], *draft.costs[costs:], *draft.effects[effects:])
        handed = tuple((key, names[key].value) for key in given)
        draft.uses.append(Use(str(name), inner.label, inner.guard, handed, brought))
    for key, binding in names.items():
        visible = f"{let.children[0]}.{key}" if let else key
        binding = replace(binding, owner=let.children[0].span) if let else binding
        if visible not in scope.names and (let or key not in scope.later):
            scope = replace(scope, names={**scope.names, visible: binding})
    return replace(scope, reserved=scope.reserved | draft.used)
