"""A character at the table: its rolls, actions, follow-ups and edits. A refusal changes nothing."""

from functools import cached_property

from rulec.model import Apply, all_steps, expressions_of

from . import characters
from .changes import Ledger
from .dependencies import Reading
from .evaluation import Reader, RefusedError
from .follow_ups import FollowingUp
from .rolls import Made, refuse_broken_rules, sentences


class Rules:
    def __init__(self, game):
        self.game = game

    @cached_property
    def readings(self):
        return {name: Reading(self.game, roll) for name, roll in self.game.rolls.items()}

    @cached_property
    def new_character(self):
        return characters.new_character(self.game)


class Player:
    """`land(faces, table)` gives the face of each die that is thrown. A copy plays on by itself."""

    def __init__(self, rules):
        self.rules, self.game, self.cells, self.open = rules, rules.game, rules.new_character, None
        self.doubts = False  # whether dice have a say in all that a follow-up can change
        self._offers = (
            None,
            {},
        )  # with the cells that they hold for: each attempt that is accepted makes new ones

    @property
    def saved(self):
        return characters.saved(self.game, self.cells)

    def edit(self, path, value):
        self.cells = characters.edited(self.game, self.cells, path, value)

    def _admit(self, reading, answers):
        """Law 9: whatever refuses a roll does so before its dice are thrown, so any faces will do here."""
        trial, reasons = Made(reading, self.cells, answers, lambda faces, table: min(faces)), []
        trial.supposing, trial.doubts = True, self.doubts
        if not reading.roll.action:
            reasons += characters.broken_rules(self.game, self.cells).values()
            reasons += [None for _ in characters.out_of_range(self.game, self.cells)]
        try:
            for expr in expressions_of(*all_steps(line.step for line in reading.lines)):
                for part in expr.walk():
                    if isinstance(part, Apply) and part.op == "dice_alone" and not part.locals:
                        Reader(self.game, self.cells)(part)
            trial.work_out(reasons)
            if not trial.pay(Ledger(self.game, dict(self.cells), strict=False)):
                reasons.append(None)
        except RefusedError as refusal:
            reasons += refusal.reasons
        if reasons:
            raise RefusedError(*reasons)

    def roll(self, name, answers, land):
        game, reading = self.game, self.rules.readings[name]
        self._admit(reading, answers)
        made = Made(reading, self.cells, answers, land)
        made.doubts = self.doubts
        made.work_out([])
        made.pay(ledger := Ledger(game, dict(self.cells), strict=not reading.has_dice))
        effects = [effect for _, effect in reading.effects]
        chancy_fields = made.change(ledger, effects)
        made.text = sentences(made.say(ledger.cells))
        refuse_broken_rules(game, None, ledger, chancy_fields)
        made.left = self.cells = ledger.cells
        if not reading.roll.action:
            self.open = made
        return made

    def follow_up(self, name, answers, land):
        attempt = FollowingUp(self.open, self.cells, name, land)
        attempt.made.doubts = self.doubts
        self.open, self.cells = attempt.take(answers), attempt.cells
        return self.open

    def offers(self):
        """For each follow-up, whether it can be taken. None if that is up to the answers."""
        if self._offers[0] is self.cells:
            return self._offers[1]
        found = {}
        self._offers = self.cells, found
        for name in self.open.reading.follow_ups if self.open else ():
            try:
                FollowingUp(self.open, self.cells, name, lambda faces, table: min(faces)).admit({})
                found[name] = True
            except RefusedError as refusal:
                found[name] = False if refusal.certain else None
        return found
