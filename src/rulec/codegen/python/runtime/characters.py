"""What the characters of every game can do."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any, ClassVar, Self

from .changes import CharacterDraft, differences_between
from .fields import Field, Holder, Problem, ProblemList, Row, SomeRow
from .migration import OldData
from .options import Option, check_option
from .values import Item, RuleError, as_text, check_among


class Life:
    """What a character shares with the frozen copies of it that its rolls keep."""

    __slots__ = ("character", "envelope", "frozen", "latest")

    def __init__(self, character: Any) -> None:
        self.character = character
        self.frozen: Any = None  # a copy that is known to break no rule, until the next change
        self.latest: object = None  # the roll that is open
        self.envelope: dict[str, Any] = {}  # what was saved beside the fields


class BaseCharacter(Holder):
    _SYSTEMS: ClassVar[Sequence[str]]
    _VERSION: ClassVar[int]
    _life: Life

    def __init__(self, **fields: Any) -> None:
        self._open({}, saved=False)
        if fields:
            changed = object.__new__(type(self))
            changed._open(fields, saved=False)
            changed._refuse(self)
            self._become(changed)

    def _open(self, fields: Mapping[str, Any], saved: bool) -> None:
        vars(self).update(_aside={}, _life=Life(self))
        self._take(fields, saved)
        self._fill(self)

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        """Opens a saved character whole, even one that breaks a rule or that other rules have saved."""
        if not isinstance(saved, Mapping) or not isinstance(saved.get("fields"), Mapping):
            raise RuleError('A saved character has its values under "fields".')
        if str(saved.get("system", cls._SYSTEMS[0])).strip().lower() not in cls._SYSTEMS:
            raise RuleError(f"This character is for {saved['system']!r}, and not for {cls._SYSTEMS[0]!r}.")
        version = Field("", "", int).read("The version", saved.get("version", cls._VERSION), saved=True)
        envelope = {key: deepcopy(value) for key, value in saved.items() if key != "fields"}
        fields = saved["fields"]
        if cls._migrate is not BaseCharacter._migrate:
            cls._migrate(OldData(fields := deepcopy(dict(fields)), version))
        character = object.__new__(cls)
        character._open(fields, saved=True)
        character._life.envelope = envelope | {
            "system": cls._SYSTEMS[0],
            "version": max(version, cls._VERSION),
        }
        return character

    @staticmethod
    def _migrate(saved: OldData, /) -> None:
        """Brings saved data up to date."""

    def to_dict(self) -> dict[str, Any]:
        marks = {"system": self._SYSTEMS[0], "version": self._VERSION}
        return marks | deepcopy(self._life.envelope) | {"fields": self._saved()}

    def update(self, /, **fields: Any) -> list[str]:
        """Changes fields, or some entries of one. It is refused if it breaks a rule that held before.

        A resource follows its maximum down. It gives a sentence for each that has.
        """
        draft = CharacterDraft(self)
        draft.character._take(fields, saved=False)
        draft.character._fill(draft.character)
        draft.follow(every=False, but=[place for place, _, _ in differences_between(self, draft.character)])
        changed = draft.finished()
        broken = self._broken()
        before: dict[object, object] = {about: value for about, _, value, _ in self._places()}
        after: dict[object, object] = {about: value for about, _, value, _ in changed._places()}
        for about, message in changed._broken().items():
            # An edit may push another value out of its range. That value is kept, and has to be mended.
            if after[about] != before.get(about) if about in after else about not in broken:
                raise RuleError(message)
        self._become(changed)
        return [
            f"{draft.field_of(place).label_for(place.at)} is lowered from {was} to {became}."
            for place, _, was, became, *_ in draft.own
        ]

    def update_row(self, row: Row, /, **columns: Any) -> list[str]:
        changed = self._now(row)._copy()
        changed._take(columns, saved=False)
        return self.update(**{row._LIST: [changed if other == row else other for other in self._rows(row)]})

    @property
    def problems(self) -> list[str]:
        """The rules that it breaks. Its rolls are refused until there are none."""
        return list(self._broken().values())

    @property
    def reminders(self) -> list[str]:
        return [problem.message for problem in self._judged() if not problem.hard]

    @property
    def leftovers(self) -> dict[str, Any]:
        """Stored values that these rules have no place for. They are saved again as they are."""
        found = {".".join(path): value for path, value in self._aside.items()}
        for field in self._FIELDS.values():
            for number, row in enumerate(vars(self)[field.attribute] if field.row else (), 1):
                found |= {f"{field.name}.{number}.{path[0]}": value for path, value in row._aside.items()}
        return found

    def __setattr__(self, name: str, value: object) -> None:
        self.update(**{name: value})

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.to_dict() == other.to_dict()

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_dict, (self.to_dict(),)

    def __repr__(self) -> str:
        return f"Character({', '.join(f'{name}={value!r}' for name, value in self._saved().items())})"

    def _validate(self, problems: ProblemList, /) -> None:
        """Reports each requirement that the character breaks."""

    def _out_of_range(self) -> Iterator[Problem]:
        for (holder, path), field, value, subject in self._places():
            aside = (holder or self)._aside
            try:
                for unread in {path, path[:1]} & aside.keys():
                    field.read(field.label_for(subject), aside[unread], saved=True)
                    raise RuleError(f"{field.label} holds something that these rules can't read.")
                field.check(value, self, subject)
            except RuleError as error:
                yield Problem((holder, path), str(error))

    def _judged(self) -> ProblemList:
        problems = ProblemList(self._out_of_range())
        try:
            self._validate(problems)
        except RuleError as error:
            problems.append(Problem("requirements", str(error)))
        return problems

    def _broken(self) -> dict[object, str]:
        return {problem.about: problem.message for problem in self._judged() if problem.hard}

    def _refuse(self, before: Self | None = None) -> None:
        """Refuses a broken rule, unless it was broken `before` too."""
        broken = self._broken()
        tolerated = before._broken() if before and broken else {}
        for about, message in broken.items():
            if about not in tolerated:
                raise RuleError(message)

    def _become(self, changed: Self) -> None:
        vars(self).update(vars(changed), _aside=dict(changed._aside), _life=self._life)
        self._life.frozen = None

    def _apart(self) -> Self:
        other = self._copy()
        vars(other)["_life"] = life = Life(other)
        life.envelope = self._life.envelope
        return other

    def _freeze(self) -> Self:
        self._refuse()
        self._life.frozen = frozen = self._copy()
        return frozen

    def _rows(self, like: Row | type[Row]) -> Any:
        return vars(self)[self._FIELDS[like._LIST].attribute]

    def _now(self, row: SomeRow) -> SomeRow:
        rows: Sequence[SomeRow] = self._rows(row)
        if row not in rows:
            raise RuleError(f"{row} is no longer in {row._LABEL}.")
        return rows[rows.index(row)]

    def _current(self, row: SomeRow) -> SomeRow:
        return self._now(row) if row in self._rows(row) else row

    def _blank_row(self, kind: type[SomeRow]) -> SomeRow:
        row = kind({})
        row._fill(self)
        return row

    def _check_row(self, given: object, kind: type[SomeRow]) -> SomeRow:
        """A row, its title, or its place counted from 1."""
        if isinstance(given, kind):
            return self._now(given)
        rows: Sequence[SomeRow] = self._rows(kind)
        found = [row for at, row in enumerate(rows, 1) if given in (at, str(row)) and given is not True]
        if len(found) != 1:
            raise RuleError(
                f"{kind._LABEL} has {'more than one' if found else 'no'} row {str(given)[:40]!r}."
            )
        return found[0]

    def _check_selection(
        self,
        label: str,
        given: object,
        offered: Sequence[Item],
        low: int,
        high: int,
        kind: type[Row | Option],
    ) -> list[Item]:
        """Rows or options, each given as a single one is. They come back in the order of the offer."""
        if given == "none" and "none" not in map(str, offered):
            given = ()
        chosen: set[object] = set()
        for each in given if isinstance(given, list | tuple) else [given]:
            pick = self._check_row(each, kind) if issubclass(kind, Row) else check_option(label, each, kind)
            if pick in chosen:
                raise RuleError(f"{label} has {as_text(pick)} twice.")
            chosen.add(check_among(label, pick, offered))
        if not low <= len(chosen) <= high:
            end = f"least {low}" if len(chosen) < low else f"most {high}"
            raise RuleError(f"Pick at {end} for {label}, not {len(chosen)}.")
        return [item for item in dict.fromkeys(offered) if item in chosen]
