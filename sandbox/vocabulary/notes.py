"""What a tool says about its result. Code branches on a note's kind, never on its wording."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal

Kind = Literal[
    "remark",
    "advice",  # how to call a tool or read its JSON, which a report's reader is not shown
    "caveat",  # how some figures were made
    "bias",  # a caveat on a whole result, which a report states beside its answer
    "no_dividends",  # these prices may leave them out
    "missing",  # why some figures have no value
    "doubtful",  # some figures failed a check, and their rows name them in `doubtful`
    "suspect",  # the data may be wrong, and with it every result
    "capped",  # the provider's plan withholds part of the answer
    "fallback",
    "stale",
    "sample",
    "guessed_column",
    "expiries",
    "periods_apart",
    "redrawn",  # segments changed between the two periods that it mentions
]


class Note(str):
    """A sentence with a kind. A plain string in a list of notes is a remark on the whole result.

    `fields` and `rows` (by key) are the figures that it is about, and empty means all. `mentions` are the names or
    dates in its text that code has a use for.
    """

    kind: Kind
    fields: tuple[str, ...]
    rows: tuple[str, ...]
    mentions: tuple[str, ...]

    def __new__(
        cls,
        text: str,
        kind: Kind = "remark",
        fields: Iterable[str] = (),
        rows: Iterable[str] = (),
        mentions: Iterable[str] = (),
    ) -> Note:
        note = super().__new__(cls, text)
        note.kind, note.fields, note.rows, note.mentions = kind, tuple(fields), tuple(rows), tuple(mentions)
        return note

    @property
    def details(self) -> dict[str, Any]:
        """All but the text, as JSON can hold it: `Note(text, **details)` is the note again."""
        return {name: value for name, value in vars(self).items() if value}

    def but(self, text: str | None = None, **details: Any) -> Note:
        return Note(self if text is None else text, **self.details | details)

    def narrowed(self, wanted: Collection[str]) -> Note:
        """Where its text lists its fields, with only the wanted ones, if any is."""
        kept = [field for field in self.fields if field in wanted] or self.fields
        return self.but(self.replace(", ".join(self.fields), ", ".join(kept), 1), fields=kept)

    def is_about(self, *fields: str) -> bool:
        return not self.fields or any(field in self.fields for field in fields)

    def covers(self, field: str, key: str) -> bool:
        """Whether it is about this one figure. The key of one among a result's `values` is empty."""
        return self.is_about(field) and (not self.rows or key in self.rows)

    @property
    def is_general(self) -> bool:
        return not self.fields and not self.rows


def as_note(text: str) -> Note:
    return text if isinstance(text, Note) else Note(text)


def of_kind(notes: Iterable[str], *kinds: Kind) -> list[Note]:
    return [note for note in map(as_note, notes) if note.kind in kinds]


def distinct(notes: Iterable[str]) -> list[str]:
    """Each wording once, about all the figures that any of its copies was about."""
    found: dict[str, Note] = {}
    for note in map(as_note, notes):
        first = found.setdefault(note, note)
        found[note] = first.but(fields=_either(first.fields, note.fields), rows=_either(first.rows, note.rows))
    return list(found.values())


def subjects_by_note(notes: Mapping[str, Iterable[str]]) -> dict[Note, list[str]]:
    """From the notes on each of several subjects, each note once with the subjects that it was said of."""
    said = [(note, subject) for subject, own in notes.items() for note in distinct(own)]
    subjects: dict[Any, list[str]] = {note: [] for note in distinct(note for note, _ in said)}
    for note, subject in said:
        subjects[note].append(subject)
    return subjects


def _either(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(first + second)) if first and second else ()
