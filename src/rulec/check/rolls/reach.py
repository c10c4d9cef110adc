"""What a follow-up's changes reach: the pools that hold their dice, and the throws that they decided."""

from collections.abc import Iterable
from dataclasses import replace

from ...diagnostics import Diagnostic
from ...model import (
    THROWING,
    Apply,
    Assign,
    Block,
    Call,
    ChangeDice,
    Collection,
    Each,
    Expr,
    FollowUp,
    ForEach,
    Let,
    Local,
    Rank,
    Roll,
    Step,
    Where,
    all_steps,
    is_pool,
)
from ..context import Context, unique
from ..expressions.arithmetic import test
from ..expressions.coercion import ANY_POOL
from .effects import EVERYTHING


def changes_in(follow_ups: Iterable[FollowUp]) -> list[Step]:
    return [step for follow_up in follow_ups for step in all_steps(follow_up.before)]


def settled_follow_up(context: Context, roll: Roll, follow_up: FollowUp) -> FollowUp:
    """Finds the pools that its changes reach, and the throws that those decided."""

    def report(message: str, hint: str) -> None:
        context.diagnostics.append(Diagnostic(f"`{follow_up.name}` {message}", follow_up.span, hint))

    values = {name: let.value for name, let in roll.lets.items() if not let.kept}
    values |= {step.name: step.value for step in follow_up.before if isinstance(step, Let)}
    aliases = dict(values)
    values |= {slot.name: slot.choices for slot in follow_up.asks if slot.choices}
    values |= {step.item: step.items for step in all_steps(follow_up.before) if isinstance(step, ForEach)}
    pools = [name for name, let in roll.lets.items() if let.kept and is_pool(let.type)]
    afresh: set[str] = set()  # the lets that it throws again as the roll first did

    def settled(step: Step) -> Step:
        if isinstance(step, Block):
            inner = tuple(map(settled, step.steps))
            if any(map(_throws_everything, inner)):
                report(
                    "throws a whole roll or pool again only sometimes", "Put the condition in a `require`."
                )
            return replace(step, steps=inner)
        if not isinstance(step, ChangeDice):
            return step
        if EVERYTHING in step.pools:
            afresh.update(name for name, let in roll.lets.items() if let.value.throws)
            return step
        # To throw a whole exploding pool again is to throw it by the same rule, and not die by die.
        whole = _whole_pools(step.dice, aliases) if step.verb == "reroll" else []
        if set(pools).issuperset(whole) and any(_throws_on(context, roll.lets[name].value) for name in whole):
            afresh.update(whole)
            return replace(step, pools=(EVERYTHING,))
        if step.verb == "add":
            name = step.pools[0]
            while isinstance(alias := values.get(name), Local):
                name = alias.name
            if name not in pools:
                report(
                    f"adds dice to `{step.pools[0]}`, which is worked out from other dice",
                    "Add them to a pool that is thrown.",
                )
            return replace(step, pools=(name,))
        sources = _sources(step.dice, values)
        if not any(name in sources for name in pools):
            report("changes dice that the roll does not keep", "Throw them with `let` in the roll itself.")
        return replace(step, pools=tuple(name for name in pools if name in sources))

    before = [step for step in map(settled, follow_up.before) if not _throws_everything(step)]
    follow_up = _with_picks_followed(replace(follow_up, before=tuple(before)), roll, values, pools)
    steps = list(all_steps(follow_up.before))
    assigned = {step.name for step in steps if isinstance(step, Assign)}
    direct = assigned | {name for step in steps if isinstance(step, ChangeDice) for name in step.pools}
    for name in sorted(direct & afresh):
        report(
            f"changes `{name}` and also throws it again, which would lose the change",
            f"Write `set {name} = …` with the whole new throw.",
        )
    set_elsewhere = {step.name for step in changes_in(roll.follow_ups) if isinstance(step, Assign)}
    causes = {name: name for name in assigned if name not in pools}  # what a `set` changes, and which `set`
    moved, redone = set(direct), []
    for let in roll.lets.values():
        cause = next((causes[name] for name in sorted(let.value.locals) if name in causes), None)
        affected = not moved.isdisjoint(let.value.locals) or let.name in afresh
        if let.name in direct and let.name not in afresh:
            continue
        if affected:
            moved.add(let.name)
        if cause:
            causes[let.name] = cause
        if affected and let.kept:
            if not let.value.throws and let.name in set_elsewhere:
                hint = (
                    "Add the change to it instead: `let bonus = 0`, "
                    f"used in `{let.name}`, and `set bonus = …`."
                )
                report(f"would work out `{let.name}` again, and lose what another follow-up set it to", hint)
            elif cause and let.name not in afresh:
                hint = (
                    "Throw those dice whatever it is, or `add` dice in the follow-up, "
                    "or throw everything again with `reroll`."
                )
                thrown = "some dice were" if let.made_up else f"`{let.name}` was"
                report(f"changes `{cause}`, which decided how {thrown} thrown", hint)
            redone.append(let.name)
    return replace(follow_up, redone=tuple(redone))


def _throws_everything(step: Step) -> bool:
    return isinstance(step, ChangeDice) and EVERYTHING in step.pools


def _whole_pools(dice: Expr, values: dict[str, Expr]) -> list[str]:
    """The lets whose dice these are, with "" for any part that is only some of a let's dice."""
    if isinstance(dice, Local):
        return _whole_pools(values[dice.name], values) if dice.name in values else [dice.name]
    joined = isinstance(dice, Apply) and dice.op == "concat"
    return [name for part in dice.children for name in _whole_pools(part, values)] if joined else [""]


def _throws_on(context: Context, pool: Expr) -> bool:
    """Whether it is a whole throw in which some faces lead to more throwing."""
    match pool:
        case Apply(_, "concat" | "if" | "checked" | "flatten", parts):
            return any(_throws_on(context, part) for part in parts)
        case Each(_, _, _, body):
            return _throws_on(context, body)
        case Call(_, rule):
            return _throws_on(context, context.rules[rule].body)
    return isinstance(pool, Apply) and pool.op in THROWING - {"throw"}


def _with_picks_followed(
    follow_up: FollowUp, roll: Roll, values: dict[str, Expr], pools: list[str]
) -> FollowUp:
    """Dice that a follow-up has picked or named show their new faces once it has turned or rerolled them."""
    own = {slot.name: Local(slot.type, slot.name) for slot in follow_up.asks if is_pool(slot.type)}
    taken = {*roll.lets, *(slot.name for slot in (*roll.inputs, *follow_up.asks)), *values}
    labels = {slot.name: slot.label for slot in follow_up.asks}
    pending, after, before = list(follow_up.before), list(follow_up.after), []
    while pending:
        before.append(step := pending.pop(0))
        if isinstance(step, Let) and is_pool(step.type) and not step.value.throws:
            own[step.name], labels[step.name] = Local(step.type, step.name), step.label
        if not any(isinstance(s, ChangeDice) and s.verb in ("turn", "reroll") for s in all_steps([step])):
            continue
        read = {
            name for later in all_steps([*pending, *after]) for e in later.expressions for name in e.locals
        }
        for name, old in own.items():
            homes = [
                Local(roll.lets[pool].type, pool)
                for pool in pools
                if pool in _sources(Local(old.type, name), values)
            ]
            if old.name in read and homes and isinstance(old.type, Collection):
                die = Local(old.type.item, unique("die", taken))
                among = (
                    homes[0]
                    if len(homes) == 1
                    else Apply(replace(ANY_POOL, item=old.type.item), "concat", tuple(homes))
                )
                own[name] = new = Local(replace(old.type, fewest=0), unique(name, taken))
                taken.add(new.name)
                values[new.name] = Where(new.type, among, die.name, test("contains", die, old))
                before.append(Let(new.name, labels[name], values[new.name], new.type, made_up=True))
                pending, after = (
                    [later.substituted({old.name: new}) for later in part] for part in (pending, after)
                )
    return replace(follow_up, before=tuple(before), after=tuple(after))


def _sources(dice: Expr, values: dict[str, Expr]) -> set[str]:
    """The locals that these dice can come from."""
    found: set[str] = set()
    pending = [dice]
    while pending:
        match expr := pending.pop():
            case Local(_, name) if name not in found:
                found.add(name)
                pending += [values[name]] if name in values else []
            case Apply(_, "if", (_, *branches)):
                pending += branches
            case Apply(_, "without" | "nth" | "take", (items, _)) | Where(_, items) | Rank(_, items):
                pending.append(items)
            case _:
                pending += expr.children
    return found
