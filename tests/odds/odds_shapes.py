"""Seeded expressions and rolls that lean on what is hard for odds: shared dice, ties, order and rethrows."""

import random

_DICE = [
    "d2",
    "d3",
    "d4",
    "2d2",
    "2d3",
    "3d2",
    "d[0, 1, 1]",
    "2d[1, 3, 3]",
    "dF",
    "(d2)d2",
    "(d3 - 1)d3",
    "d(d3)",
]
_TESTS = [
    "face >= 2",
    "face == 1",
    "face != 2",
    "face == sides",
    "sides > 2",
    "extra",
    "natural < face",
    "face mod 2 == 1",
]
_KEYS = ["face", "sides", "face mod 2", "natural", "[sides, face]", "-face"]
_WORTH = [
    "x.face",
    "x.sides",
    "x.face * x.face",
    "x.natural - 2",
    "if x.extra then 3 else x.face",
    "floor(4 / (x.face - 2))",
]


class Shapes:
    def __init__(self, seed):
        self.rng, self.dice, self.pools = random.Random(seed), 3, []

    def pick(self, *forms):
        form = self.rng.choice(forms)
        return form() if callable(form) else form

    def throw(self):
        self.dice -= 1
        return self.pick(*_DICE)

    def test(self, depth):
        if depth > 0 and self.pools and self.rng.random() < 0.2:
            pool = self.pick(*self.pools)
            return self.pick(
                f"face >= sum(highest({pool}))",
                f"face > count({pool} where face == 1)",
                f"it in lowest({pool})",
            )
        return self.pick(*_TESTS)

    def pool(self, depth, throwing=True):
        def inner():
            return self.pool(depth - 1, throwing)

        if depth <= 0:
            fresh = throwing and self.dice > 0 and (not self.pools or self.rng.random() < 0.2)
            return self.throw() if fresh or not self.pools else self.pick(*self.pools)
        forms = [
            inner,
            lambda: f"({inner()} where {self.test(depth)})",
            lambda: f"({inner()} + {inner()})",
            lambda: f"{self.pick('highest', 'lowest')}({inner()}, {self.pick(1, 1, 2, 2, 3, 0)})",
            lambda: f"{self.pick('highest', 'lowest')}({inner()}, {self.pick(1, 2)})",
            lambda: (
                f"{self.pick('highest', 'lowest')}({inner()}, {self.pick(1, 2)}, by: {self.pick(*_KEYS)})"
            ),
            lambda: f"nth({inner()}, {self.pick(1, 1, 2)})",
            lambda: f"without({inner()}, {self.pool(depth - 1, False)})",
            lambda: f"(if {self.flag(depth - 1, throwing)} then {inner()} else {inner()})",
        ]
        if throwing and self.dice > 0:
            forms += [lambda: self.rethrow(depth)] * 3
        return self.pick(*forms)

    def rethrow(self, depth):
        self.dice -= 1
        pool = self.pool(depth - 1)
        return self.pick(
            f"explode({pool}, limit: {self.pick(1, 2)})",
            f"explode({pool}, on: 2..3, limit: 1)",
            f"compound({pool}, limit: {self.pick(1, 2)})",
            f"reroll({pool}, on: 1)",
            f"reroll({pool}, on: 1..2)",
            f"join((x.face - 1)d2 for x in lowest({pool}))",
            f"join(d(1 + abs(x.face)) for x in highest({pool}, 2))",
            f"join(highest(2d2) for x in {pool} where face == 1)",
        )

    def flag(self, depth, throwing=True):
        left, sign = self.number(depth, throwing), self.pick(">", "==", "<=")
        return f"{left} {sign} {self.pick(2, 3, lambda: self.number(0, throwing))}"

    def number(self, depth, throwing=True):
        def pool():
            return self.pool(depth, throwing)

        def inner():
            return self.number(depth - 1, throwing)

        def groups():
            return f"{self.pick('sets', 'sets', 'runs')}({pool()})"

        forms = [
            lambda: f"sum({pool()})",
            lambda: f"sum({pool()})",
            lambda: f"count({pool()} where {self.test(depth)})",
            lambda: f"sum({self.pick(*_WORTH)} for x in {pool()})",
            lambda: f"sum({self.pick('highest', 'lowest', 'first')}({groups()}).{self.pick('size', 'face')})",
            lambda: f"sum(g.size * g.face for g in highest({groups()} where size >= {self.pick(1, 2)}, 2))",
            lambda: f"count({groups()} where size == 2)",
        ]
        if depth > 0:
            forms += [
                lambda: f"({inner()} {self.pick('+', '-', '*')} {inner()})",
                lambda: f"({inner()} - 2 * {inner()} + 1)",
                lambda: f"{self.pick('min', 'max')}({inner()}, {inner()})",
                lambda: f"(if {self.flag(depth - 1, throwing)} then {inner()} else {inner()})",
                lambda: f"sum(highest([{inner()}, {inner()}, 2], 2))",
                lambda: f"floor({inner()} / {self.pick(2, inner)})",
                lambda: (
                    f"sum({self.pick('highest', 'first', 'lowest')}({self.pick(*_WORTH)} for x in {pool()}))"
                ),
                lambda: f"sum(highest(count({self.pool(0, False)} where face == i) for i in 1..3))",
            ]
        if throwing and self.dice > 0:
            forms.append(
                lambda: f"sum({self.pick('', 'highest')}(max(x.face, sum(d2)) for x in highest({pool()}, 2)))"
            )
        return self.pick(*forms)

    def lets(self):
        lines = []
        for name in "pq"[: self.rng.randint(1, 2)]:
            thrown = self.pick(self.throw, lambda: f"{self.throw()} + {self.throw()}", lambda: self.pool(1))
            lines.append(f"let {name} = {thrown}")
            self.pools.append(name)
        return lines

    def expression(self):
        return "; ".join([*self.lets(), self.number(2)])

    def change(self):
        dice = self.pool(self.pick(1, 1, 2), False)
        return self.pick(
            f"reroll {dice}",
            f"reroll {dice}",
            f"drop {dice}",
            f"turn {dice} to {self.pick(1, 2, 3, 'face + 1', 'sides')}",
            f"add d2 to {self.pick(*self.pools)}",
            f"ask picks: 0..2 of {dice}; reroll picks",
            f"reroll {dice} when {self.flag(0, False)}",
            f"spend {self.number(0, False)} luck",
            f"lose x.face luck for x in {dice}",
            "reroll",
        )

    def game(self):
        """A game with the roll `main`, and policies for it."""
        lines = [
            *self.lets(),
            f"result one = {self.number(1, False)}",
            f"result two = {self.number(0, False)}",
        ]
        lines += [
            f"then {name} {{ {self.change()}; {self.pick('', 'spend 1 luck', 'limit 1')} }}" for name in "ab"
        ]
        lines.append(self.pick("", "", "set mark = two", "lose one luck"))
        text = "resource luck: 0..3 = 2\nresource mark: 0..3 = 0\nroll main {\n" + "\n".join(lines) + "\n}"
        conditions = ["", "", " if one < 2", " if two != 1"]
        return text, [self.pick("a", "b") + self.pick(*conditions) for _ in range(self.rng.randint(1, 3))]

    # ---- Rolls that lean on the laws

    def treated(self, pool):
        return self.pick(
            f"explode({pool}, limit: {self.pick(1, 2)})",
            f"explode({pool}, limit: {self.pick(1, 2)})",
            f"explode({pool}, on: 2..3, limit: {self.pick(1, 2)})",
            f"compound({pool}, limit: {self.pick(1, 2)})",
            f"reroll({pool}, on: 1)",
            f"explode(reroll({pool}, on: 1), limit: 1)",
            pool,
        )

    def picked(self):
        pool, test = self.pick(*self.pools), self.pick(*_TESTS, "face < 2", "not extra", "face == 3")
        return self.pick(
            pool,
            f"{pool} where {test}",
            f"{pool} where {test}",
            f"{self.pick('lowest', 'highest', 'first')}({pool})",
            f"{self.pick('lowest', 'highest', 'first')}({pool} where {test})",
            f"{self.pick('lowest', 'highest')}({pool}, 2)",
        )

    def lawful_step(self):
        return self.pick(
            f"reroll {self.picked()}",
            f"reroll {self.picked()}",
            f"drop {self.picked()}",
            f"turn {self.picked()} to {self.pick(1, 2, 3, 'face + 1', 'sides')}",
            f"add {self.pick('d2', 'd3', 'explode(d2, limit: 1)')} to {self.pick(*self.pools)}",
            f"ask picks: 1..2 of {self.pick(*self.pools)}; reroll picks",
            f"set {self.pick(*self.pools)} = {self.pick('d2', 'explode(d2, limit: 1)', self.picked)}",
            f"set bonus = {self.pick('bonus + 1', 'mark', 'one', 'sum(d2)', 'luck')}",
            f"reroll {self.picked()} when {self.pick('one > 2', 'mark > 0', 'bonus == 0')}",
            self.pick("spend 1 mark", "gain 1 mark", "spend two luck", "ask n: 1..two = 1; set bonus = n"),
            "reroll",
        )

    def lawful_game(self):
        """Like `game`, with pools that are built in steps, throws that depend on others, and changes."""
        base = self.pick("d2", "d3", "2d2", "2d2", "d2 + d3", "(1 + bonus mod 2)d2 + d2")
        lines, self.pools = ["let bonus = 0", f"let base = {base}"], ["base"]
        later = self.pick("d2", "(count(base where face == 2))d2", "if highest(base) == 2 then 2d2 else d3")
        for name, value in self.pick(
            [("pool", self.treated("base"))],
            [("pool", self.treated("base")), ("some", self.pick("highest(pool)", "pool where face > 1"))],
            [("pool", self.treated(self.pick("2d2", "base + d2", "highest(base)")))],
            [("later", self.treated(later))],
            [("later", later), ("pool", self.treated("base") + " + later")],
        ):
            lines.append(f"let {name} = {value}")
            self.pools += [name, name]
        last = self.pools[-1]
        one = self.pick(f"sum({last})", f"count({last})", lambda: self.number(0, False))
        lines += [
            f"result one = {one} + bonus",
            f"result two = {self.pick(f'count({last} where face > 1)', lambda: self.number(1, False))}",
            self.pick("", "gain 1 mark when one < 3", "lose two luck", "set mark = one", "spend 1 luck"),
        ]
        for name in "ab":
            steps = [self.lawful_step() for _ in range(self.pick(1, 1, 1, 2))]
            when = self.pick("", "", "", "when mark > 0", "when luck > 1")
            lines.append(
                f"then {name} {when} {{ {'; '.join(steps)}; {self.pick('', 'spend 1 luck', 'limit 1')} }}"
            )
        text = "resource luck: 0..3 = 2\nresource mark: 0..3 = 0\nroll main {\n" + "\n".join(lines) + "\n}"
        conditions = ["", "", "", " if one < 3", " if luck > mark", " if taken(a) == 0"]
        return text, [self.pick("a", "b") + self.pick(*conditions) for _ in range(self.pick(1, 1, 2, 2, 3))]
