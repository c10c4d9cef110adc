"""Thresholds: bands over a number or an option, with no gap and no overlap."""

from dataclasses import replace
from functools import partial, reduce
from itertools import pairwise

from .. import limits
from ..model import (
    RANGE,
    TEXT,
    Apply,
    Band,
    Constant,
    Expr,
    Local,
    Number,
    Option,
    Rule,
    Table,
    TableRow,
    Type,
)
from ..syntax import Node
from .arithmetic import bounds, number, test, text
from .coercion import condition, first_match, fit, known, mismatch, unify, whole
from .context import Context, Declaration, MistakeError, Scope, fail, unique
from .dice import forbid_minus
from .parameters import add_rule, read_parameters
from .slots import read_kind
from .texts import doc, template
from .words import describe, in_words, label_of, range_in_words

Ends = tuple[int | None, int | None]


def declare_outcomes(context: Context, declaration: Declaration) -> None:
    """A threshold whose bands are new names is a table of those outcomes too."""
    name, parameters, label, kind, *bands = declaration.node.children
    values = [band.children[1] for band in bands]
    if kind or not values or any(value.kind != "name" for value in values):
        return
    names = [value.children[0] for value in values]
    given = {parameter.children[0] for parameter in parameters.children}
    if all(outcome in given or outcome in context.declared for outcome in names):
        return
    for outcome in names:
        if context.members.setdefault((name, outcome), outcome.span) == outcome.span:
            context.define("option", outcome, name, Option(str(name)))
    rows = tuple(TableRow(id, in_words(id), ()) for id in dict.fromkeys(map(str, names)))
    context.add_table(
        Table(str(name), label_of(name, label), doc(declaration.prose), name.span, (), rows, "threshold")
    )


def _ends(node: Node, scope: Scope) -> Ends:
    forbid_minus(node)
    parts = {"range": node.children, "up_to": [None, *node.children]}.get(node.kind, [node, node])
    ends = []
    for part in parts:
        ends.append(bounds(whole(part, scope)).fixed if part else None)
        if part and ends[-1] is None:
            hint = "For a limit that is worked out, write a condition: `when total <= limit: …`."
            fail(part, "a band's ends are fixed numbers", hint)
    low, high = ends
    if low is not None and high is not None and low > high:
        fail(
            node,
            "this range runs backwards, so it holds nothing",
            f"Write `{high}..{low}`.",
            f"{high}..{low}",
        )
    return low, high


def _options(head: Node, scope: Scope, table: str) -> list[Constant]:
    """The options in a band such as `calm, wary: 0`."""
    options = []
    for part in head.children if head.kind == "numbers" else ():
        option = scope.check(part, Option(table))
        if not isinstance(option, Constant) or option.type != Option(table):
            mismatch(option, f"one of the options of `{table}`", part)
        options.append(option)
    return options


def _check_options(scope: Scope, table: str, nodes: list[Node]) -> None:
    left = list(scope.context.tables[table].ids)
    for head in (node.children[0] for node in nodes):
        for option in _options(head, scope, table):
            if option.value not in left:
                fail(head, f"`{option.value}` is in two bands", "Keep one of them.")
            left.remove(str(option.value))
    if left and nodes[-1].children[0].kind != "otherwise":
        fail(nodes[-1], f"`{left[0]}` is in no band", "Add a band for it, or end with a band `else: …`.")


def _band(node: Node, scope: Scope, subject: Expr, type: Type | None) -> Band:
    head, value_node, wording = node.children
    numbers: tuple[Ends, ...] = ()
    when = condition(head.children[0], scope) if head.kind == "when" else None
    if head.kind == "numbers" and isinstance(subject.type, Option):
        tests = [test("==", subject, option) for option in _options(head, scope, subject.type.table)]
        when = reduce(partial(test, "or"), tests)
    elif head.kind == "numbers":
        numbers = tuple(_ends(part, scope) for part in head.children)
    value = scope.check(value_node, type)
    known(value)
    if type:
        value = fit(scope.context, value, type, value_node)
    return Band(numbers, when, value, template(wording, scope) if wording else None)


def _a(name: str, value: int) -> str:
    words = in_words(name).lower()
    return f"{'an' if words[0] in 'aeiou' else 'a'} {words} of {value}"


def _check_bands(context: Context, subject: str, bands: list[Band], nodes: list[Node]) -> None:
    spans = [
        (-limits.NUMBER if low is None else low, limits.NUMBER if high is None else high, node)
        for band, node in zip(bands, nodes, strict=True)
        for low, high in band.numbers
    ]
    catches_all = nodes[-1].children[0].kind == "otherwise"
    for (_, high, _), (low, top, node) in pairwise(sorted(spans, key=lambda span: span[:2])):
        if low <= high:
            value = low if low > -limits.NUMBER else min(high, top)
            context.report(node.children[0], f"{_a(subject, value)} is in two bands", "Narrow one of them.")
        elif low > high + 1 and not catches_all:
            hint = f"Widen a band to take in {range_in_words(high + 1, low - 1)}, or add one."
            context.report(node.children[0], f"{_a(subject, high + 1)} is in no band", hint)
    for node in nodes[:-1]:
        if node.children[0].kind == "otherwise":
            context.report(node.children[0], "no band after `else` can be reached", "Move `else` to the end.")
    if all(node.children[0].kind == "when" for node in nodes):
        context.report(
            nodes[-1], "it may be that none of these conditions holds", "End with a band `else: …`."
        )


def _test(band: Band, subject: Expr) -> Expr:
    tests = []
    for low, high in band.numbers:
        if low is not None and high is not None and low < high:
            tests.append(test("contains", subject, Apply(RANGE, "range", (number(low), number(high)))))
        elif low is None:
            tests.append(test("<=", subject, number(high or 0)))
        else:
            tests.append(test(">=" if high is None else "==", subject, number(low)))
    found = band.condition or tests.pop(0)
    for other in tests:
        found = test("or", found, other)
    return found


def build_threshold(context: Context, declaration: Declaration) -> Rule:
    name, parameter_list, label, kind, *nodes = declaration.node.children
    parameters, scope = read_parameters(parameter_list, context.scope(no_dice="a threshold"), name)
    if not parameters or not nodes:
        fail(
            name,
            "a threshold needs a number and some bands",
            f"Write `threshold {name}(total) {{ ..6: miss; 7..: hit }}`.",
        )
    subject = Local(parameters[0].type, parameters[0].name)
    declared = Option(str(name)) if name in context.tables else read_kind(kind, scope).item if kind else None
    bands = []
    for node in nodes:
        with context.attempt():
            bands.append(_band(node, scope, subject, declared))
    if len(bands) < len(nodes):
        raise MistakeError
    if any(band.numbers for band in bands) and not isinstance(subject.type, Number):
        mismatch(subject, "a number", parameter_list.children[0], "Use `when …:` bands for anything else.")
    if not context.has_error_in(declaration.node.span):  # a band that could not be read is no gap
        _check_bands(context, subject.name, bands, nodes)
        if isinstance(subject.type, Option) and any(node.children[0].kind == "numbers" for node in nodes):
            _check_options(scope, subject.type.table, nodes)
    type = bands[0].value.type
    for band, node in zip(bands, nodes, strict=True):
        type = unify(type, band.value.type) or mismatch(band.value, describe(type), node.children[1])
    *tested, last = [
        band
        for band, node in zip(bands, nodes, strict=True)
        if node.children[0].kind != "otherwise" or node is nodes[-1]
    ]
    if nodes[-1].children[0].kind == "when":  # the other bands cover every case, so it would never be tried
        fail(
            nodes[-1], "the first band that fits is taken, so this one never is", "Move it above the numbers."
        )
    tests = [_test(band, subject) for band in tested]
    body = first_match([(t, band.value) for t, band in zip(tests, tested, strict=True)], last.value, type)
    prose = doc(declaration.prose)
    context.define("threshold", name, type=type, doc=prose)
    rule = Rule(
        str(name), label_of(name, label), prose, name.span, "threshold", parameters, body, bands=tuple(bands)
    )
    if any(band.text for band in bands):
        texts = [band.text or text("") for band in (*tested, last)]
        wording = first_match(list(zip(tests, texts, strict=False)), texts[-1], TEXT)
        context.wordings[rule.name] = unique(f"{name}_text", context.declared)
        add_rule(
            context,
            replace(rule, name=context.wordings[rule.name], kind="wording", body=wording, doc="", bands=()),
            name,
        )
    return add_rule(context, rule, name)


def check_covered(threshold: Rule, argument: Expr, at: Node) -> None:
    """The outermost bands must take in all that the number can be."""
    ends = [pair for band in threshold.bands for pair in band.numbers]
    if not ends or not threshold.bands[-1].numbers:
        return
    lows, highs = zip(*ends, strict=True)
    can_be, name = bounds(argument), threshold.parameters[0].name
    if None not in lows and can_be.low < min(lows):
        hint = f"Let the lowest band of `{threshold.name}` take everything below it, as in `..{min(lows)}`."
        fail(at, f"{_a(name, min(min(lows) - 1, can_be.high))} is in no band", hint)
    if None not in highs and can_be.high > max(highs):
        hint = f"Let the highest band of `{threshold.name}` take everything above it, as in `{max(highs)}..`."
        fail(at, f"{_a(name, max(max(highs) + 1, can_be.low))} is in no band", hint)
