"""What characters store under some rules, and what becomes of it under others."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..check.system import slug
from ..diagnostics import Diagnostic, closest, listed
from ..model import Game, Option

TITLE = "(title)"  # saved characters bear it, so it is stored too
_NO_NEW_NAME = (
    "If it has a new name, add a line `new_name was old_name`. Otherwise players will see it as a leftover."
)


def stored_names(game: Game) -> dict[str, str]:
    """The kind of each stored thing: `field`, `field.entry`, `list`, `list.column`, and `field=option`."""
    names = {TITLE: game.title} | dict.fromkeys(game.lists, "list")
    for name, slot in game.stored.items():
        entries = game.tables[slot.index].ids if slot.index else ()
        names |= dict.fromkeys([f"{name}.{id}" for id in entries] or [name], type(slot.item).__name__.lower())
        if isinstance(slot.item, Option):
            names |= {f"{name}={id}": "choice" for id in game.tables[slot.item.table].ids}
    return names


@dataclass(frozen=True)
class Outcome:
    """`into` names what the new rules make of something stored. If it is empty, that is left behind."""

    name: str
    into: tuple[str, ...]
    worked_out: bool = False


def _followed(game: Game, name: str, stored: Mapping[str, str]) -> tuple[set[str], bool]:
    first, dot, rest = name.partition(".")
    first = next((rows.name for rows in game.lists.values() if first in rows.was), first)
    reached, worked_out = {first + dot + rest}, False
    for carry in game.carries:
        prefix = (carry.list,) if carry.list else ()
        sources = [".".join(prefix + source) for source in carry.sources]
        # A move takes the first of its sources that is stored, and leaves the others.
        present = [source for source in sources if source in reached or source in stored]
        taken = sources if carry.formula else present[:1]
        if reached.intersection(taken):
            reached.add(".".join(prefix + carry.target))
            worked_out |= carry.formula is not None
    return reached, worked_out


def _option_outcome(game: Game, name: str, before: Mapping[str, str]) -> Outcome | None:
    """For `field=option`, unless the field still has that option."""
    (place, _, option), slots = name.partition("="), game.stored
    reached, worked_out = _followed(game, place, before)
    if reached.isdisjoint(slots):  # an indexed field moves entry by entry
        entries = (old for old in before if old.startswith(f"{place}."))
        reached = {new.partition(".")[0] for old in entries for new in _followed(game, old, before)[0]}
    kinds = {key: slots[key].item for key in reached if key in slots}
    tables = {key: game.tables[kind.table] for key, kind in kinds.items() if isinstance(kind, Option)}
    ids = [f"{key}={row.id}" for key in tables for row in tables[key].rows if option in (row.id, *row.was)]
    if tables and not worked_out and not any(id.endswith(f"={option}") for id in ids):
        return Outcome(name, tuple(sorted(ids)))
    return None


def outcomes(before: Mapping[str, str], game: Game) -> list[Outcome]:
    """For each stored thing that the game doesn't simply keep."""
    now, found = stored_names(game), []
    for name, kind in before.items():
        if name == TITLE:
            found += [] if slug(kind) in game.identity.systems else [Outcome(name, ())]
        elif "=" in name:
            found += filter(None, [_option_outcome(game, name, before)])
        else:
            reached, worked_out = _followed(game, name, before)
            into = sorted(key for key in reached if key in now and (worked_out or now[key] == kind))
            if into != [name] or worked_out:
                found.append(Outcome(name, tuple(into), worked_out))
    lost = {outcome.name for outcome in found if not outcome.into}
    return [each for each in found if "." not in each.name or each.name.partition(".")[0] not in lost]


def _suggestion(
    name: str, before: Mapping[str, str], game: Game, carried: set[str]
) -> tuple[str, str] | None:
    """The likeliest new name, and the line that would carry the data there."""
    now, slots = stored_names(game), game.stored
    fresh = [
        key for key, kind in now.items() if key not in before and key not in carried and kind == before[name]
    ]
    sign = "=" if "=" in name else "."
    owner, _, old = name.rpartition(sign)
    siblings = [key for key in fresh if key.rpartition(sign)[0] == owner]
    moved = [key for key in fresh if owner and key.rpartition(sign)[2] == old and sign == "."]
    if not (candidates := siblings or moved):
        return None
    new = closest(name, candidates) or candidates[0]
    if not siblings:
        return new, f"{new.partition('.')[0]} was {owner}"
    slot = slots.get(owner)
    table = slot and (slot.item.table if sign == "=" and isinstance(slot.item, Option) else slot.index)
    return new, f"{table}.{new.rpartition(sign)[2]} was {old}" if table else f"{new} was {old}"


def _advice(name: str, before: Mapping[str, str], game: Game, carried: set[str]) -> tuple[str, str]:
    """Where what is left behind may belong, and how to get it there."""
    for carry in game.carries:
        if not (carry.formula or carry.list) and tuple(name.split(".")) in carry.sources:
            new = ".".join(carry.target)
            return new, f"Only one old value can move to `{new}`. Merge them: {new} was max({name}, …)"
    if kind := stored_names(game).get(name):
        held = f"It held a {before[name]} and now holds a {kind}."
        return name, f"{held} Give it a new name, with a `was` formula."
    if suggestion := _suggestion(name, before, game, carried):
        return suggestion[0], f"If it was renamed, add this line: {suggestion[1]}"
    return "", _NO_NEW_NAME


def left_behind(before: Mapping[str, str], game: Game) -> list[Diagnostic]:
    """A warning for each thing that players have stored and these rules have no place for."""
    found, slots = outcomes(before, game), game.stored
    carried = {key for outcome in found for key in outcome.into}
    lost: dict[str, list[str]] = {}
    spans, warnings = {}, []
    for name in (outcome.name for outcome in found if not outcome.into):
        if name == TITLE:
            hint = f'Add this to the `system` line, after its version: was "{before[TITLE]}"'
            message = "characters that were saved under the old title won't open"
            warnings.append(Diagnostic(message, game.span, hint, severity="warning"))
            continue
        new, hint = _advice(name, before, game, carried)
        lost.setdefault(hint, []).append(name.replace("=", " = "))
        place = new.partition("=")[0]
        declared = slots.get(place) or slots.get(place.partition(".")[0]) or game.lists.get(place)
        spans[hint] = declared.span if declared else game.span
    for hint, names in lost.items():
        message = f"what players have stored as {listed(names, 'and')} would be left behind"
        warnings.append(Diagnostic(message, spans[hint], hint, severity="warning"))
    return warnings
