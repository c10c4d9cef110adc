"""Patch notes: the changes, the shifts in the odds and what stored characters undergo, as headed lists."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from ..engine import Engine
from ..model import ROW, Game, Number, Option, Roll, Settings, Slot
from ..words import English, Line
from .changes import Change, changes, roll_title
from .shifts import Shift, Shifts, shifts
from .stored import TITLE, Outcome, outcomes, stored_names

_STORED = "Stored characters"
_HEADINGS = ("Tables", "Thresholds", "The character", "Rules", "Rolls", "Odds", _STORED, "The book")


def _change(change: Change) -> Line:
    items = [f"Was: {line}" for line in change.before] + [f"Now: {line}" for line in change.after]
    joint = " " if change.summary.startswith(("is ", "was ", "has ", "goes ")) else ": "
    return Line(joint.join(filter(None, [change.subject, change.summary])), tuple(map(Line, items)))


def _settings(game: Game, settings: Settings, slots: Mapping[str, Slot]) -> Iterator[str]:
    for key, value in settings:
        if key in game.lists and isinstance(value, tuple):
            for row in value:
                yield from _settings(game, row, {slot.name: slot for slot in game.lists[key].columns})
        elif key != ROW:
            slot = slots[key.partition(".")[0]]
            yield f"{English(game).setting(key, slot)}: {English(game).value(value, slot.item)}"


def _chance(chance: Fraction | int) -> str:
    percent = f"{float(chance):.2%}"
    return f"{percent} ({chance})" if 1 < chance.denominator < 10**9 else percent


def _shift(old: Game, new: Game, shift: Shift) -> Line:
    roll: Roll = new.rolls[shift.roll]
    result, was = roll.results[shift.result], old.rolls[shift.roll].results[shift.result]
    told = list(_settings(new, shift.situation.settings, new.settable(roll)))
    labels = {follow_up.name: follow_up.label for follow_up in roll.follow_ups}
    told += [f"then {labels[policy.follow_up]}" for policy in shift.situation.policies]
    if shift.numeric:
        means = " → ".join(f"{float(odds.mean):.2f}" for odds in (shift.before, shift.after))
        items = [f"{result.label}: {means} on average; {float(shift.size):.2%} of rolls end differently"]
    else:
        items = []
        for value in dict.fromkeys([*shift.after, *shift.before]):
            before, after = shift.before.get(value, 0), shift.after.get(value, 0)
            game, let = (new, result) if value in shift.after else (old, was)
            label = English(game).value(value, let.type)
            if before != after and not (value is False and True in {*shift.before, *shift.after}):
                items.append(
                    f"{result.label}, {label}: {_chance(before)} → {_chance(after)}, "
                    f"{float(after - before) * 100:+.2f} points"
                )
    title = roll_title(new, roll)
    return Line(f"{title} ({'; '.join(told)})" if told else title, tuple(map(Line, items)))


def _odds(old: Game, new: Game, moved: Shifts, most: int | None) -> Iterator[Line]:
    shown = moved.found[:most]
    yield from (_shift(old, new, shift) for shift in shown)
    if smaller := len(moved.found) - len(shown):
        yield Line(f"{smaller} more situations shift too.")
    if moved.steady:
        situations = "other situations" if shown else "situations"
        yield Line(f"No shift in the {moved.steady} {situations} that were compared.")
    yield from (Line(f"{label} takes too much work to compare in full.") for label in moved.too_hard)
    if moved.left_out:
        yield Line(f"To save time, these were not compared. Add --all for them: {', '.join(moved.left_out)}.")


def _stored_label(game: Game, name: str) -> str:
    place, _, option = name.partition("=")
    slots, first = game.stored, place.partition(".")[0]
    if not (slot := slots.get(place) or slots.get(first)):
        return game.lists[place].label
    label = English(game).setting(place, slot)
    if first in game.lists:
        label = f"{game.lists[first].label} ({slot.label})"
    if option and isinstance(slot.item, Option):
        return f"{label}: {game.tables[slot.item.table].by_id[option].label}"
    return label


def _outcome(old: Game, new: Game, outcome: Outcome) -> str:
    if outcome.name == TITLE:
        return f'Those saved under the title {old.title} won\'t open without `was "{old.title}"`.'
    was = _stored_label(old, outcome.name)
    into = " and ".join(_stored_label(new, name) for name in outcome.into)
    if not into and "=" in outcome.name:
        return f"{was} is no option any more. A player who has it must choose anew before the next roll."
    if not into:
        return f"{was} has no place any more. What is stored is kept, and shown as a leftover."
    if outcome.worked_out:
        return f"{was} goes into working out {into}."
    return f"{was} is carried over." if into == was else f"{was} is carried over to {into}."


def _may_be_narrower(was: Slot, now: Slot) -> bool:
    if not (isinstance(before := was.item, Number) and isinstance(after := now.item, Number)):
        return False
    is_worked_out_anew = now.high != was.high and after.high == Number().high
    return after.low > before.low or after.high < before.high or is_worked_out_anew


def _stored(old: Game, new: Game, found: list[Outcome]) -> Iterator[str]:
    yield from (_outcome(old, new, outcome) for outcome in found)
    before = old.stored
    for name, slot in new.stored.items():
        if name in before and _may_be_narrower(before[name], slot):
            yield (
                f"{_stored_label(new, name)} may have a narrower range. A value outside it is kept, "
                "and has to be mended before the next roll."
            )
    known = {*stored_names(old), *(name for outcome in found for name in outcome.into)}
    if fresh := [name for name in stored_names(new) if name not in known and "=" not in name]:
        yield f"New, and starting at the default: {', '.join(_stored_label(new, name) for name in fresh)}."


def patch_notes(before: Engine, after: Engine, most_shifts: int | None) -> dict[str, list[Line]]:
    """The lines under each heading. It is empty if the game is the same."""
    old, new = before.game, after.game
    found = outcomes(stored_names(old), new)
    if old.carries == new.carries:  # these steps were already taken when the old version opened a character
        kept = stored_names(new)
        found = [outcome for outcome in found if outcome.name not in kept or not outcome.into]
    notes: dict[str, list[Line]] = {heading: [] for heading in _HEADINGS}
    for change in changes(old, new, found):
        notes[change.heading].append(_change(change))
    moved = shifts(before, after, found, every=most_shifts is None)
    notes[_STORED] = [Line(text) for text in _stored(old, new, found)]
    if any(notes.values()) or moved.found or moved.left_out:
        notes["Odds"] = list(_odds(old, new, moved, most_shifts)) or [Line("No roll's odds are affected.")]
        notes[_STORED] = notes[_STORED] or [Line("All that they store stays as it is.")]
    return {heading: lines for heading, lines in notes.items() if lines}
