"""Throws, and the dice that are thrown again."""

import re
from collections.abc import Sequence

from ..model import DIGIT_DICE, Apply, Collection, Column, Constant, Expr, Option
from .grammar import listed, spelled, times
from .shapes import bare, fixed, op_of
from .teller import LOOSE, NAME, OPEN, Phrase, Teller

_NAMES_A_DIE = re.compile(r"(?i)(?<![-#])\bdie\b|^d\d+$")


def _markings(teller: Teller, values: Sequence[Expr]) -> str:
    numbers = [number for value in values if (number := fixed(value)) is not None]
    if len(numbers) == len(values) > 3 and numbers == [*range(numbers[0], numbers[0] + len(values))]:
        return f"marked {numbers[0]} to {numbers[-1]}"
    return f"marked {listed(teller.part(value).text for value in values)}"


def _kind(teller: Teller, faces: Expr) -> tuple[str, str]:
    """What one such die is called, and what several are if a number can count them."""
    match faces := bare(faces):
        case Constant(Collection(), tuple(plain)) if plain in DIGIT_DICE.values():
            return f"a d{plain[-1]}", f"d{plain[-1]}s"
        case Constant(Collection(item), tuple(plain)):
            return _kind(teller, Apply(faces.type, "list", tuple(Constant(item, value) for value in plain)))
        case Apply(_, "list", values):
            marked = _markings(teller, values)
            one, several = ("a coin", "coins") if len(values) == 2 else ("a die", "dice")
            return f"{one} {marked}", f"{several} {marked}"
        case Apply(Collection(Option(table)), "rows"):
            name = teller.named(teller.game.tables[table].label, "", ("table", table))
            return (f"a {name}", "") if _NAMES_A_DIE.search(name.text) else (f"a {name} die", f"{name} dice")
        case Apply(_, "numbers", (low, high)):
            marked = f"marked {teller.part(low)} to {teller.part(high)}"
            return f"a die {marked}", f"dice {marked}"
        case Expr(Collection()):
            return f"a die marked with {teller.part(faces)}", ""
        case Constant(_, sides):
            return f"a d{sides}", f"d{sides}s"
        case Column(_, Expr(Option(table)) as subject, "sides"):
            owner = teller.part(subject)
            if _NAMES_A_DIE.search(owner.text):
                return owner.text, ""
            if all(_NAMES_A_DIE.search(row.label) for row in teller.game.tables[table].rows):
                return (f"a die of {owner}" if owner.text.startswith("that ") else f"{owner} die"), ""
            return f"{owner}’s die" if owner.level == NAME else f"the die of {owner}", ""
    return f"a die with as many sides as {teller.part(faces)}", ""


def _repeated(teller: Teller, dice: str, count: Expr) -> Phrase:
    if (amount := fixed(count)) is not None:
        return Phrase(dice if amount == 1 else f"{dice} {times(amount)}", OPEN, amount > 1)
    return Phrase(f"{dice}, as many times as {teller.part(count, LOOSE)}", LOOSE, True)


def thrown(teller: Teller, count: Expr, faces: Expr) -> Phrase:
    amount, sides = fixed(count), fixed(faces)
    if amount is not None and amount <= 0:
        return Phrase("no dice", NAME, True)
    if amount is not None and sides is not None:
        return Phrase(f"a d{sides}" if amount == 1 else f"{amount}d{sides}", NAME, amount > 1)
    of_sides = bare(faces.children[0]) if op_of(faces) == "dice_sides" else None
    match bare(count):
        case Apply(_, "dice_count", (dice,)) if dice == of_sides:
            return Phrase(f"the dice of {teller.part(dice)}", OPEN, True)
        case Apply(_, "multiply", (repeats, Apply(_, "dice_count", (dice,)))) if dice == of_sides:
            return _repeated(teller, f"the dice of {teller.part(dice)}", repeats)
    one, several = _kind(teller, faces)
    if sides is not None:
        return Phrase(f"as many {several} as {teller.part(count, LOOSE)}", LOOSE, True)
    if several and amount is not None and amount > 1:
        return Phrase(f"{spelled(amount)} {several}", OPEN, True)
    return _repeated(teller, one, count)


def faces_among(teller: Teller, faces: Expr) -> str:
    """What follows "shows" or "is"."""
    match faces := bare(faces):
        case Apply(_, "range", (low, high)) if low == high:
            return teller.part(low).text
        case Apply(_, "range", (Constant(_, int(low)), Constant(_, int(high)))) if high == low + 1:
            return f"{low} or {high}"
        case Apply(_, "range" | "numbers") | Constant():
            return teller.phrase(faces).text
        case Apply(_, "list", values):
            return listed((teller.part(value).text for value in values), "or")
    return f"one of {teller.part(faces)}"


def thrown_again(teller: Teller, expr: Apply) -> str:
    """What `explode`, `compound` or `reroll` has you do with a pool."""
    _, limit, *on = expr.arguments
    if expr.op == "reroll":
        each = f"reroll each die that shows {faces_among(teller, on[0])}"
        if fixed(limit) == 1:
            return f"{each} once, and keep its new face"
        return f"{each} until it shows something else, up to {teller.part(limit)} times for any one die"
    shows = f"whenever a die shows {faces_among(teller, on[0]) if on else 'its top face'}"
    most = f"up to {teller.part(limit)} extra {'throw' if fixed(limit) == 1 else 'throws'} for any one die"
    if expr.op == "explode":
        return f"{shows}, throw another like it into the pool, {most}"
    return f"{shows}, throw it again and add the new face to it, {most}"
