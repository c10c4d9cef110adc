"""What every part of the telling shares: the names in scope, and parts that are set aside."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property

from ..model import (
    Collection,
    Die,
    Expr,
    Flag,
    ForEach,
    Game,
    Group,
    Loop,
    Number,
    Option,
    Prose,
    Row,
    Type,
    Where,
    is_pool,
)
from .grammar import capital, has_determiner, is_adjective, is_plural, ordinal, plural, sentence, singular
from .lines import Kind, Line, Voice
from .shapes import cases, item_type, op_of

# How loosely a phrase holds together, which decides where it can stand without being misread.
NAME = 0  # "the total"
OPEN = 1  # "the higher of a and b"
CHAIN = 2  # "a plus b"
CLOSED = 3  # "a plus b, rounded up": more can follow a comma
LOOSE = 4  # "as many d6s as a": it would swallow whatever followed

_POOL = re.compile("(?i)pool|roll|throw$|hand|die$")
_BRACKET = re.compile(r"(?:^| )\(")
# A word within a sentence. Capitalised words in a row are one name, which says nothing of each alone.
_WORD = re.compile(r"\b[A-Z]\w*(?: [A-Z]\w*)+|(?<=[a-z,] )([^\W\d_]{2,})")


@dataclass(slots=True)
class Phrase:
    text: str
    level: int = NAME
    plural: bool = False

    def __str__(self) -> str:
        return self.text


class Teller(ABC):
    def __init__(self, game: Game, voice: Voice | None = None) -> None:
        self.game, self.voice = game, voice or Voice()
        self.labels: dict[str, str] = {}  # of the inputs, lets and parameters in scope
        self.items: dict[str, Phrase] = {}  # what a loop's item, or a list's row, is called
        self.follow_ups: dict[str, str] = {}  # the labels of the roll's
        self.settable: set[str] = set()  # the roll's lets that a follow-up sets
        self.outcomes: dict[str, str] = {}  # the roll's lets, each with the label of the part that it is of
        self._asides: list[Line] = []
        self._letters = self._depth = 0
        # Trying each part afresh would double the work at every level of an expression.
        self._too_loose: dict[tuple[int, int], Expr] = {}

    @abstractmethod
    def phrase(self, expr: Expr) -> Phrase:
        """As a noun: "the higher of your level and 3"."""

    @abstractmethod
    def noun_phrase(self, expr: Expr) -> Phrase:
        """The same, but a flag is named, where `phrase` says "whether…"."""

    @abstractmethod
    def members(self, expr: Expr, one: bool = False) -> str:
        """What follows "the" or, for `one`, "each": "dice in the pool that show 6"."""

    @abstractmethod
    def clause(self, expr: Expr, holds: bool = True) -> Phrase:
        """A condition, or its opposite: "your level is 3 or more"."""

    @abstractmethod
    def instruction(self, expr: Expr, lead: str = "") -> Line:
        """As something to do: "Count the dice that show 6."."""

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """The words that the designer's prose mostly writes with capitals, even within a sentence."""
        entries = self.game.entries() if self.voice.follows_prose else ()
        pieces = [p for entry in entries if isinstance(entry, Prose) for p in entry.pieces]
        seen = Counter(_WORD.findall(" ".join(p for p in pieces if isinstance(p, str))))
        return {word.lower(): word for word, count in seen.items() if count > seen[word.lower()]}

    def spelled(self, label: str) -> str:
        """A label that was made from a name gets the designer's capitals back."""
        first, *rest = label.split(" ")
        known = self._spellings.get(first.lower(), "")
        first = known if known.isupper() else first
        return " ".join([first, *(self._spellings.get(word, word) for word in rest)])

    def within(self, label: str) -> str:
        """A label as it is written within a sentence. It is not escaped yet."""
        first, space, rest = self.spelled(label).partition(" ")
        if first[1:].islower() or first == "A":
            titled = any(word.istitle() and word.lower() not in self._spellings for word in rest.split())
            first = first if titled else self._spellings.get(first.lower(), first.lower())
        return first + space + rest

    def term(self, label: str, opening: bool = False) -> str:
        words = capital(self.spelled(label)) if opening else self.within(label)
        return self.voice.term(self.voice.text(words))

    def defined(self, label: str) -> str:
        return self.voice.defined(self.voice.text(capital(self.spelled(label))))

    def named(self, label: str, owner: str = "the", declared: tuple[Kind, str] | None = None) -> Phrase:
        text = self.voice.reference(self.voice.text(self.within(label)), *declared) if declared else None
        text = text or self.term(label)
        bare = not owner or (has_determiner(label) and owner in ("the", "your"))
        return Phrase(text if bare else f"{owner} {text}", NAME, is_plural(label))

    def thing(self, label: str, type: Type) -> tuple[str, bool]:
        """A label as a noun, with one added where it lacks it, and whether that is plural."""
        term, one_word = self.term(label), label.isalpha()
        if isinstance(type, Number) and label.lower() == "dice":
            return f"number of {term}", False
        if isinstance(type, Number) and is_adjective(label):
            return f"number {term}", False
        if is_pool(type) and type.most > 1 and one_word and not (is_plural(label) or _POOL.search(label)):
            return f"{term} dice", True
        if isinstance(type, Option) and is_adjective(label):
            return f"{term} {self.voice.text(self.noun(type))}", False
        if isinstance(type, Collection) and not type.optional and is_adjective(label):
            return f"{term} {self.voice.text(plural(self.noun(type.item)))}", True
        return term, is_plural(label)

    def noun(self, type: Type) -> str:
        """What one value of this type is called. It is not escaped yet."""
        match type:
            case Die():
                return "die"
            case Group(noun):
                return noun
            case Option(table):
                return singular(self.within(self.game.tables[table].label))
            case Row(name):
                label = self.within(self.game.lists[name].label)
                return singular(label).rpartition(" ")[2] if singular(label) != label else f"{label} entry"
            case Number():
                return "number"
        return "pool" if is_pool(type) else "item"

    def next_letter(self) -> str:
        """For the item of a loop over a range of numbers."""
        depth = sum(phrase.text[0].isupper() for phrase in self.items.values())
        return "NMK"[depth] if depth < 3 else f"N{depth}"

    @contextmanager
    def calling(self, local: str, type: Type, words: str = "") -> Iterator[None]:
        """Names the item of a loop, or a key. Of two of a kind, the inner is "the other" one."""
        noun, outer = self.voice.text(self.noun(type)), self.items
        clashes = sum(phrase.text.endswith(f" {noun}") for name, phrase in outer.items() if name != local)
        which = ("that", "the other")[clashes] if clashes < 2 else f"the {ordinal(clashes + 1)}"
        self.items = {**outer, local: Phrase(words or f"{which} {noun}")}
        try:
            yield
        finally:
            self.items = outer

    def inside(self, loop: Loop | ForEach) -> AbstractContextManager[None]:
        items = loop.items
        while isinstance(items, Where):
            items = items.items
        letter = self.next_letter() if op_of(items) == "numbers" else ""
        return self.calling(loop.item, item_type(items), letter)

    def line(self, words: Callable[[], str], items: Callable[[], list[Line]] = list) -> Line:
        """A sentence, followed by its items and by the parts that it set aside."""
        outer, letters, self._asides = self._asides, self._letters, []
        self._depth += 1
        text, asides = words(), self._asides
        listed = items()
        self._depth -= 1
        self._asides, self._letters = outer, self._letters if self._depth else letters
        return Line(sentence(f"{text}:" if listed else text), (*listed, *asides))

    def leading(self, words: Callable[[], str], rest: Callable[[str], Line]) -> Line:
        """The line that `rest` makes of an opening, with the parts that the opening set aside."""
        told: list[Line] = []

        def tell() -> str:
            told.append(rest(words()))
            return ""

        asides = self.line(tell).items
        return Line(told[0].text, told[0].items + asides)

    def aside(self, type: Type, tell: Callable[[str], Line]) -> Phrase:
        """A part too involved for its sentence gets a letter, and a line of its own below."""
        kind = "amount" if isinstance(type, Number) else "condition" if isinstance(type, Flag) else "choice"
        if is_pool(type):
            kind = "pool"
        elif isinstance(type, Collection) and type.most > 1:
            kind = "collection"
        lap, letter = divmod(self._letters, 26)
        name = f"{kind} {chr(ord('A') + letter)}{lap + 1 if lap else ''}"
        self._letters += 1
        self._asides.append(tell(self.voice.term(capital(name))))
        return Phrase(self.voice.term(name))

    def set_aside(self, expr: Expr) -> Phrase:
        return self.aside(expr.type, lambda name: self.instruction(expr, f"{name}: "))

    def part(self, expr: Expr, level: int = OPEN) -> Phrase:
        """As a noun that is no looser than `level`. Brackets are never nested."""
        if len(cases(expr)) == 1 and (id(expr), level) not in self._too_loose:
            count, letters = len(self._asides), self._letters
            told = self.phrase(expr)
            if told.level <= level:
                return told
            if told.level == CHAIN and not _BRACKET.search(told.text):
                return Phrase(f"({told})")
            del self._asides[count:]
            self._letters, self._too_loose[id(expr), level] = letters, expr
        return self.set_aside(expr)
