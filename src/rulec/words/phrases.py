"""Any expression as a noun."""

from ..model import Apply, Call, Constant, Each, Expr, Field, Flag, Local, Rank, Roller, Stored, Taken, Where
from ..model.operations import POOL_FUNCTIONS, PoolOp
from . import arithmetic, collections, naming
from .dice import thrown
from .grammar import between, listed, spaced, spelled
from .shapes import bare, cases, fixed, op_of, terms
from .teller import CLOSED, LOOSE, NAME, OPEN, Phrase, Teller


def _stepped(teller: Teller, option: Expr, steps: Expr) -> Phrase:
    start, amount = teller.part(option), fixed(steps)
    if amount is None:
        moved = f"onward by as many steps as {teller.part(steps)}"
    else:
        distance = "one step" if abs(amount) == 1 else f"{spelled(abs(amount))} steps"
        moved = f"{distance} {'back' if amount < 0 else 'onward'}"
    return Phrase(f"{start}, moved {moved} but not past the end", LOOSE)


def _range(teller: Teller, low: Expr, high: Expr) -> Phrase:
    ends = between(fixed(low) or 0, fixed(high) or 0)
    if fixed(low) is not None and fixed(high) is not None:
        return Phrase(ends)
    if ends.endswith((" or more", " or less")):
        return Phrase(f"{teller.part(low if ends.endswith('more') else high)}{ends[-8:]}", OPEN)
    return Phrase(f"from {teller.part(low)} to {teller.part(high)}", OPEN)


def _applied(teller: Teller, expr: Apply) -> Phrase:
    if die := naming.symbol_die(expr):
        return Phrase(f"the symbol on {teller.part(die)}", OPEN)
    if len(terms(expr)) > 1:
        return arithmetic.summed(teller, expr)
    part, (first, *rest) = teller.part, expr.arguments or (expr,)
    match expr.op:
        case "add" | "subtract":
            return arithmetic.summed(teller, expr)
        case "multiply":
            return arithmetic.product(teller, expr)
        case "divide":
            return arithmetic.quotient(teller, first, rest[0])
        case "modulo":
            return Phrase(f"the remainder when {part(first)} is divided by {part(rest[0])}", OPEN)
        case "negate":
            return Phrase(f"{part(first)} with the sign reversed", OPEN)
        case "abs":
            return arithmetic.size(teller, first)
        case "min" | "max":
            return arithmetic.extreme(teller, expr)
        case "floor" | "ceil" | "round":
            return Phrase(f"{part(first, CLOSED)}, {arithmetic.ROUNDED[expr.op]}", CLOSED)
        case "checked" | "within" | "convert" | "show" | "values" | "flatten" | "dice_parts" | "dice_alone":
            return teller.phrase(first)
        case "==" | "!=" | "<" | "<=" | ">" | ">=" | "and" | "or" | "not" | "contains" | "any" | "all":
            return teller.phrase(expr)
        case "if" | "explode" | "compound" | "reroll":
            return teller.set_aside(expr)
        case "range":
            return _range(teller, first, rest[0])
        case "rows" | "sets" | "runs" | "numbers":
            return Phrase(f"the {collections.members(teller, expr)}", OPEN if expr.arguments else NAME, True)
        case "list":
            if len(expr.arguments) == 1:
                return teller.phrase(first)
            return Phrase(listed(part(item).text for item in expr.arguments), OPEN, True)
        case "concat":
            return collections.joined(teller, expr.arguments)
        case "count":
            return Phrase(f"the number of {collections.counted(teller, first)}", OPEN)
        case "sum" | "total":
            return collections.total(teller, expr)
        case "without":
            return Phrase(f"{part(first)} apart from {part(rest[0])}", OPEN, True)
        case "take":
            if op_of(first) == "values" and isinstance(first.children[0], Field):
                return teller.phrase(first)  # a numbered field, as far as it is in use
            return Phrase(f"the first of {part(first)}, as many as {part(rest[0])}", LOOSE, True)
        case "nth" | "item":
            return collections.placed(teller, bare(first), rest[0])
        case "lookup":
            return naming.lookup(teller, first, rest[0])
        case "fill":
            return Phrase(f"{part(first)} for each", OPEN)
        case "position":
            return Phrase(f"the row number of {part(first)}", OPEN)
        case "step":
            return _stepped(teller, first, rest[0])
        case "dice_count":
            return Phrase(f"the number of dice in {part(first)}", OPEN)
        case "dice_sides":
            return Phrase(f"the die size of {part(first)}", OPEN)
        case "dice_bonus":
            return Phrase(f"the bonus of {part(first)}", OPEN)
        case "throw":
            return thrown(teller, first, rest[0])
        case "text":
            return naming.quoted(teller, expr)
        case _:
            function: PoolOp = expr.op  # mypy tells if any other operation comes this far
            return Phrase(POOL_FUNCTIONS[function].words.format(*map(part, expr.arguments)), LOOSE, True)


def noun_phrase(teller: Teller, expr: Expr) -> Phrase:
    if owned := naming.member(teller, expr):
        return naming.possessed(teller, *owned, expr.type)
    match expr:
        case Constant(type, value):
            return Phrase(naming.plain(teller, value, type))
        case Local(type, name):
            return naming.local(teller, name, type)
        case Field(_, name):
            return naming.field(teller, name)
        case Taken():
            return Phrase(f"the number of times that you have taken {naming.follow_up(teller, expr)}", OPEN)
        case Roller():
            return Phrase("you", NAME, True)
        case Stored(_, path):
            return teller.named(" ".join(map(spaced, reversed(path))), "the old")
        case Call():
            return naming.call(teller, expr)
        case Where():
            return Phrase(f"the {collections.members(teller, expr)}", OPEN, True)
        case Each():
            return collections.each(teller, expr)
        case Rank():
            return collections.ranked(teller, expr)
    assert isinstance(expr, Apply)
    return _applied(teller, expr)


def phrase(teller: Teller, expr: Expr) -> Phrase:
    expr = bare(expr)
    if len(cases(expr)) > 1:
        return teller.set_aside(expr)
    if isinstance(expr.type, Flag) and not isinstance(expr, Constant | Stored):
        told = teller.clause(expr)
        return Phrase(f"whether {told}", OPEN if told.level <= OPEN else LOOSE)
    return noun_phrase(teller, expr)
