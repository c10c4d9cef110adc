"""Steps that change something: the character, or in a follow-up the roll."""

from collections.abc import Callable
from dataclasses import replace

from ..model import (
    ROW,
    AddRow,
    Apply,
    Assign,
    Change,
    ChangeDice,
    Collection,
    Column,
    Constant,
    DropRows,
    Expr,
    Field,
    ForEach,
    Indexed,
    Local,
    Number,
    Option,
    Place,
    Require,
    Row,
    Slot,
    Step,
    When,
    is_pool,
)
from ..syntax import Node, Word
from .arithmetic import binary, bounds, negated, test, text
from .coercion import all_rows, as_collection, as_pool, check_as, condition, fit, known, shown, unify, whole
from .collections import loop, position
from .context import Scope, fail
from .functions import match_arguments
from .names import THROW_FIRST, item_name
from .texts import joined

EFFECTS = ("spend", "gain", "lose", "set", "turn", "drop", "add", "reroll")
EVERYTHING = "*"  # as the pools of a ChangeDice, until the roll's throws are known: `reroll` alone


def read_effect(node: Node, scope: Scope, in_follow_up: bool) -> Step:
    name, source, when = node.children[-1].children
    scope = replace(scope, current=True)
    wrap: list[Callable[[Step], Step]] = []
    if name:
        items, _, item, inner = loop(name, source, scope.without_dice("a `for`"))
        scope = replace(inner, no_dice=scope.no_dice)
        wrap.append(lambda step: ForEach((step,), items, item.name))
    if when:
        guard = condition(when.children[0], scope.without_dice("a `when`"))
        wrap.append(lambda step: When((step,), guard))
    # A roll throws all its dice before it changes anything, so `throw_ahead` must be able to move these.
    if not in_follow_up and (name or (when and guard.fields) or node.kind not in ("gain", "lose", "set")):
        scope = scope.without_dice("this change to the character")
    step = _change(node, scope) if node.kind in ("spend", "gain", "lose", "set") else _items(node, scope)
    if isinstance(step, Assign | ChangeDice) and not in_follow_up:
        fail(
            node,
            "only a follow-up can change a roll",
            'Put this inside `then name "Label" { … }`, or use another `let`.',
        )
    for outer in reversed(wrap):
        step = outer(step)
    return step


def _change(node: Node, scope: Scope) -> Step:
    target, amount = node.children[:2] if node.kind == "set" else node.children[1::-1]
    context = scope.context
    current = scope.without_dice("the place of a change").check(target)
    known(current)
    if isinstance(current, Local):
        if node.kind != "set":
            fail(
                target,
                f"`{target.span.text}` is not on the character",
                f"Write `set {target.span.text} = …`.",
            )
        value = check_as(amount, scope, current.type, target.span.text)
        if unify(current.type, value.type) != current.type:
            hint = "Set a number or a pool that this roll names itself."
            fail(amount, f"this can be more than `{target.span.text}` is able to hold", hint)
        return Assign(current.name, value)
    if isinstance(current, Apply) and current.op == "take":  # a numbered field, as far as it is in use
        current = current.arguments[0].children[0]
    key = None
    if isinstance(current.type, Indexed):
        rows = all_rows(context, current.type.table)
        option = Option(current.type.table)
        key = Local(option, item_name(option, scope))
        current = Apply(current.type.item, "lookup", (current, key))
    place = _place(current, target)
    label = place_slot(scope, place).label
    if node.kind == "set":
        value = (
            check_as(amount, scope, current.type, label)
            if not isinstance(current.type, Number)
            else whole(amount, scope)
        )
    elif not isinstance(current.type, Number):
        fail(target, f"{label} is not a number", f"Write `set {target.span.text} = …`.")
    else:
        value = whole(amount, scope)
    if node.kind == "set" and isinstance(current.type, Number):
        fit(context, value, current.type, amount, label)
    if node.kind == "spend" and bounds(value).high < 0:
        fail(amount, "a cost can't be less than nothing", "Write `gain` to add to it.")
    change = Change(node.kind, place, value)  # type: ignore[arg-type]
    return ForEach((change,), rows, key.name) if key else change


def _place(current: Expr, at: Node) -> Place:
    match current:
        case Field(type, name) if not isinstance(type, Collection):
            return Place(name)
        case Apply(_, "lookup", (Field(_, name), key)):
            return Place(name, key=key)
        case Column(_, Expr(Row()) as row, name):
            return Place(name, row=row)
    fail(
        at,
        f"`{at.span.text}` is not something that the character stores",
        "Change a field, a resource or a list's column.",
    )


def place_slot(scope: Scope, place: Place) -> Slot:
    owner = place.row.type.list if place.row and isinstance(place.row.type, Row) else None
    return scope.context.slot(f"{owner}.{place.name}" if owner else place.name)


def _items(node: Node, scope: Scope) -> Step:
    """`turn`, `drop`, `add` and `reroll`."""
    context, subject = scope.context, node.children[0]
    if subject is None:
        return ChangeDice("reroll", (EVERYTHING,), text(""))
    if node.kind == "add" and node.children[1] is None:
        return _add_row(subject, scope)
    chosen = (scope if node.kind == "add" else scope.without_dice(f"what `{node.kind}` picks")).check(subject)
    if node.kind == "drop" and (
        isinstance(chosen.type, Row)
        or (isinstance(chosen.type, Collection) and isinstance(chosen.type.item, Row))
    ):
        if isinstance(chosen.type, Row):
            chosen = Apply(Collection(chosen.type, 1, 1), "list", (chosen,))
        rows, type = as_collection(context, chosen, subject)
        assert isinstance(type.item, Row)
        return DropRows(type.item.list, rows)
    dice, type, die = as_pool(context, chosen, subject)
    if node.kind == "add":
        name = node.children[1]
        pool = scope.check(Node("name", [name], name.span))
        known(pool)
        if not (isinstance(pool, Local) and is_pool(pool.type) and unify(pool.type, type)):
            fail(name, f"`{name}` is not a pool of such dice in this roll", "Name one that `let` throws.")
        return ChangeDice("add", (pool.name,), dice)
    if node.kind != "turn":
        return ChangeDice("drop" if node.kind == "drop" else "reroll", (), dice)
    item = Local(die, item_name(die, scope))
    inner = scope.over(item).without_dice("the face that a die is turned to")
    face = _face_of(node.children[1], inner, die.table) if die.table else whole(node.children[1], inner)
    return ChangeDice("turn", (), dice, item.name, face)


def _face_of(node: Node, scope: Scope, table: str) -> Expr:
    return position(scope.context, check_as(node, scope, Option(table)))


def _add_row(call: Node, scope: Scope) -> Step:
    context = scope.context
    name = call.children[0] if call.kind in ("call", "name") else None
    if name is None or name not in context.list_members:
        fail(
            call,
            "`add` needs to know where to",
            'Write `add d6 to pool` for dice, or `add list(name: "…")` for a row.',
        )
    context.refer(name, context.declared[name].name.span)
    columns = [c for c in context.list_members[name] if context.declared[f"{name}.{c}"].node.kind == "column"]
    given = match_arguments(name, call.children[1] if call.kind == "call" else None, columns)
    values = [
        check_as(
            value, scope, context.built(f"{name}.{path[0]}", path[0] if isinstance(path[0], Word) else None)
        )
        for path, value in given
    ]
    return AddRow(str(name), tuple(str(path[0]) for path, _ in given), tuple(values))


def throw_ahead(
    step: Step, named: Callable[[Expr, Expr | None], Expr], at: Node, guard: Expr | None = None
) -> Step:
    """For `gain d6 health`: the step, with each throw in its amount replaced by what `named` gives for it."""

    def lifted(expr: Expr) -> Expr:
        if not expr.throws:
            return expr
        if not expr.fields or not isinstance(expr, Apply) or expr.op in ("total", "count", "sum"):
            return named(expr, guard)
        if expr.op in ("if", "and", "or"):
            fail(at, "whether these dice are thrown depends on the character as it changes", THROW_FIRST)
        return expr.rebuilt(lifted)

    if isinstance(step, When):
        return replace(step, steps=(throw_ahead(step.steps[0], named, at, step.condition),))
    if isinstance(step, ForEach):
        return replace(step, steps=(throw_ahead(step.steps[0], named, at, guard),))
    return replace(step, value=lifted(step.value)) if isinstance(step, Change) else step


def affordable(step: Step, scope: Scope, at: Node) -> Require | None:
    """A cost as a condition, so that it can be checked before any die is thrown."""
    if isinstance(step, When) and (inner := affordable(step.steps[0], scope, at)):
        return replace(inner, condition=test("or", negated(step.condition), inner.condition))
    if not isinstance(step, Change) or step.verb != "spend" or step.value.throws:
        return None
    place, slot = step.place, place_slot(scope, step.place)
    if slot.low is None:
        return None
    has: Expr = Column(slot.item, place.row, place.name) if place.row else Field(slot.type, place.name)
    low = slot.low.substituted({ROW: place.row} if place.row else {slot.key: place.key} if place.key else {})
    if place.key:
        has = Apply(slot.item, "lookup", (has, place.key))
    needed = (
        step.value if isinstance(low, Constant) and low.value == 0 else binary("add", step.value, low, at)
    )
    cost, left = (shown(scope.context, amount, at) for amount in (step.value, has))
    return Require(
        test(">=", has, needed),
        joined(f"Not enough {slot.label}: this costs ", cost, " and you have ", left, "."),
        True,
    )
