"""A character is a dict of cells: (field,), (field, entry), (list,) for its rows, and (list, row, column)."""

from itertools import count

from rulec import limits
from rulec.model import ROW, Constant, Number

from .evaluation import Reader, RefusedError, Row

_serials = count()


def slot_of(game, cell):
    if len(cell) == 3:
        return next(column for column in game.lists[cell[0]].columns if column.name == cell[2])
    return game.fields[cell[0]]


def reader_at(game, cells, cell):
    reader = Reader(game, cells)
    if len(cell) > 1:
        reader.bound = {ROW if len(cell) == 3 else game.fields[cell[0]].key: cell[1]}
    return reader


def ends(reader, slot):
    return reader(slot.low) if slot.low else -limits.STORED, reader(slot.high) if slot.high else limits.STORED


def range_of(game, cells, cell):
    return ends(reader_at(game, cells, cell), slot_of(game, cell))


def allows(reader, slot, value):
    if isinstance(slot.item, Number):
        low, high = ends(reader, slot)
        return low <= value <= high
    return not slot.choices or value in reader(slot.choices)


def fits(game, cells, cell, value):
    return allows(reader_at(game, cells, cell), slot_of(game, cell), value)


def field_cells(game, slot):
    return [(slot.name, key) for key in game.tables[slot.index].ids] if slot.index else [(slot.name,)]


def cells_of(game, cells, wanted=lambda slot: True):
    for slot in filter(wanted, game.fields.values()):
        yield from field_cells(game, slot)
    for name, rows in game.lists.items():
        yield from ((name, row, slot.name) for slot in filter(wanted, rows.columns) for row in cells[name,])


def new_character(game):
    cells = {(name,): () for name in game.lists}
    for slot in sorted(game.fields.values(), key=lambda slot: bool(slot.default.fields)):
        for cell in field_cells(game, slot):
            cells[cell] = reader_at(game, cells, cell)(slot.default)
    return cells


def new_row(game, cells, name, given):
    """Its cells are stored, but it isn't in the list yet."""
    row = Row(name, next(_serials))
    for slot in game.lists[name].columns:
        cell = name, row, slot.name
        cells[cell] = given[slot.name] if slot.name in given else reader_at(game, cells, cell)(slot.default)
        if slot.follows and slot.name in given:
            cells[*cell, "entered"] = True
    return row


def new_defaults(game, before, cells, changed):
    """Each column that follows the `changed` one, with its new value. No generated roll writes to one."""
    if len(changed) == 3 and cells[changed] != before[changed]:
        for slot in game.lists[changed[0]].columns:
            if changed[2] in slot.follows and (*(cell := (*changed[:2], slot.name)), "entered") not in cells:
                yield cell, reader_at(game, cells, cell)(slot.default)


def saved(game, cells):
    fields = {name: Reader(game, cells).field(name) for name in game.fields}
    for name, rows in game.lists.items():
        fields[name] = [
            {slot.name: cells[name, row, slot.name] for slot in rows.columns} for row in cells[name,]
        ]
    return fields


def has_moving_range(slot):
    return any(end and not isinstance(end, Constant) for end in (slot.low, slot.high, slot.choices))


def out_of_range(game, cells):
    """Nothing here stores a value outside a fixed range, so only the others can come to be outside."""
    return {
        cell for cell in cells_of(game, cells, has_moving_range) if not fits(game, cells, cell, cells[cell])
    }


def broken_rules(game, cells):
    reader = Reader(game, cells)
    rules = [((at,), rule, reader) for at, rule in enumerate(game.requirements)]
    for name, rows in game.lists.items():
        for row in cells[name,]:
            rules += [
                ((at, row), rule, reader.binding(ROW, row)) for at, rule in enumerate(rows.requirements)
            ]
    return {
        key: read(rule.message) if rule.explained else None
        for key, rule, read in rules
        if rule.hard and not read(rule.condition)
    }


def followers(game, before, cells, every_number, changed):
    """Law 9: each cell whose range has moved since `before`, with the value that it follows that range to."""

    def follows(slot):
        reads = any(end and (len(changed) == 3 or changed[0] in end.fields) for end in (slot.low, slot.high))
        return reads and has_moving_range(slot) and (every_number or slot.role == "resource")

    for cell in cells_of(game, cells, follows):
        if cell not in before:
            continue
        (low, high), (old_low, old_high) = range_of(game, cells, cell), range_of(game, before, cell)
        if high < old_high and cells[cell] > high:
            yield cell, max(low, high)
        elif every_number and low > old_low and cells[cell] < low:
            yield cell, low


def refuse_new_faults(game, before, cells, ranges=None):
    """Without `before`, every fault is new. `ranges` are the cells whose range counts, if not all."""
    held = broken_rules(game, before) if before else {}
    reasons = [reason for key, reason in broken_rules(game, cells).items() if key not in held]
    outside = out_of_range(game, cells) - (out_of_range(game, before) if before else set())
    reasons += [None for cell in outside if ranges is None or cell in ranges]
    if reasons:
        raise RefusedError(*reasons)


def edited(game, before, path, value):
    """`path` is (field,), (field, entry), (list, n, column), or (list,) to add a row or drop the n-th."""
    cells, name, cell = dict(before), path[0], tuple(path)
    if name in game.lists and len(path) == 1:
        rows = cells[cell]
        if isinstance(value, dict):
            cells[cell] = (*rows, new_row(game, cells, name, value))
        else:
            cells[cell] = rows[: value - 1] + rows[value:]
    else:
        cell = (name, cells[name,][path[1] - 1], path[2]) if len(path) == 3 else cell
        cells[cell] = value
        if value != before[cell] and not fits(game, cells, cell, value):
            raise RefusedError
        if slot_of(game, cell).follows:
            cells[*cell, "entered"] = True
        cells.update(list(new_defaults(game, before, cells, cell)))
    for follower, lowered in followers(game, before, cells, False, cell):
        cells[follower] = lowered
    refuse_new_faults(game, before, cells, ranges={cell})
    return cells
