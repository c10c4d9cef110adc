"""Variables for collections, in forms that let each die be followed by itself where that is possible.

A "union" has the items of its operands, but in the order that its code gives them.
"""

from ..model import Number, Type, maybe_empty
from .graph import ITEM, Body, Graph, Variable

PLACING = frozenset({"rank", "nth", "take", "without"})  # these keep items for their places among the others


def _loop(graph: Graph, type: Type, op: str, code: str, items: Variable, body: Body) -> Variable:
    code += " " * body.risky  # a loop that is known to be safe is another variable
    return graph.add(type, op, code, (), operands=(items,), body=body, tainted=body.risky or None)


def filtered(graph: Graph, items: Variable, test: Body) -> Variable:
    code = f"[{ITEM} for {ITEM} in {items.ref} if {test.code}]"
    return _loop(graph, maybe_empty(items.type), "where", code, items, test)


def mapped(graph: Graph, type: Type, items: Variable, body: Body, op: str = "each") -> Variable:
    return _loop(graph, type, op, f"[{body.code} for {ITEM} in {items.ref}]", items, body)


def ranked(graph: Graph, type: Type, items: Variable, count: Variable, key: Body, highest: bool) -> Variable:
    code = f"ranked({items.ref}, {count.ref}, lambda {ITEM}: {key.code}, {highest})"
    return graph.add(
        type, "rank", code, (), operands=(items, count), body=key, detail=highest, tainted=key.risky or None
    )


def joined(graph: Graph, type: Type, parts: list[Variable]) -> Variable:
    if len(parts) == 1:
        return parts[0]
    code = f"[{', '.join([f'*{part.ref}' for part in parts])}]"
    return graph.add(type, "concat", code, (), operands=tuple(parts))


def known_size(graph: Graph, items: Variable) -> Variable | None:
    """The number of items, if the dice have no say in it."""
    sizes: list[Variable | None]
    if not items.bit:
        sizes, code = [items], "len({0})"
    elif items.op == "throw":
        sizes, code = [items.reads[0]], "sum([_count for _count, _ in {0}])"
    elif items.op in ("each", "turn", "reroll", "compound", "again", "draws", "replaced", "changed"):
        return known_size(graph, items.operands[0])
    elif items.op == "union" and items.code.startswith("with_changed"):
        return known_size(graph, items.reads[0])
    elif items.op in ("rank", "take"):
        sizes, code = [known_size(graph, items.operands[0]), items.operands[1]], "max(0, min({0}, {1}))"
    elif items.op == "concat":
        sizes = [known_size(graph, part) for part in items.operands]
        code = " + ".join(["{}"] * len(sizes))
    else:
        return None
    known = [size for size in sizes if size and not size.bit]
    if len(known) < len(sizes):
        return None
    return graph.add(Number(), "", code.format(*[size.ref for size in known]), known)


def tests_between(pool: Variable, part: Variable) -> list[Body] | None:
    """The tests that a die of `pool` passes to be in `part`, if nothing but tests decides that."""
    if part is pool:
        return []
    if part.op == "where" and part.body:
        earlier = tests_between(pool, part.operands[0])
        return None if earlier is None else [*earlier, part.body]
    sharing = [operand for operand in part.operands if operand.sources & pool.sources]
    return tests_between(pool, sharing[0]) if part.op == "concat" and len(sharing) == 1 else None


def all_of(tests: list[Body], holding: bool = True) -> Body:
    code = " and ".join([f"({test.code})" for test in tests]) or "True"
    return Body(
        code if holding else f"not ({code})",
        tuple([read for test in tests for read in test.reads]),
        tuple([part for test in tests for part in test.parts]),
        any(test.risky for test in tests),
        sum([test.work for test in tests]),
    )


def contestants(placed: Variable) -> Variable:
    """The collection whose items compete for the places."""
    while placed.op in PLACING:
        placed = placed.operands[0]
    return placed


def is_part_of(part: Variable, pool: Variable) -> bool:
    while part is not pool and (part.op in PLACING or part.op == "where"):
        part = part.operands[0]
    return part is pool


def has_each_die_once(pool: Variable) -> bool:
    if pool.op == "concat":
        seen = 0
        for part in pool.operands:
            if part.sources & seen or not has_each_die_once(part):
                return False
            seen |= part.sources
        return True
    if pool.op == "throw" or pool.detail == "once":
        return True
    changes = ("where", "explode", "compound", "reroll", "again", "turn", "replaced", "changed")
    return (pool.op in PLACING or pool.op in changes) and has_each_die_once(pool.operands[0])


def without(graph: Graph, items: Variable, others: Variable) -> Variable:
    """Numbers are taken out by their value, and dice by their identity."""
    type, code = maybe_empty(items.type), f"all_but({items.ref}, {others.ref})"
    if not has_each_die_once(items):
        return graph.add(type, "all but", code, (), operands=(items, others))
    if others.bit and not items.sources & others.sources:
        return items
    if (tests := tests_between(items, others)) is not None:
        return filtered(graph, items, all_of(tests, holding=False))
    base = contestants(others)
    if base is not items and is_part_of(base, items) and (tests := tests_between(items, base)):
        parts = filtered(graph, items, all_of(tests, holding=False)), without(graph, base, others)
        return graph.add(type, "union", code, [items, others], operands=parts, detail="once")
    op = "without" if others.op in PLACING and contestants(items) is base else "all but"
    return graph.add(type, op, code, (), operands=(items, others))


def picked(graph: Graph, pool: Variable, chosen: Variable) -> Variable | None:
    """The chosen dice that are in the pool, if that can be told from their structure."""
    if not has_each_die_once(pool):
        return None
    if is_part_of(chosen, pool):
        return chosen
    tests = tests_between(pool, chosen)
    return None if tests is None else filtered(graph, pool, all_of(tests))


def replaced(
    graph: Graph, pool: Variable, old: Variable | None, new: Variable, alone: bool = True
) -> Variable:
    """The pool with some dice changed. `old` is those dice as they were, if they are all in the pool.

    Unless it is `alone`, another pool has some of the same dice.
    """
    code = f"with_changed({pool.ref}, {new.ref})"
    if old is None:
        return graph.add(pool.type, "changed" if alone else "replaced", code, (), operands=(pool, new))
    parts = without(graph, pool, old), new
    return graph.add(pool.type, "union", code, [pool], operands=parts, detail="once")
