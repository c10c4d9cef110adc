"""Any expression as something to do, with a list wherever one sentence would be hard to follow."""

from collections.abc import Callable
from functools import partial

from ..model import Apply, Call, Constant, Each, Expr, Field, Flag, ForEach, Local, Rank, Where, is_pool
from .collections import all_of, best, counted, members
from .conditions import conditional, is_involved, relative_clause
from .dice import thrown_again
from .grammar import capital, listed
from .lines import Line
from .naming import argument_lines, handed, with_arguments
from .shapes import bare, cases, fixed, is_loose, is_single, op_of, ordered_terms, sometimes, terms
from .teller import CHAIN, LOOSE, OPEN, Teller

_MOVES = ("explode", "compound", "reroll", "total", "count")


def under(teller: Teller, test: Expr, holds: bool, lead: str = "") -> str:
    """The start of a sentence that holds only sometimes."""
    told = teller.clause(test, holds)
    return f"{lead}if {told}{', then' if ',' in told.text else ','} "


def _led(teller: Teller, lead: str, test: Expr, holds: bool, value: Expr, verb: str) -> Line:
    return teller.leading(
        lambda: under(teller, test, holds, lead), lambda words: instruction(teller, value, words, verb)
    )


def _cases(teller: Teller, expr: Expr, lead: str, verb: str) -> Line:
    found = cases(expr)
    (test, then), (_, otherwise) = found[:2]
    plain = all(isinstance(bare(value), Constant | Local | Field) for value in (then, otherwise))
    if test and len(found) == 2 and plain and not is_involved(test) and not isinstance(expr.type, Flag):
        start = f"{_opening(lead, verb)}{teller.phrase(then)} if"
        return teller.line(lambda: f"{start} {teller.clause(test)}, and otherwise {teller.phrase(otherwise)}")

    def case(when: Expr | None, value: Expr) -> Line:
        if when:
            return _led(teller, "", when, True, value, verb)
        return instruction(teller, value, "otherwise, ", verb)

    heading = lead + ("go by the first of these that fits" if len(found) > 2 else "it depends")
    heading = lead[:-2] if len(found) == 2 and lead.endswith(": ") else heading
    return teller.line(lambda: heading, lambda: [case(*pair) for pair in found])


def _opening(lead: str, verb: str) -> str:
    """A name and a colon need no verb before a value."""
    if verb != "take":
        return f"{lead}{verb} "
    return lead if lead.endswith(": ") else f"{lead}{'use' if lead else 'take'} "


def _terms(teller: Teller, expr: Expr) -> list[Line]:
    lines: list[Line] = []
    for sign, term in terms(expr):
        found = sometimes(term)
        if not lines and (found or sign < 0):
            lines.append(Line("Start with 0."))
        verb = "subtract" if sign < 0 else "add" if lines else "start with"
        lines.append(_led(teller, "", *found, verb) if found else instruction(teller, term, "", verb))
    return lines


def _needs_list(teller: Teller, expr: Expr) -> bool:
    parts = [term for _, term in ordered_terms(expr)]
    involved = any(len(cases(term)) > 1 or _has_arguments(teller, term) for term in parts)
    long = sum(op_of(term) in ("sum", "count") for term in parts) > 2
    return len(parts) > 3 or (len(parts) > 1 and (involved or long or any(map(is_loose, parts[1:]))))


def _sum(teller: Teller, expr: Expr, lead: str) -> Line | None:
    end: list[Line] = []
    match expr:
        case Apply(_, "min" | "max" as op, (inner, Constant(_, int(cap))) | (Constant(_, int(cap)), inner)):
            if not (_needs_list(teller, inner) or (inner.throws and len(terms(inner)) > 1)):
                return None
            expr = inner
            end.append(Line(f"If that is {'more' if op == 'min' else 'less'} than {cap}, use {cap}."))
    if end or _needs_list(teller, expr):
        heading = lead[:-2] if lead.endswith(": ") else f"{lead}work it out like this"
        return teller.line(lambda: heading, lambda: _terms(teller, expr) + end)
    match terms(expr):
        case [(1, Apply(_, "total", (Apply(_, "throw") as dice,))), *rest] if rest:

            def words() -> str:
                moves = (f"{'add' if sign > 0 else 'subtract'} {teller.part(term)}" for sign, term in rest)
                return lead + listed([f"throw {teller.part(dice, LOOSE)}", *moves])

            return teller.line(words)
    return None


def _has_arguments(teller: Teller, expr: Expr) -> bool:
    return isinstance(expr, Call) and len(expr.arguments) > 1 and bool(handed(teller, expr))


def _next_move(teller: Teller, expr: Expr) -> str | None:
    """What is done to dice that have just been thrown, if the expression does one more thing to them."""
    match expr:
        case Apply(_, "explode" | "compound" | "reroll"):
            return thrown_again(teller, expr)
        case Apply(_, "total", (pool,)):
            return "" if is_single(pool) else "add them up"
        case Where():
            return f"keep the dice {relative_clause(teller, expr, False)}"
        case Apply(_, "count", (Where() as some,)):
            return f"count the dice {relative_clause(teller, some, False)}"
        case Apply(_, "count"):
            return "count the dice"
        case Rank():
            return "keep the {}{}".format(*best(teller, expr))
    return None


def _moves(teller: Teller, expr: Expr, lead: str) -> Line | None:
    """Such as "Throw 4d6. Keep the three highest. Add them up."."""
    pending = []
    while expr.throws and (isinstance(expr, Rank | Where) or op_of(expr) in _MOVES):
        if not is_pool((pool := bare(expr.children[0])).type):
            break
        pending.append(expr)
        expr = bare(pool.items) if op_of(expr) == "count" and isinstance(pool, Where) else pool
    if not pending:
        return None

    def rest(moves: str) -> Line:
        first = instruction(teller, expr, lead)
        if moves and first.text.endswith(":"):
            return Line(first.text, (*first.items, Line(f"Then {moves}.")))
        return Line(f"{first.text} {capital(moves)}.", first.items) if moves else first

    return teller.leading(
        lambda: ". Then ".join(move for step in reversed(pending) if (move := _next_move(teller, step))), rest
    )


def for_each(teller: Teller, loop: Each | ForEach, lead: str, body: Callable[[str], Line]) -> Line:
    def rest(among: str) -> Line:
        with teller.inside(loop):
            return body(f"{lead}for each {among}, ")

    return teller.leading(lambda: members(teller, loop.items, True), rest)


def _call(teller: Teller, call: Call, lead: str, verb: str) -> Line:
    rule = teller.game.rules[call.rule]
    name, pairs = teller.named(rule.label, "the", ("rule", rule.name)), handed(teller, call)
    if verb == "take":
        verb = "throw" if is_pool(call.type) and call.throws else "work out"
        verb = "look up" if rule.kind == "threshold" else verb
    if len(call.arguments) == 1:
        return teller.line(lambda: f"{lead}{verb} {name} for {teller.part(call.arguments[0], LOOSE)}")
    simple = all(
        len(terms(value)) == len(cases(value)) == 1 and op_of(value) != "count" for _, value in pairs
    )
    if len(pairs) > 2 or (len(pairs) > 1 and not simple):
        return teller.line(lambda: f"{lead}{verb} {name}, with", lambda: argument_lines(teller, pairs))
    return teller.line(lambda: f"{lead}{verb} {name}{with_arguments(teller, pairs)}")


def _own_verb(teller: Teller, expr: Expr, lead: str) -> Line | None:
    """The idioms that bring their own verb."""
    match expr:
        case Apply(_, "flatten", (Each() as each,)) if each.body.throws:
            return for_each(teller, each, lead, partial(instruction, teller, each.body))
        case Apply(_, "throw", (count, _)):
            verb = "start with" if fixed(count) == 0 else "throw"
            return teller.line(lambda: f"{lead}{verb} {teller.phrase(expr)}")
        case Apply(_, "concat", parts) if expr.throws:
            if all(op_of(part) == "throw" and fixed(part.children[0]) for part in parts):
                return teller.line(lambda: f"{lead}throw {listed(teller.part(part).text for part in parts)}")
            heading = f"{lead}put these dice together"
            return teller.line(lambda: heading, lambda: [instruction(teller, part) for part in parts])
        case Apply(_, "count", (items,)) if not (terms(expr)[1:] or (items.throws and is_pool(items.type))):
            return teller.line(lambda: f"{lead}count the {counted(teller, items)}")
        case Apply(_, "sum", (Each(_, _, _, body) as each,)) if len(cases(body)) > 1:
            add = partial(instruction, teller, body, verb="add")
            return teller.line(lambda: f"{lead}start from 0", lambda: [for_each(teller, each, "", add)])
        case Apply(_, "sum" | "total", (items,)) if not is_single(items) and not items.throws:
            return teller.line(lambda: f"{lead}add up {all_of(teller, items, LOOSE)}")
    return _sum(teller, expr, lead) or _moves(teller, expr, lead)


def instruction(teller: Teller, expr: Expr, lead: str = "", verb: str = "take") -> Line:
    """With a `verb` other than "take", the value is its object: "add 2"."""
    expr = bare(expr)
    if is_pool(expr.type) and expr.throws and (found := sometimes(expr)) and verb == "take":
        return _led(teller, lead, *found, verb)
    if len(cases(expr)) > 1:
        return _cases(teller, expr, lead, verb)
    if isinstance(expr.type, Flag):
        if isinstance(expr, Constant):
            return teller.line(lambda: f"{lead}{teller.phrase(expr)}")
        return conditional(teller, f"{lead}yes, if", expr)
    if isinstance(expr, Call) and expr.arguments and teller.game.rules[expr.rule].kind != "value":
        return _call(teller, expr, lead, verb)
    if verb == "take" and (told := _own_verb(teller, expr, lead)):
        return told

    def words() -> str:
        told = teller.phrase(expr)
        unclear = (verb == "add" and told.level > CHAIN) or (verb == "subtract" and told.level > OPEN)
        return _opening(lead, verb) + (f"this much: {told}" if unclear else told.text)

    return teller.line(words)
