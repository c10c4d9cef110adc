"""Conditions: as clauses of their own, and as what is said of the items of a collection."""

import re

from ..model import (
    FLAG,
    Apply,
    Call,
    Column,
    Constant,
    Die,
    Each,
    Expr,
    Field,
    Flag,
    Local,
    Number,
    Option,
    Taken,
    Text,
    Where,
    is_optional_row,
)
from .dice import faces_among
from .grammar import article, is_adjective, is_plural, listed, singular, spelled, times
from .lines import Line
from .naming import entry, field, follow_up, handed, local_label, member, symbol_die, with_arguments
from .shapes import bare, fixed, is_local, is_single, item_type, op_of, operands
from .teller import CHAIN, LOOSE, NAME, OPEN, Phrase, Teller

_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_WITH_NUMBER = {">=": "{} or more", "<=": "{} or less", ">": "more than {}", "<": "less than {}"}
_WITH_NAME = {">=": "at least {}", "<=": "no more than {}", ">": "more than {}", "<": "less than {}"}
_WITH_OPTION = {">=": "{} or later", "<=": "{} or earlier", ">": "after {}", "<": "before {}"}
_HOW_MANY = {"==": "exactly", ">=": "at least", "<=": "at most", ">": "more than", "<": "fewer than"}
_SOME_OR_NONE = {(">", 0): (">=", 1), ("!=", 0): (">=", 1), ("<", 1): ("==", 0), ("<=", 0): ("==", 0)}
_AGENT = re.compile(r"(?i)(\w+[eo]r) (\w+[^s]s)")
_STATEMENT = re.compile(r"(?i)(?:you|they|it) .*")


def _comparison(expr: Expr, holds: bool) -> tuple[Expr, str, Expr] | None:
    """Its subject, its sign and what it is compared with. A constant is never the subject."""
    if not isinstance(expr, Apply):
        return None
    if expr.op == "contains":
        return bare(expr.arguments[0]), "in" if holds else "not in", bare(expr.arguments[1])
    if expr.op not in _OPPOSITE:
        return None
    (left, right), sign = map(bare, expr.arguments), expr.op if holds else _OPPOSITE[expr.op]
    if isinstance(left, Apply) and isinstance(right, Apply) and left.op == right.op == "position":
        left, right = bare(left.arguments[0]), bare(right.arguments[0])
    return (right, _MIRRORED[sign], left) if isinstance(left, Constant) else (left, sign, right)


def _complement(teller: Teller, sign: str, other: Expr) -> tuple[bool, str]:
    """Whether the verb is affirmed, and what follows it."""
    if sign == "not in" and op_of(other) == "list" and len(other.children) == 2:
        return True, f"neither {teller.part(other.children[0])} nor {teller.part(other.children[1])}"
    if sign in ("in", "not in"):
        return sign == "in", faces_among(teller, other)
    told = teller.part(other, LOOSE).text
    if sign in ("==", "!="):
        return sign == "==", told if isinstance(other, Constant) else f"the same as {told}"
    if isinstance(other.type, Option):
        return True, f"{_WITH_OPTION[sign].format(told)} in its table"
    return True, (_WITH_NUMBER if isinstance(other, Constant) else _WITH_NAME)[sign].format(told)


def _be(plural: bool, holds: bool = True, must: bool = False) -> str:
    if must:
        return "must be" if holds else "must not be"
    return ("are" if plural else "is") + ("" if holds else " not")


def _verb(verb: str, plural: bool, holds: bool) -> str:
    if not holds:
        return f"{'do' if plural else 'does'} not {verb}"
    return verb if plural else {"have": "has", "apply": "applies"}.get(verb, f"{verb}s")


def _may_be_repeated(*flags: Expr) -> bool:
    """Flags that compare flags again would double in length at every level."""
    parts = [part for flag in flags for part in flag.walk()]
    return not any(p.throws or (op_of(p) in ("==", "!=") and p.children[0].type == FLAG) for p in parts)


def _unwrapped(expr: Expr, holds: bool) -> tuple[Expr, bool]:
    match expr := bare(expr):
        case Apply(_, "not", (inner,)):
            return _unwrapped(inner, not holds)
        case Apply(_, "==" | "!=" as op, (inner, Constant(Flag(), value))):
            return _unwrapped(inner, holds == (value == (op == "==")))
        case Apply(type, "==" | "!=" as op, (Expr(Flag()) as one, other)) if _may_be_repeated(one, other):
            nots = [Apply(type, "not", (flag,)) for flag in (one, other)]
            same = holds == (op == "==")
            pairs = ((one, other), (*nots,)) if same else ((one, nots[1]), (nots[0], other))
            return Apply(type, "or", tuple(Apply(type, "and", pair) for pair in pairs)), True
    return expr, holds


def junction(expr: Expr, holds: bool = True) -> tuple[str, list[tuple[Expr, bool]]]:
    """Its "and" or "or", if it has one, and its parts. The opposite of "and" is an "or" of opposites."""
    expr, holds = _unwrapped(expr, holds)
    if not (isinstance(expr, Apply) and expr.op in ("and", "or")):
        return "", [(expr, holds)]
    return "and" if (expr.op == "and") == holds else "or", [(p, holds) for p in operands(expr, expr.op)]


def is_involved(expr: Expr) -> bool:
    _, parts = junction(expr)
    return len(parts) > 3 or (len(parts) > 1 and any(junction(*part)[0] for part in parts))


def _rule(teller: Teller, call: Call) -> str:
    rule = teller.game.rules[call.rule]
    name = teller.voice.reference(teller.voice.text(teller.spelled(rule.label)), "rule", rule.name)
    return f"the {name} rule{with_arguments(teller, handed(teller, call))}"


def _predicate(teller: Teller, expr: Expr, holds: bool, item: str, plural: bool) -> str | None:
    """What a condition says of an item, if that is its subject: "show 5 or more"."""
    word, parts = junction(expr, holds)
    if word:
        if any(junction(*part)[0] or not _is_about(teller, part[0], item) for part in parts):
            return None
        told = [str(_predicate(teller, *part, item, plural)) for part in parts]
        return listed(told, word)
    (expr, holds), subject = parts[0], _is_about(teller, parts[0][0], item)
    if not subject:
        return None
    owned = member(teller, subject)
    if not (compared := _comparison(expr, holds)):
        if isinstance(expr, Call) and not owned:
            return f"{_verb('meet', plural, holds)} {_rule(teller, expr)}"
        if owned and isinstance(owned[0].type, Die) and owned[1] == "extra":
            return f"{'came' if holds else 'did not come'} from an extra throw"
        return f"{_be(plural, holds)} marked" + (f" {teller.term(owned[1])}" if owned else "")
    if isinstance(subject.type, Die) and compared[1] in ("in", "not in"):
        return f"{_be(plural, compared[1] == 'in')} part of {teller.part(compared[2])}"
    holds, rest = _complement(teller, *compared[1:])
    if symbol_die(subject) or (owned and isinstance(owned[0].type, Die) and owned[1] == "face"):
        return f"{_verb('show', plural, holds)} {rest}"
    if not owned:
        return f"{_be(plural, holds)} {rest}"
    label = teller.within(owned[1])
    if isinstance(subject.type, Number) and not is_plural(label):
        return f"{_verb('have', plural, holds)} {article(label)} {teller.term(label)} of {rest}"
    return f"{_verb('have', plural, holds)} {rest} as {'their' if plural else 'its'} {teller.term(label)}"


def _is_about(teller: Teller, expr: Expr, item: str) -> Expr | None:
    """The subject of a simple condition, if it is the item or one of its columns."""
    expr = _unwrapped(expr, True)[0]
    compared = _comparison(expr, True)
    subject = compared[0] if compared else expr
    owned = member(teller, subject)
    if is_local(owned[0] if owned else symbol_die(subject) or subject, item):
        return subject
    return expr if isinstance(expr, Call) and not compared and item in expr.locals else None


def relative_clause(teller: Teller, where: Where, one: bool) -> str:
    with teller.inside(where):
        if said := _predicate(teller, where.condition, True, where.item, not one):
            return f"that {said}"
        if is_involved(where.condition):
            return f"for which {_set_aside(teller, where.condition, True)}"
        return f"for which {teller.clause(where.condition)}"


def _set_aside(teller: Teller, expr: Expr, holds: bool) -> Phrase:
    name = teller.aside(expr.type, lambda letter: conditional(teller, f"{letter} holds if", expr, holds))
    return Phrase(f"{name} holds")


def _how_many(teller: Teller, items: Expr, sign: str, amount: int) -> Phrase:
    """Such as "at least two dice in the pool show 6"."""
    if sign == "!=":
        return Phrase(f"the number of {teller.members(items)} is not {amount}", OPEN)
    quantity = "no" if (sign, amount) == ("==", 0) else f"{_HOW_MANY[sign]} {spelled(amount)}"
    one = amount <= 1
    if isinstance(items, Where) and not isinstance(items.items, Each | Where):
        with teller.inside(items):
            said = _predicate(teller, items.condition, True, items.item, not one)
        if said:
            return Phrase(f"{quantity} {teller.members(items.items, one)} {said}", OPEN)
    return Phrase(f"there {_be(not one)} {quantity} {teller.members(items, one)}", OPEN)


def _quantified(teller: Teller, every: bool, items: Expr, holds: bool) -> Phrase:
    """`any` and `all`. That not all pass means that one fails."""
    quantity = ("every" if every else "at least one") if holds else ("at least one" if every else "no")
    wanted = holds or not every
    match items:
        case Each(_, among, item, test):
            which = f"{quantity} {teller.members(among, True)}"
            with teller.inside(items):
                if not isinstance(among, Where) and (said := _predicate(teller, test, wanted, item, False)):
                    return Phrase(f"{which} {said}", OPEN)
                if quantity == "no":
                    return Phrase(f"there is {which} for which {teller.clause(test)}", LOOSE)
                return Phrase(f"for {which}, {teller.clause(test, wanted)}", LOOSE)
        case Apply(type, "list", tests):
            return teller.clause(Apply(type, "and" if every else "or", tests), holds)
    return Phrase(f"{quantity} entry of {teller.part(items)} {_be(False, wanted)} marked", OPEN)


def _local_flag(teller: Teller, name: str, holds: bool) -> str:
    label = local_label(teller, name)
    if holds and _STATEMENT.fullmatch(label):
        return teller.term(label)
    if agent := _AGENT.fullmatch(label):
        return f"the {teller.term(label if holds else f'{agent[1]} does not {singular(agent[2])}')}"
    part = teller.outcomes.get(name)
    if part is not None and (word := label.removeprefix(f"{part} ")).isalpha():
        kind = "" if is_adjective(word) or word.lower() == "yes" else f"{article(word)} "
        return f"{teller.named(part) if part else 'the result'} {_be(False, holds)} {kind}{teller.term(word)}"
    return f"{teller.term(label)} {_verb('apply', False, holds)}"


def _flag(teller: Teller, expr: Expr, holds: bool) -> Phrase:
    match expr:
        case Constant(_, value):
            return Phrase("it is always so" if value == holds else "it is never so")
        case Call(_, name) if teller.game.rules[name].kind != "value":
            return Phrase(f"you {_verb('meet', True, holds)} {_rule(teller, expr)}", OPEN)
        case Field(_, name) | Call(_, name, ()) if is_adjective(
            (teller.game.fields.get(name) or teller.game.rules[name]).label
        ):
            return Phrase(f"you {_be(True, holds)} {teller.noun_phrase(expr).text.removeprefix('your ')}")
        case Field(_, name):
            return Phrase(f"{field(teller, name, '')} {_be(False, holds)} marked")
        case Call(_, name, ()):
            told = teller.named(teller.game.rules[name].label, "", ("rule", name))
            return Phrase(f"{told} {_verb('apply', False, holds)}")
        case Local(_, name) if name not in teller.items:
            return Phrase(_local_flag(teller, name, holds))
    if owned := member(teller, expr):
        return Phrase(f"{teller.part(owned[0])} {_be(False, holds)} marked {teller.term(owned[1])}")
    if isinstance(expr, Apply) and expr.op == "if":
        return Phrase(f"{teller.set_aside(expr)} {_verb('hold', False, holds)}")
    if isinstance(expr, Apply) and expr.op == "lookup" and isinstance(whole := expr.arguments[0], Field):
        mark = entry(teller, field(teller, whole.name, ""), expr.arguments[1])
        return Phrase(f"{mark} {_be(False, holds)} marked")
    return Phrase(f"{teller.noun_phrase(expr)} {_be(False, holds)} marked", OPEN)


def _compared(teller: Teller, left: Expr, sign: str, right: Expr, must: bool = False) -> Phrase:
    amount = fixed(right)
    if (
        op_of(left) == "count"
        and is_optional_row(left.children[0].type)
        and amount == 0
        and sign in ("==", "!=")
    ):
        return Phrase(f"{teller.part(left.children[0])} {_be(False, sign == '==', must)} none")
    if amount is not None and amount >= 0 and not must and sign in _OPPOSITE:
        how, many = _SOME_OR_NONE.get((sign, amount), (sign, amount))
        if op_of(left) == "count" and not isinstance(item_type(left.children[0]), Flag):
            return _how_many(teller, bare(left.children[0]), how, many)
        if isinstance(left, Taken) and (how, many) == ("==", 0):
            return Phrase(f"you have not taken {follow_up(teller, left)}")
        if isinstance(left, Taken) and how == ">=":
            often = "" if many == 1 else f" at least {times(many)}"
            return Phrase(f"you have taken {follow_up(teller, left)}{often}")
    if isinstance(left, Constant) and sign in ("in", "not in"):
        verb = _be(False, sign == "in", must)
        return Phrase(f"{teller.phrase(left)} {verb} among {teller.part(right)}", OPEN)
    shows = isinstance(left, Apply) and left.op == "total" and is_single(left.arguments[0]) and not must
    die = left.subject if isinstance(left, Column) and left.name == "face" and not must else None
    die = die if die and isinstance(die.type, Die) else None
    subject = teller.part(die or left, LOOSE)
    holds, rest = _complement(teller, sign, right)
    plural = subject.plural and not (isinstance(left.type, Text) or shows)
    verb = _verb("show", False, holds) if shows or die else _be(plural, holds, must)
    loose = "," in subject.text and subject.level == LOOSE
    return Phrase(f"{subject}{',' if loose else ''} {verb} {rest}", OPEN if loose or "," in rest else NAME)


def clause(teller: Teller, expr: Expr, holds: bool) -> Phrase:
    word, parts = junction(expr, holds)
    if word:
        told = [_set_aside(teller, *part) if is_involved(part[0]) else teller.clause(*part) for part in parts]
        if all(part.level < CHAIN for part in told):
            return Phrase(listed((part.text for part in told), word), CHAIN)
        texts = (f"either {p}" if word == "and" and p.level == CHAIN else p.text for p in told)
        return Phrase(f", {word} ".join(texts), LOOSE)
    expr, holds = parts[0]
    if compared := _comparison(expr, holds):
        return _compared(teller, *compared)
    if isinstance(expr, Apply) and expr.op in ("any", "all"):
        return _quantified(teller, expr.op == "all", bare(expr.arguments[0]), holds)
    return _flag(teller, expr, holds)


def demand(teller: Teller, expr: Expr) -> str:
    """As what must be so: "your level must be 3"."""
    if compared := _comparison(*_unwrapped(expr, True)):
        return _compared(teller, *compared, must=True).text
    if op_of(expr) == "all" and isinstance(each := expr.children[0], Each):
        among = teller.members(each.items, True)
        with teller.inside(each):
            return f"for every {among}, {demand(teller, each.body)}"
    return f"it must be true that {teller.clause(expr)}"


def conditional(teller: Teller, lead: str, expr: Expr, holds: bool = True) -> Line:
    """`lead` and a condition, which gets a list if it is involved."""
    if not is_involved(expr):
        return teller.line(lambda: f"{lead} {teller.clause(expr, holds)}".strip())
    word, parts = junction(expr, holds)
    return teller.line(
        lambda: f"{lead} {'all of these are' if word == 'and' else 'any of these is'} true".strip(),
        lambda: [conditional(teller, "", *part) for part in parts],
    )
