"""Rules, derived values, and requirements on the character."""

from dataclasses import replace

from ...model import (
    ROW,
    Collection,
    Dice,
    Die,
    Expr,
    Flag,
    Number,
    Option,
    Parameter,
    Requirement,
    Row,
    Rule,
    Text,
)
from ...syntax import Node, ast
from ..context import Context, Declaration, Scope, allow_options, fail, option, unique
from ..expressions.arithmetic import negated, test, text
from ..expressions.coercion import as_whole, check_as, condition, fit, known, whole
from ..expressions.texts import doc, template
from ..words import label_of
from .fields import read_index, read_kind, read_style, row_scope
from .parameters import add_rule, measure, read_parameters


def annotated(node: ast.Expression, kind: ast.Kind | None, scope: Scope, label: str) -> Expr:
    """The expression after `=`, as the kind after `:` if there is one."""
    if kind:
        return check_as(node, scope, read_kind(kind, scope.without_dice("a range")).item, label)
    value = scope.check(node)
    known(value)
    return value


def as_shown(context: Context, value: Expr, at: Node) -> Expr:
    """A value or a result is a whole number, and not a fraction or a lone number in a collection."""
    match value.type:
        case Number() | Die(_, _, None) | Collection(Number(), _, 1):
            return as_whole(value, at)
        case Collection(Option() as item, 1, 1):
            return fit(context, value, item, at)
    return value


def build_rule(context: Context, declaration: Declaration[ast.Rule]) -> Rule:
    node, name = declaration.node, declaration.name
    parameters, scope = read_parameters(node.parameters, context.scope(), name)
    label, prose = label_of(name, None), doc(declaration.prose)
    value = annotated(node.body, node.kind, scope, label)
    context.define("rule", name, type=value.type, doc=prose)
    return add_rule(context, Rule(str(name), label, prose, name.span, "rule", parameters, value), name)


def build_value(context: Context, declaration: Declaration[ast.Value]) -> Rule:
    node = declaration.node
    name, index, out_of, options = node.name, node.index, node.out_of, node.options
    owner, label, prose = declaration.list, label_of(name, node.label), doc(declaration.prose)
    allow_options(context, options, ast.Style, ast.When)
    if index and owner:
        fail(index, "a list's value is one value for each row", "Write a value for each entry.")
    outer = row_scope(context, owner, "a value")
    key, _, scope = read_index(index, name, outer)
    value = as_shown(context, annotated(node.body, node.kind, scope, label), node.body)
    context.define("value", name, owner or "", value.type, prose)
    if out_of and not isinstance(value.type, Number):
        fail(out_of, "only a number can be so many `of` another", "Remove the `of`.")
    parameters = (Parameter(ROW, Row(owner)),) if owner else (Parameter(key.name, key.type),) if key else ()
    full_name = unique(f"{owner}_{name}", {*context.declared, *context.rules}) if owner else str(name)
    plain = isinstance(value.type, Number | Flag | Text | Option | Dice)
    rule = Rule(
        full_name, label, prose, name.span, "value", parameters, value, owner, str(name) if owner else ""
    )
    rule = replace(rule, style=read_style(options, value.type) if plain else "hidden")
    add_rule(context, rule, name)

    def finish() -> None:
        # These two may read the value itself, or values that stand on it.
        when = option(options, ast.When)
        context.rules[rule.name] = replace(
            rule,
            out_of=whole(out_of, scope) if out_of else None,
            when=condition(when.condition, outer) if when else None,
        )

    context.unfinished.append(finish)
    return rule


def read_requirement(node: ast.Requirement, scope: Scope) -> Requirement:
    scope = scope.without_dice("a requirement")
    stated, written = node.condition, node.message
    message = (
        template(written, scope) if written else text(f"The rules need {' '.join(stated.span.text.split())}.")
    )
    holds, when = condition(stated, scope), condition(node.when, scope) if node.when else None
    measure(scope.context, holds, stated)
    full = test("or", negated(when), holds) if when else holds
    return Requirement(full, message, isinstance(node, ast.Require), holds, when, node.span, bool(written))
