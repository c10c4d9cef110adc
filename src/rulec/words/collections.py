"""Pools, tables and lists: picking from them, counting them and adding them up."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..model import Apply, Call, Collection, Die, Each, Expr, Field, Group, Local, Number, Option, Rank, Where
from .conditions import relative_clause
from .grammar import is_plural, listed, ordinal, plural, spelled
from .naming import field, member, symbol_die
from .shapes import bare, fixed, is_local, is_single, item_type, op_of
from .teller import LOOSE, NAME, OPEN, Phrase, Teller


def _column_of_item(teller: Teller, expr: Expr, item: str) -> str | None:
    """The label of the item's column that `expr` reads, if that is all it does."""
    owned = member(teller, expr)
    return owned[1] if owned and is_local(owned[0], item) else None


def members(teller: Teller, expr: Expr, one: bool = False) -> str:
    """What follows "the" or, for `one`, "each": "dice in the pool that show 6"."""
    expr = bare(expr)
    noun = teller.noun(item_type(expr))
    noun = teller.voice.text(noun if one else plural(noun))
    match expr:
        case Where(_, Each() as tests, item, Local(_, name)) if name == item:
            return members(teller, Where(tests.items.type, tests.items, tests.item, tests.body), one)
        case Where(_, items, _, _):
            joint = " and" if isinstance(bare(items), Where) else ""
            return f"{members(teller, items, one)}{joint} {relative_clause(teller, expr, one)}"
        case Apply(Collection(Option(table)), "rows"):
            return teller.voice.reference(noun, "table", table)
        case Apply(_, "sets", (pool,)):
            return f"{'set' if one else 'sets'} of equal faces in {teller.part(pool)}"
        case Apply(_, "runs", (pool,)):
            return f"{'run' if one else 'runs'} of consecutive faces in {teller.part(pool)}"
        case Apply(_, "pairs", (a, b)):
            return f"{noun} (highest with highest) of {teller.part(a)} (left) and {teller.part(b)} (right)"
        case Apply(_, "numbers", (low, high)):
            return f"{noun} {teller.next_letter()} from {teller.part(low)} to {teller.part(high)}"
        case Field(_, name) | Apply(_, "take", (Apply(_, "values", (Field(_, name),)), _)):
            return f"{'entry' if one else 'entries'} in {field(teller, name)}"
        case Apply(_, "concat", parts) if all(isinstance(part, Local | Field) for part in parts):
            return f"{noun} among {listed(teller.part(part).text for part in parts)}"
    whole = teller.part(expr)
    if isinstance(expr, Local) and whole.text.startswith("the ") and re.search(r"\bdice\W*$", whole.text):
        return re.sub(r"dice(?=\W*$)", "die" if one else "dice", whole.text.removeprefix("the "))
    return f"{noun} {'among' if whole.plural else 'in'} {whole}"


def each(teller: Teller, expr: Each) -> Phrase:
    if is_local(symbol_die(expr.body), expr.item):
        return Phrase(f"the symbols on {teller.part(expr.items)}", OPEN, True)
    if label := _column_of_item(teller, expr.body, expr.item):
        if is_single(expr):
            return Phrase(f"the {teller.term(label)} of {teller.part(expr.items)}", OPEN, is_plural(label))
        return Phrase(f"the {teller.term(label)} of each {members(teller, expr.items, True)}", OPEN, True)
    if isinstance(call := expr.body, Call) and op_of(expr.items) == "rows" and len(call.arguments) == 1:
        rule = teller.game.rules[call.rule]
        if rule.kind == "value" and is_local(call.arguments[0], expr.item):
            return Phrase(f"{teller.named(rule.label, 'your', ('rule', rule.name))} entries", NAME, True)
    among = members(teller, expr.items, True)
    with teller.inside(expr):
        return Phrase(f"{teller.part(expr.body, LOOSE)}, for each {among}", LOOSE, True)


def _key(teller: Teller, key: Expr, rank: Rank) -> str:
    turned = op_of(key) == "negate"
    label = _column_of_item(teller, key.children[0] if turned else key, rank.item)
    if label and turned:
        return f"{'lowest' if rank.highest else 'highest'} {teller.term(label)}"
    return teller.term(label) if label else teller.part(key).text


def best(teller: Teller, expr: Rank) -> tuple[str, str]:
    """Which are kept, as in "two highest", and what they are ranked by, if that needs saying."""
    amount, item, end = fixed(expr.count), item_type(expr), "highest" if expr.highest else "lowest"
    labels, by = [_column_of_item(teller, key, expr.item) for key in expr.keys], ""
    is_face = isinstance(item, Die) and labels == ["face"]
    if isinstance(item, Group) and labels == ["size", "face"]:
        end = "largest" if expr.highest else "smallest"
        by = f", with ties going to the {'higher' if expr.highest else 'lower'} face"
    elif len(labels) > 1 or not (is_face or _is_itself(expr.keys[0], expr.item)):
        with teller.inside(expr):
            by = f", going by {' and then by '.join(_key(teller, key, expr) for key in expr.keys)}"
    if amount is None:
        return end, f"{by}, as many as {teller.part(expr.count, LOOSE)}"
    return end if amount == 1 else f"{spelled(amount)} {end}", by


def _is_itself(key: Expr, item: str) -> bool:
    return is_local(key.children[0] if op_of(key) == "position" else key, item)


def ranked(teller: Teller, expr: Rank) -> Phrase:
    (which, by), one = best(teller, expr), fixed(expr.count) == 1
    items, level = bare(expr.items), LOOSE if by else OPEN
    if isinstance(items, Each) and (label := _column_of_item(teller, items.body, items.item)):
        among = teller.part(items.items)
        return Phrase(f"the {which} {teller.term(label)} among {among}{by}", level, not one)
    if items.throws or isinstance(item_type(expr), Number):
        return Phrase(f"the {which} of {all_of(teller, items)}{by}", level, not one)
    return Phrase(f"the {which} {members(teller, items, one)}{by}", level, not one)


def all_of(teller: Teller, expr: Expr, level: int = OPEN) -> Phrase:
    """A collection, where it must be clear that every item is meant."""
    whole = teller.part(expr, level)
    return Phrase(f"{whole} entries") if isinstance(bare(expr), Field) and not whole.plural else whole


def placed(teller: Teller, items: Expr, place: Expr) -> Phrase:
    match items, fixed(place):
        case Apply(Collection(Option(table)), "rows"), _:
            name = teller.named(teller.game.tables[table].label, "the", ("table", table))
            return Phrase(f"the row of {name} table given by {teller.part(place)}", OPEN)
        case Rank(_, inner, _, count), int(at) if (fixed(count) or 0) >= at > 0:
            end, by = best(teller, replace(items, count=place))
            end = end.rpartition(" ")[2]
            which = end if at == 1 else f"{ordinal(at)} {end}"
            return Phrase(f"the {which} {members(teller, inner, True)}{by}", LOOSE if "," in by else OPEN)
        case _, int(at):
            return Phrase(f"the {ordinal(at)} {members(teller, items, True)}", OPEN)
    told = teller.part(place)
    if isinstance(place, Local) and told.text[0].isupper():
        return Phrase(f"the {told}th {members(teller, items, True)}", OPEN)
    return Phrase(f"the {members(teller, items, True)} at the place given by {told}", OPEN)


def counted(teller: Teller, items: Expr) -> str:
    """What follows "the number of" or "count the"."""
    match items:
        case Where(_, flags, item, test) if is_local(test, item) and not isinstance(flags, Each):
            return f"marks in {teller.part(flags)}"
    return members(teller, items)


def joined(teller: Teller, collections: Sequence[Expr]) -> Phrase:
    parts = [teller.part(value) for value in collections]
    if any(part.level > NAME for part in parts[:-1]):
        return Phrase(", and also ".join(map(str, parts)), LOOSE, True)
    return Phrase(f"{parts[0]} together with {listed(map(str, parts[1:]))}", OPEN, True)


def total(teller: Teller, expr: Apply) -> Phrase:
    items = expr.arguments[0]
    match expr.op, bare(items) if items.throws else items:
        case "total", Apply(_, "throw", (count, faces)):
            dice = teller.phrase(items)
            if fixed(count) is None or fixed(faces) is None:
                return Phrase(f"a throw of {dice}", max(OPEN, dice.level))
            return Phrase(dice.text)
        case "total", _ if is_single(items):
            return teller.phrase(items)
        case "sum", Each(_, among, item, body) if label := _column_of_item(teller, body, item):
            return Phrase(f"the total {teller.term(label)} of {teller.part(among)}", OPEN)
    whole = all_of(teller, items, LOOSE)
    return Phrase(f"the total of {whole}", max(OPEN, whole.level))
