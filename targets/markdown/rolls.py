"""A roll or an action: what it asks, its steps, and its follow-ups."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from rulec.english import Line
from rulec.english.instructions import under
from rulec.english.naming import argument_lines, with_arguments
from rulec.english.shapes import bare, cases, terms
from rulec.english.steps import as_written, with_reason
from rulec.english.words import capital, listed, times
from rulec.model import (
    ROW,
    Call,
    Change,
    Column,
    Constant,
    Expr,
    Flag,
    FollowUp,
    Let,
    Local,
    Named,
    Require,
    Roll,
    Say,
    Step,
    Use,
    all_steps,
)

from . import markup
from .book import Book
from .declarations import described, slot


def _link(book: Book, name: str) -> str:
    return book.link(markup.text(book.game.rolls[name].label), "roll", name)


def _owner(book: Book, roll: Roll, part: Named) -> str | None:
    """The roll that an ask or a follow-up is taken over from, if any."""
    for use in roll.uses:
        other = book.game.rolls[use.roll]
        if any(part.span == same.span for same in (*other.inputs, *other.follow_ups)):
            return _owner(book, other, part) or use.roll
    return None


def _handed(book: Book, use: Use) -> list[tuple[str, Expr]]:
    english, other = book.english, book.game.rolls[use.roll]
    lets = {step.name: step.value for step in use.steps if isinstance(step, Let)}
    labels = {part.name: part.label for part in other.inputs} | {
        n: let.label for n, let in other.lets.items()
    }
    lines = []
    for name, held in use.arguments:
        value: Expr = lets.get(held.name, held) if isinstance(held, Local) else held
        if use.when and cases(value)[0][0] == use.when:
            value = value.children[1]
        label = labels.get(name, name)
        if not (isinstance(same := bare(value), Local) and english.labels.get(same.name) == label):
            lines.append((label, value))
    return lines


def _is_brief(value: Expr) -> bool:
    simple = len(cases(value)) == 1 and len(terms(value)) <= 2
    return simple and not value.throws and not isinstance(value.type, Flag)


def _use(book: Book, use: Use) -> Line:
    english, handed = book.english, _handed(book, use)
    brief = len(handed) <= 2 and all(_is_brief(value) for _, value in handed)

    def words() -> str:
        start = f"{english.defined(use.label)}: " if use.label else ""
        start = under(english, use.when, True, start) if use.when else start
        start += f"{'separately ' * bool(use.label)}follow the steps of {_link(book, use.roll)}"
        return start + (with_arguments(english, handed) if brief else ", with")

    line = english.line(words, lambda: [] if brief else argument_lines(english, handed))
    skipped = Line("If you skip this, its numbers count as 0.")
    return replace(line, items=(*line.items, skipped)) if use.when else line


def _is_default_verdict(roll: Roll, step: Step) -> bool:
    """Whether it only reads out the results, as the checker has a roll do that says nothing."""
    if not (isinstance(step, Say) and step is roll.body[-1]):
        return False
    labels = {"", *(f"{let.label}: " for let in roll.results.values())}
    parts = step.text.children if getattr(step.text, "op", "") == "text" else (step.text,)
    return all(
        str(part.value).removeprefix(", ") in labels
        if isinstance(part, Constant)
        else part.locals and part.locals <= roll.results.keys() and len(cases(part)) == 1
        for part in parts
    )


def _lines(book: Book, steps: Sequence[Step]) -> list[Line]:
    told = ((step, book.english.step(step)) for step in steps)
    return [described(book, line, getattr(step, "doc", "")) for step, line in told if line]


def _reads_what_changes(steps: Sequence[Step], changes: Sequence[Step]) -> bool:
    changed = {step.place.name for step in all_steps(changes) if isinstance(step, Change)}
    return bool(changed) and any(
        not changed.isdisjoint(expr.fields)
        or any(
            (isinstance(part, Column) and part.name in changed)
            or (isinstance(part, Call) and ROW in part.locals)
            for part in expr.walk()
        )
        for step in steps
        if not (isinstance(step, Require) and step.made_up)
        for expr in step.expressions
    )


def _places(roll: Roll) -> dict[str, Use]:
    """A use is told where its first throw stands, or else its last let: refusals move some lets forward."""
    places = {}
    for use in roll.uses:
        if lets := [step for step in use.steps if isinstance(step, Let) and not step.made_up]:
            places[next((let for let in lets if let.value.throws), lets[-1]).name] = use
    return places


def _steps(book: Book, roll: Roll) -> list[Line]:
    """The body reads the character as it was at the throw, so a cost that it would see is told after it."""
    brought, places = {id(step) for use in roll.uses for step in use.steps}, _places(roll)
    own, costs, effects = (
        [step for step in steps if id(step) not in brought and not _is_default_verdict(roll, step)]
        for steps in (roll.body, roll.costs, roll.effects)
    )
    written = {step.name: step for step in as_written(own) if isinstance(step, Let)}
    reads = {name for step in all_steps(costs) for expr in step.expressions for name in expr.locals}
    early = reads.isdisjoint(roll.lets) and not _reads_what_changes(roll.body, costs)
    lines: list[Line] = []
    for step in roll.body:
        if isinstance(step, Require) and id(step) not in brought and not step.made_up:
            lines += _lines(book, [step])
        elif isinstance(step, Let):
            if early:
                lines, costs = lines + _lines(book, costs), []
            if step.name in places:
                lines.append(_use(book, places[step.name]))
            elif step.name in written and not step.origin:
                lines += _lines(book, [written[step.name]])
    lines += [_use(book, use) for use in roll.uses if not any(use is placed for placed in places.values())]
    if _reads_what_changes(
        [step for step in own if not getattr(step, "origin", None)],
        [step for use in roll.uses for step in use.steps],
    ):
        lines.append(Line("Only now make the changes to your character that those steps call for."))
    says = _lines(book, [step for step in own if isinstance(step, Say)])
    says = [Line("Tell how it went:", tuple(says))] if len(says) > 2 else says
    paid = _lines(book, as_written(costs))
    return lines + (paid + says if early else says + paid) + _lines(book, as_written(effects))


def _offer(book: Book, follow_up: FollowUp) -> Line | None:
    english = book.english
    needs = [step for step in follow_up.offered if not step.made_up]
    often = f" {times(follow_up.limit)} for each roll" if follow_up.limit else ""
    lead = f"you can take this{often}{', and' * bool(often)} only if"
    if len(needs) == 1:
        return with_reason(english, english.condition(needs[0].condition, lead), needs[0].message)
    items = [with_reason(english, english.condition(step.condition), step.message) for step in needs]
    if items:
        return Line(capital(f"{lead} all of these are true:"), tuple(items))
    return Line(f"You can take this{often}.") if often else None


def _is_fixed_cost(step: Step) -> bool:
    return isinstance(step, Change) and step.verb == "spend" and not any(e.locals for e in step.expressions)


def _follow_up(book: Book, roll: Roll, follow_up: FollowUp) -> Iterator[str]:
    english = book.english
    yield book.doc(follow_up.doc)
    with english.about(follow_up):
        if offer := _offer(book, follow_up):
            yield markup.paragraph(offer)
            yield "Then:" if offer.items else ""
        lines = [Line("Decide on:", tuple(slot(book, ask) for ask in follow_up.asks))] * bool(follow_up.asks)
        # A fixed cost is the same before and after the change, and reads best before it.
        costs = [*takewhile(_is_fixed_cost, follow_up.after)]
        lines += _lines(book, as_written([*follow_up.before, *costs]))
        if again := [roll.lets[name] for name in follow_up.redone]:
            names = listed(english.phrase(Local(let.type, let.name)).text for let in again)
            lines.append(Line(f"Throw afresh for {names}, and work out the results anew."))
        elif _changes_results(roll, follow_up):
            lines.append(Line("Work out the results anew."))
        yield markup.numbered(lines + _lines(book, as_written(follow_up.after[len(costs) :])))


def _changes_results(roll: Roll, follow_up: FollowUp) -> bool:
    read = frozenset[str]().union(*(let.value.locals for let in roll.lets.values()))
    return any(
        not read.isdisjoint([getattr(step, "name", ""), *getattr(step, "pools", ())])
        for step in all_steps(follow_up.before)
    )


def _borrowed(book: Book, roll: Roll, parts: Sequence[Named]) -> dict[str, list[Named]]:
    found: dict[str, list[Named]] = {}
    for part in parts:
        found.setdefault(_owner(book, roll, part) or "", []).append(part)
    return found


def roll(book: Book, roll: Roll, level: int) -> Iterator[str]:
    english = book.english
    with english.about(roll):
        asked = _borrowed(book, roll, [ask for ask in roll.inputs if not (roll.list and ask.name == ROW)])
        lines = [slot(book, ask) for ask in roll.inputs if any(ask is own for own in asked.get("", ()))]
        for other, asks in asked.items():
            if other:
                names = capital(listed(english.named(ask.label).text for ask in asks))
                lines.append(Line(f"{names}, as in {_link(book, other)}."))
        if roll.hidden:
            yield "Other rolls build on this one."
        if roll.list:
            owner = english.named(book.game.lists[roll.list].label, "your", ("list", roll.list))
            yield f"Each entry in {owner} has this {'action' if roll.action else 'roll'}."
        if lines:
            yield (
                "It needs:"
                if roll.hidden
                else "First decide on:"
                if roll.action
                else "Before you roll, decide on:"
            )
            yield markup.bullets(lines)
        if steps := _steps(book, roll):
            yield "Then:" if lines and len(steps) > 1 else ""
            yield markup.numbered(steps)
        follow_ups = _borrowed(book, roll, roll.follow_ups)
        own = [part for part in roll.follow_ups if any(part is same for same in follow_ups.get("", ()))]
        offers = [
            listed((book.defined(markup.text(part.label)) for part in parts), "or")
            + (f", as in {_link(book, other)}" if other else "")
            for other, parts in follow_ups.items()
        ]
        if offers:
            undone = " If you do, this roll’s changes to your character follow the new result." * bool(
                roll.effects
            )
            yield f"Until your next roll, you may follow this one up with {'; or '.join(offers)}.{undone}"
        for follow_up in own:
            yield f"{'#' * (level + 1)} {markup.text(follow_up.label)}"
            yield from _follow_up(book, roll, follow_up)
