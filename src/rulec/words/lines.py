"""What telling gives, and how an output marks it up."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["table", "field", "list", "rule", "roll"]


@dataclass(frozen=True)
class Line:
    """A sentence, and the list that it leads to. The sentence ends in its own punctuation."""

    text: str
    items: tuple["Line", ...] = ()

    def __str__(self) -> str:
        return " ".join([self.text, *map(str, self.items)])


class Voice:
    """Plain text. An output overrides `text` to escape the designer's words, and the rest to mark them up."""

    # Whether labels take the capitals that the game's prose gives their words. If so, a change to the prose
    # alone can change how a rule is told.
    follows_prose = False

    def text(self, words: str) -> str:
        """Every label and text of the designer's passes through here, and then through the others."""
        return words

    def term(self, text: str) -> str:
        """An input, a result or a column, where it is used."""
        return text

    def defined(self, text: str) -> str:
        """A name, where it is explained."""
        return text

    def reference(self, text: str, kind: Kind, name: str) -> str:
        """Something that the game declares, where it is used."""
        return text
