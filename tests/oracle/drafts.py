"""Seeded games that lean on what happens after the dice: views, follow-ups, changes and `use`.

Every reason of the designer's starts with "Because".
"""

import random
import re
from copy import deepcopy
from itertools import count

CHARACTER = """\
system "Drafted"

table Stat {
  |       | hits |
  | might | 3..4 |
  | wits  | 2..  |
}

table Sign {
  |       | stars |
  | blank | 0     |
  | star  | 1     |
  | skull | -1    |
}

field level: 0..3 = 1
field con: 1..4 = 3
field armor: 0..3 = 1
field poise: 0..con + 1 = 2
field blessed: flag
field blade: dice = d2 + d3
field mood: calm | wary | angry = wary
field knack: Stat where score[it] > 0 = might
field score[Stat]: 0..3 = 1
resource hp: 0..con * 2 = 5
resource luck: 0..9 = 6
resource mana: 0..4 + score.wits = 4
resource xp: 0.. = 0
resource debt: -3..3 = 0

list gear {
  name: text
  size: 1..3 = 2
  uses: 0..size + 1 = 2
  heft: 0..9 = size * 2
  value spent = uses == 0
%s}

value hurt = hp < con

threshold Grade(n) {
  ..2:  bad  "Bad at {n}"
  3..5: fair "Fair"
  6..:  good "Good!"
}

rule best(dice: pool) = highest(dice, 2)
rule open(n) = explode((n)d4, limit: 2)
rule high(dice: pool, least) = dice where face >= least
rule spare(n) { let all = (n)d3; let least = sum(lowest(all)); all where face > least or face == 3 }
rule tally(dice: pool) = count(dice where face >= 3) - count(dice where face == 1)
"""
TABLES = """
table Find on d2 {
  | 1 | nothing      |                          |
  | 2 | {coins} gold | let coins = d2; gain coins xp |
}

table Omen on d3 limit 1 {
  | 1 | {d2} of {Find} | lose 1 hp  |
  | 2 | {hp}           | gain 1 debt |
  | 3 | {Omen}, {Find} |            |
}
"""
NUMBERS = ["level", "con", "armor", "poise", "score.might", "score.wits", "hp", "luck", "mana", "xp", "debt"]
PART = re.compile("«([^«»]*)»")


class Scope:
    """The names that a line can read. Dice have no say in the `sure` numbers and flags."""

    def __init__(self):
        self.pools, self.numbers, self.flags, self.sure_numbers, self.sure_flags = [], [], [], [], []
        self.stats, self.rows, self.grades, self.symbols = [], [], [], []
        self.settable, self.own_numbers, self.whole_pools, self.follow_ups = [], [], [], []

    def take_in(self, other):
        for kind, names in vars(other).items():
            getattr(self, kind).extend(name for name in names if name not in getattr(self, kind))


class Writer:
    """A `small` game has few dice with few sides, so that every way they can land can be gone through."""

    def __init__(self, rng, small):
        self.rng, self.small, self.serials, self.scope = rng, small, count(1), Scope()
        self.has_tables = False
        self.inner = {}  # the rolls that others can build on, each with its scope
        self.stored = rng.sample(NUMBERS, 3)  # a few places get most of the traffic, so that lines collide

    def pick(self, *choices):
        choice = self.rng.choice([choice for choice in choices if choice])
        return choice() if callable(choice) else choice

    def one(self, names):
        return self.rng.choice(names) if names else None

    def chance(self, share):
        return self.rng.random() < share

    def fresh(self, stem):
        return f"{stem}{next(self.serials)}"

    def digit(self, low=1, high=3):
        return str(self.rng.randint(low, high))

    def place(self):
        scope = self.scope
        return self.pick(
            *self.stored * 2,
            self.one(NUMBERS),
            scope.stats and f"score[{self.one(scope.stats)}]",
            scope.rows and f"{self.one(scope.rows)}.{self.pick('uses', 'uses', 'size')}",
        )

    def sure_number(self):
        heft = self.scope.rows and f"{self.one(self.scope.rows)}.heft"
        return self.pick(self.digit, self.place, self.one(self.scope.sure_numbers), heft)

    def sure_flag(self):
        return self.pick(
            "blessed",
            "not blessed",
            "not hurt",
            "mood >= wary",
            self.one(self.scope.sure_flags),
            self.one(self.scope.sure_flags),
            lambda: f"{self.place()} {self.pick('>', '<', '!=')} {self.sure_number()} + 0",
        )

    def throw(self):
        """Dice that are thrown. Each pool between « and » could be a let of its own."""
        scope, most = self.scope, 2 if self.small else 3
        size = self.pick(
            "",
            *[self.digit(1, most)] * 5,
            "0",
            f"(min({most}, {self.sure_number()}))",
            scope.numbers and f"(min({most}, {self.one(scope.numbers)}))",
            scope.flags and f"(if {self.one(scope.flags)} then 2 else 1)",
        )
        kinds = ["d2", "d3"] if self.small else [*["d3", "d4", "d4", "d6"] * 3, "dF", "d[0, 3, 3, 5]"]
        return f"«{size}{self.one(kinds)}»"

    def die_test(self):
        scope = self.scope
        return self.pick(
            *[f"face {self.pick('>=', '<', '!=', '<=')} {self.digit(2, 3)}"] * 5,
            "not extra",
            "natural < sides",
            scope.stats and f"face in {self.one(scope.stats)}.hits",
            scope.settable and f"face > {self.one(scope.settable)}",
            scope.pools and f"face >= sum(lowest({self.one(scope.pools)}))",
        )

    def view(self, pool):
        """Picks from a pool, and throws nothing."""
        scope = self.scope
        other = self.one(scope.pools)
        return self.pick(
            *[lambda: f"({pool} where {self.die_test()})"] * 3,
            f"highest({pool}, {self.digit(1, 2)})",
            f"lowest({pool}, {self.digit(1, 2)})",
            f"best({pool})",
            f"high({pool}, 2)",
            f"first({pool})",
            other and other != pool and f"cancel({pool}, {other})",
            pool in scope.pools and f"without({pool}, highest({pool}))",
            pool in scope.pools and (lambda: f"(if {self.flag()} then highest({pool}) else lowest({pool}))"),
        )

    def pool(self, depth=2):
        if depth == 0:
            return self.pick(self.throw, self.one(self.scope.pools))
        inner, limit = self.pool(depth - 1), 1 if self.small else 2
        return self.pick(
            *[inner] * 4,
            *[lambda: f"«{self.view(inner)}»"] * 4,
            f"«explode({inner}, limit: {limit})»",
            f"«explode({inner}, on: {self.pick('1', '2..3' if self.small else '3..4')}, limit: {limit})»",
            f"«compound({inner}, limit: {limit})»",
            f"«reroll({inner}, on: {self.pick('1', '1..2')})»",
            f"«reroll({inner}, on: 1, limit: 2)»",
            not self.small and f"«3d4{self.pick('kh2', 'dh', '!!k', '!kl2')}»",
            lambda: f"«({inner} + {self.throw()})»",
            self.chance(0.4) and f"«join(d2 for {self.fresh('each')} in {inner})»",
            self.chance(0.5) and f"«{self.pick('', '', '(level)')}d(blade)»",
            self.chance(0.5) and "«spare(2)»",
            not self.small and f"«open({self.digit(1, 2)})»",
            lambda: f"«(if {self.flag()} then {joined(inner)} else {joined(self.throw())})»",
        )

    def some_dice(self):
        pools = self.scope.pools
        pool = self.one(pools)
        return self.pick(
            *[pool] * 3,
            lambda: self.view(pool),
            len(pools) > 1 and f"({' + '.join(self.rng.sample(pools, 2))})",
        )

    def of_dice(self):
        if not self.scope.pools:
            return self.sure_number()
        dice, symbols = self.some_dice(), self.one(self.scope.symbols)
        return self.pick(
            *[f"sum({dice})"] * 5,
            f"count({dice})",
            lambda: f"count({dice} where {self.die_test()})",
            f"tally({dice})",
            f"sum(highest(sets({dice})).size)",
            f"sum(highest({dice}).sides)",
            lambda: f"count(pairs({dice}, {self.some_dice()}) where left > right)",
            lambda: f"compare({dice}, {self.pick(self.some_dice, '[3, 2]')})",
            symbols and f"sum({symbols}.stars)",
        )

    def number(self, depth=1):
        scope = self.scope
        if depth == 0:
            return self.pick(
                self.of_dice, self.sure_number, self.one(scope.numbers), self.one(scope.settable)
            )

        def part():
            return self.number(depth - 1)

        return self.pick(
            *[part] * 8,
            *[lambda: f"({part()} {self.pick('+', '-')} {part()})"] * 6,
            lambda: f"min({part()}, {part()})",
            lambda: f"(if {self.flag()} then {part()} else {part()})",
            lambda: f"floor(6 / ({self.pick(self.of_dice, self.of_dice, self.place)} - 3))",
            scope.follow_ups and f"taken({self.one(scope.follow_ups)})",
        )

    def flag(self):
        scope = self.scope
        return self.pick(
            self.sure_flag,
            self.one(scope.flags),
            scope.flags and f"not {self.one(scope.flags)}",
            scope.grades and f"{self.one(scope.grades)} >= fair",
            lambda: f"{self.of_dice()} {self.pick('>=', '<')} {self.digit(2, 5)}",
        )

    def when(self, flag, share=0.35):
        return f" when {flag()}" if self.chance(share) else ""

    def cost(self, thrown=False):
        scope = self.scope
        place = self.pick(*["luck"] * 3, "mana", "mana", self.place)
        amount = self.pick("1", "1", "1", "2", self.one(scope.sure_numbers))
        if self.chance(0.25):
            place = self.pick("debt", "debt", "xp", "poise", self.place)
            return f"mark {amount} {place}{self.when(self.flag if thrown else self.sure_flag, 0.25)}"
        return f"spend {amount} {place}{self.when(self.flag if thrown else self.sure_flag, 0.25)}"

    def change(self, dice=False):
        amount, place = self.pick(self.digit, self.number, self.number), self.place()
        if dice and self.chance(0.12):
            thrown = self.pick("d2", f"d2 - {self.place()}")
            when = self.when(lambda: self.one(self.scope.flags) or "true")
            return f"{self.pick('gain', 'lose')} {thrown} {place}{when}"
        line = self.pick(
            *[f"gain {amount} {place}", f"lose {amount} {place}"] * 5,
            *[f"set {place} = {self.pick('1', '2', amount)}"] * 3,
            lambda: f"set blessed = {self.flag()}",
            lambda: self.pick(
                f"set mood = step(mood, {amount})",
                f"set knack = {self.pick('wits', 'might', self.one(self.scope.stats))}",
                f"set score = {self.digit(1, 2)}",
            ),
            lambda: self.pick(
                f'add gear(name: "Loot", uses: {self.pick("1", amount)})',
                "drop gear where spent",
                f"lose {amount} g.uses for g in gear",
                self.scope.rows and f"drop {self.one(self.scope.rows)}",
            ),
        )
        return line + self.when(self.flag)

    def say(self):
        shown = self.pick(self.place, self.place, self.number, self.one(self.scope.pools))
        return f'say "{self.fresh("S")} {{{shown}}}"{self.when(self.flag, 0.25)}'

    def require(self):
        condition = f"{self.sure_flag()} or {self.sure_flag()}"
        return f'require {condition} else "{self.fresh("Because")} {{{self.place()}}}."'

    def block(self, *lines):
        inner = [self.pick(*lines) for _ in range(self.rng.randint(2, 3))]
        condition = self.sure_flag() if any(map(has_cost, inner)) else self.flag()
        return f"when {condition} {{ {'; '.join(inner)} }}"

    def repeat(self, *lines):
        inner = [self.pick(*lines) for _ in range(self.rng.randint(1, 2))]
        count = self.sure_number() if any(map(has_cost, inner)) else self.number(0)
        return f"repeat {self.pick('2', f'min(3, {count})')} {{ {'; '.join(inner)} }}"

    def block_with_let(self):
        condition, name = self.flag(), self.fresh("inner")
        value = self.pick(self.number, lambda: f"sum({joined(self.throw())})")
        self.scope.numbers += [name] * 9
        lines = [self.pick(self.change, self.change, self.say) for _ in range(2)]
        del self.scope.numbers[-9:]
        return f"when {condition} {{ let {name} = {value}; gain {name} xp; {'; '.join(lines)} }}"

    def endings(self, most, dice):
        def line():
            return self.pick(
                *[lambda: self.change(dice)] * 6,
                *[self.say] * 2,
                lambda: self.block(self.change, self.change, self.change, self.say, self.cost),
                lambda: self.repeat(self.change, self.change, self.change, self.cost),
            )

        return [line() for _ in range(self.rng.randint(0, most))]

    def roll_change(self):
        scope = self.scope
        if not scope.pools:
            return self.setting()
        return self.pick(
            *[lambda: f"reroll {self.some_dice()}"] * 4,
            "reroll",
            lambda: f"drop {self.pick('lowest', 'highest')}({self.some_dice()})",
            lambda: f"turn {self.some_dice()} to {self.pick('1', '2', 'sides', 'face + 1', 'face - 1')}",
            lambda: (lambda die: f"gain {die}.face xp for {die} in {self.some_dice()}")(self.fresh("die")),
            scope.symbols
            and self.pick(
                f"reroll {scope.symbols[0]} where stars < 1", f"turn first({scope.symbols[0]}) to star"
            ),
            lambda: f"turn lowest({self.one(scope.pools)}) to sides",
            *[
                lambda: (
                    f"add {self.pick('d3', 'd2', '2d2', 'explode(d2, limit: 1)')} to {self.one(scope.pools)}"
                )
            ]
            * 2,
            *[self.setting] * 3,
        )

    def setting(self):
        scope = self.scope
        name = self.one(scope.settable)
        return self.pick(
            *[f"set {name} = {name} + 1"] * 3,
            lambda: f"set {name} = {self.number()}",
            f"set {name} = sum(d2)",
            scope.stats and f"set {self.one(scope.stats)} = wits",
            scope.own_numbers and (lambda total: f"set {total} = {total} + 2")(self.one(scope.own_numbers)),
            scope.grades and f"set {self.one(scope.grades)} = {self.pick('good', 'fair')}",
            scope.whole_pools and f"set {self.one(scope.whole_pools)} = 2d3",
        )

    def selection(self):
        name, scope = self.fresh("chosen"), self.scope
        rows, when = self.pick("gear", "gear", "gear where not spent"), self.when(self.sure_flag, 0.15)
        kind = self.pick("optional", "optional", "rows", "options")
        if kind == "optional":
            scope.rows.append(name)
            scope.sure_flags.append(f"({name} != none)")
            return [f"ask {name}: none | {rows}{when}"]
        total = f"sum({name}.uses)" if kind == "rows" else f"sum(score[s] for s in {name})"
        scope.sure_numbers += [total, f"count({name})"]
        among = rows if kind == "rows" else self.pick("Stat", "Stat where score[it] > 0")
        return [f"ask {name}: {self.pick('0..2', '0..1', '1..2')} of {among}{when}"]

    def follow_up(self, name):
        outer, self.scope = self.scope, deepcopy(self.scope)
        scope, offered = self.scope, self.when(self.flag, 0.15)
        lines = [f"limit {self.digit(1, 2)}"] if self.chance(0.25) else []
        work = [self.roll_change() + self.when(self.flag, 0.12) for _ in range(self.pick(1, 1, 1, 1, 2, 2))]
        if self.chance(0.08):
            work[0] = self.repeat(self.roll_change, self.roll_change, self.change)
        if scope.pools and self.chance(0.25):
            lines.append(f"ask {(picked := self.fresh('picked'))}: 1..2 of {self.some_dice()}")
            work[0] = self.pick(
                f"reroll {picked}", f"reroll {picked}", f"drop {picked}", f"turn {picked} to sides"
            )
        if self.chance(0.2):
            lines.append(f"ask {(bid := self.fresh('bid'))}: 1..{self.pick('2', 'mana')} = 1")
            scope.sure_numbers += [bid] * 3
        if self.chance(0.05):
            lines.append(f"ask {(tool := self.fresh('tool'))}: gear")
            scope.rows += [tool]
        lines += self.selection() if self.chance(0.12) else []
        if scope.pools and self.chance(0.12):
            lines.append(f"let {(held := self.fresh('held'))} = {self.some_dice()}")
            work = [
                self.pick(f"reroll {held}", f"turn {held} to face + 1"),
                f"set {scope.settable[0]} = sum({held})",
            ]
        if self.chance(0.15):
            lines.append(f"let {(seen := self.fresh('seen'))} = {self.number()}")
            scope.numbers += [seen] * 2
        lines += [self.require()] if self.chance(0.1) else []
        costs = [self.cost(thrown=True) for _ in range(self.rng.choice([0, 0, 1, 1, 1, 2]))]
        if (again := work[0].removeprefix("reroll ")) in scope.pools and self.chance(0.3):
            if_it_helps = f"spend 1 mana when sum({again}) > 3"
            self.scope = outer
            return braces(f"then {name}{offered}", [*lines, *costs, work[0], if_it_helps])
        work = [] if self.chance(0.15) else work
        rest = work + (self.endings(2, dice=True) if self.chance(0.5) or not work else [])
        if self.chance(0.3):
            rest.sort(key=lambda line: 0 if "picked" in line else self.rng.random())
        rest.sort(key=lambda line: not has_cost(line) or "picked" in line)
        self.scope = outer
        return braces(f"then {name}{offered}", lines + costs + (rest or [self.say()]))

    def let_pool(self):
        scope, name = self.scope, self.fresh("pool")
        pool = self.pool(self.rng.randint(1, 2))
        if self.chance(0.2):
            pool = joined(pool)
            scope.whole_pools.append(name)
        scope.pools.append(name)
        return f"{self.pick('let', 'let', 'result')} {name} = {pool}"

    def result(self):
        scope, kind = self.scope, self.pick("total", "total", "won", "grade")
        number = (
            f"{self.of_dice()} + {self.one(scope.settable)}{self.pick('', '', lambda: ' + ' + self.number())}"
        )
        name = self.fresh(kind)
        if kind == "total":
            scope.numbers.append(name)
            scope.own_numbers.append(name)
            return f"result {name} = {number}"
        (scope.flags if kind == "won" else scope.grades).append(name)
        return f"result {name} = " + (
            f"{number} >= {self.digit(3, 6)}" if kind == "won" else f"Grade({number})"
        )

    def build_on(self, name):
        inner, scope = self.inner.pop(name) if self.chance(0.6) else None, self.scope
        arguments = [
            self.pick("1", "min(2, level)", scope.sure_numbers and f"min(2, {scope.sure_numbers[0]})")
        ]
        known = inner or self.inner[name]
        if known.whole_pools and self.chance(0.4):
            arguments.append(f"{self.one(known.whole_pools)}: {joined(self.pool(1))}")
        if self.chance(0.2):
            arguments.append(f"{known.settable[0]}: {self.number(0)}")
        call = f"{name}({', '.join(arguments)})"
        if inner:
            scope.take_in(inner)
            return f"use {call}"
        made = self.fresh("made")
        line = f"let {made} = {call}{self.when(self.flag, 0.6)}"
        scope.numbers += [f"{made}.{total}" for total in known.own_numbers]
        scope.flags += [f"{made}.{won}" for won in known.flags if "." not in won]
        return line

    def roll(self, name, bases=(), row=False):
        scope = self.scope = Scope()
        size, boost = self.fresh("size"), self.fresh("boost")
        scope.sure_numbers.append(size)
        scope.rows += ["row"] if row else []
        lines = []
        if self.chance(0.4):
            lines.append(f"ask {(risky := self.fresh('risky'))}: flag = false")
            scope.sure_flags.append(risky)
        if self.chance(0.3):
            lines.append(f"ask {(stat := self.fresh('stat'))}: Stat = might{self.when(self.sure_flag, 0.2)}")
            scope.stats.append(stat)
        lines += self.selection() if self.chance(0.2) else []
        lines += [self.require()] if self.chance(0.12) else []
        lines += [f"let {boost} = 0"]
        scope.settable.append(boost)
        if not bases or self.chance(0.5):
            lines += [self.let_pool(), *([self.result()] if self.chance(0.6) else [])]
        lines += [self.build_on(base) for base in bases if base in self.inner]
        lines += [self.let_pool() for _ in range(self.rng.randint(0, 1 if self.small or bases else 2))]
        if self.chance(0.08):
            met, table = self.fresh("met"), "Find" if self.small else "Omen"
            lines += [f"let {met} = {table}(){self.when(self.flag)}", f'say "{{{met}.text}}"']
            scope.numbers.append(f"{met}.total")
            self.has_tables = True
        if not self.small and self.chance(0.08):
            lines.append(f"result {(signs := self.fresh('signs'))} = 2d(Sign)")
            scope.symbols.append(signs)
        lines += [self.result() for _ in range(self.rng.randint(1, 2))]
        endings = self.endings(3, dice=True)
        if self.chance(0.15):
            endings.append(self.block_with_let())
        for _ in range(self.rng.choice([0, 0, 0, 1, 1, 2])):
            endings.insert(self.rng.randint(0, len(endings)), self.cost())
        names = [self.fresh("then") for _ in range(self.rng.randint(1, 2 if bases or name != "main" else 3))]
        if scope.follow_ups and self.chance(0.2):
            names[0] = self.one(scope.follow_ups)
        scope.follow_ups += names
        lines += endings + [line for each in names for line in self.follow_up(each)]
        if not row:
            self.inner[name] = scope
        return braces(f"roll {name}({size}: 0..2 = 1)", lines)

    def action(self, name):
        self.scope = Scope()
        lines = [self.change(), *self.endings(2, dice=False), *([self.cost()] if self.chance(0.2) else [])]
        return braces(f"action {name}", lines)

    def game(self):
        shape = self.pick(*["alone"] * 4, "one", "one", *([] if self.small else ["two", "nested", "row"]))
        rolls, of_rows = [], []
        if shape == "row":
            of_rows = self.roll("main", row=True)
        else:
            bases = {"alone": [], "one": ["lower"]}.get(shape, ["lower", "upper"])
            for base in bases:
                rolls += self.roll(base, ["lower"] if shape == "nested" and base == "upper" else [])
            rolls += self.roll("main", bases[1:] if shape == "nested" else bases)
        if self.chance(0.25):
            rolls.append('require armor + level <= 4 else "Because of {armor} and {level}."')
        rolls += self.action("act")
        if self.has_tables:
            rolls.append(TABLES)
        return CHARACTER % "".join(f"  {line}\n" for line in of_rows) + "\n" + "\n".join(rolls) + "\n"


def has_cost(line):
    return "spend" in line or "mark" in line


def braces(head, lines):
    return [f"{head} {{", *(f"  {line}" for line in lines), "}"]


def joined(text):
    return text.replace("«", "").replace("»", "")


def split(text, rng):
    """The same game with parts of its pools as lets of their own. The dice are thrown in the same order."""
    lines, serials = [], count(1)
    for line in text.splitlines():
        while (part := PART.search(line)) and rng.random() < 0.85:
            name = f"part{next(serials)}"
            lines.append(f"  let {name} = {part[1]}")
            line = line[: part.start()] + name + line[part.end() :]
        lines.append(joined(line))
    return "\n".join(lines) + "\n"


def draft(seed, attempt=0, small=False):
    """A game with the roll `main` and the action `act`, for `joined` or `split`. It may have a mistake."""
    return Writer(random.Random(f"{seed} {attempt}"), small).game()
