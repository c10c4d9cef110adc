"""What characters store under some rules, and what becomes of it under others."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..check.system import slug
from ..diagnostics import Diagnostic, closest, listed
from ..model import Game, Option, Slot

TITLE = "(title)"  # saved characters bear it, so it is stored too


def _kind(slot: Slot) -> str:
    return type(slot.item).__name__.lower()


def stored_slots(game: Game) -> dict[str, Slot]:
    """The fields, and each list's columns as `list.column`."""
    columns = {f"{name}.{slot.name}": slot for name, rows in game.lists.items() for slot in rows.columns}
    return {**game.fields, **columns}


def stored_names(game: Game) -> dict[str, str]:
    """The kind of each stored thing: `field`, `field.entry`, `list`, `list.column`, and `field=option`."""
    names = {TITLE: game.title} | dict.fromkeys(game.lists, "list")
    for name, slot in stored_slots(game).items():
        entries = game.tables[slot.index].ids if slot.index else ()
        names |= dict.fromkeys([f"{name}.{id}" for id in entries] or [name], _kind(slot))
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
        taken = (
            sources
            if carry.formula
            else [source for source in sources if source in reached or source in stored][:1]
        )
        if reached.intersection(taken):
            reached.add(".".join(prefix + carry.target))
            worked_out |= carry.formula is not None
    return reached, worked_out


def outcomes(before: Mapping[str, str], game: Game) -> list[Outcome]:
    """For each stored thing that the game doesn't simply keep."""
    now, slots, found = stored_names(game), stored_slots(game), []
    for name, kind in before.items():
        if name == TITLE:
            found += [] if slug(kind) in (game.system, *game.former_systems) else [Outcome(name, ())]
            continue
        place, _, option = name.partition("=")
        reached, worked_out = _followed(game, place, before)
        if option:
            holders = {key: slot for key in reached if (slot := slots.get(key))} or {
                key: slots[key]
                for key in (
                    new.partition(".")[0]
                    for old in before
                    if old.startswith(f"{place}.")
                    for new in _followed(game, old, before)[0]
                )
                if key in slots
            }
            tables = {
                key: game.tables[slot.item.table]
                for key, slot in holders.items()
                if isinstance(slot.item, Option)
            }
            ids = {
                f"{key}={row.id}"
                for key, table in tables.items()
                for row in table.rows
                if option in (row.id, *row.was)
            }
            if tables and not worked_out and not any(id.endswith(f"={option}") for id in ids):
                found.append(Outcome(name, tuple(sorted(ids))))
            continue
        into = sorted(key for key in reached if key in now and (worked_out or now[key] == kind))
        if into != [name] or worked_out:
            found.append(Outcome(name, tuple(into), worked_out))
    lost = {outcome.name for outcome in found if not outcome.into}
    return [
        outcome for outcome in found if "." not in outcome.name or outcome.name.partition(".")[0] not in lost
    ]


def _suggestion(name: str, before: Mapping[str, str], game: Game) -> tuple[str, str] | None:
    """The likeliest new name, and the line that would carry the data there."""
    now, slots = stored_names(game), stored_slots(game)
    carried = {key for outcome in outcomes(before, game) for key in outcome.into}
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


def _merged_into(name: str, game: Game) -> str | None:
    moves = (carry for carry in game.carries if not carry.formula and not carry.list)
    return next((".".join(carry.target) for carry in moves if tuple(name.split(".")) in carry.sources), None)


def left_behind(before: Mapping[str, str], game: Game) -> list[Diagnostic]:
    """A warning for each thing that players have stored and these rules have no place for."""
    lost: dict[str, list[str]] = {}
    spans = {}
    now, slots = stored_names(game), stored_slots(game)
    for outcome in (found := outcomes(before, game)):
        if outcome.into or outcome.name == TITLE:
            continue
        new, hint = (
            "",
            "If it has a new name, add a line `new_name was old_name`. "
            "Otherwise players will see it as a leftover.",
        )
        if merged := _merged_into(outcome.name, game):
            new, hint = (
                merged,
                f"Only one old value can move to `{merged}`. Merge them: {merged} was max({outcome.name}, …)",
            )
        elif outcome.name in now:
            new, hint = (
                outcome.name,
                f"It held a {before[outcome.name]} and now holds a {now[outcome.name]}. "
                "Give it a new name, with a `was` formula.",
            )
        elif suggestion := _suggestion(outcome.name, before, game):
            new, hint = suggestion[0], f"If it was renamed, add this line: {suggestion[1]}"
        lost.setdefault(hint, []).append(outcome.name.replace("=", " = "))
        place = new.partition("=")[0]
        declared = slots.get(place) or slots.get(place.partition(".")[0]) or game.lists.get(place)
        spans[hint] = declared.span if declared else game.span
    hint = f'Add this to the `system` line, after its version: was "{before.get(TITLE)}"'
    retitled = Diagnostic(
        "characters that were saved under the old title won't open", game.span, hint, severity="warning"
    )
    return [retitled] * (Outcome(TITLE, ()) in found) + [
        Diagnostic(
            f"what players have stored as {listed(names, 'and')} would be left behind",
            spans[hint],
            hint,
            severity="warning",
        )
        for hint, names in lost.items()
    ]
