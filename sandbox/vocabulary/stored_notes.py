"""Notes in JSON: `notes` is a list of strings, and `note_details` beside it holds their kinds."""

from __future__ import annotations

import re
from typing import Annotated, Any, Self

from pydantic import BaseModel, ValidationInfo, WrapValidator, field_serializer, model_validator

from sandbox.vocabulary.notes import Kind, Note, as_note

# pydantic would turn a Note into a plain string.
Notes = list[Annotated[str, WrapValidator(lambda text, check: text if isinstance(text, Note) else check(text))]]

# The validation context for JSON that was parsed beforehand.
STORED = "stored"

# The first release stored only the text. These are its wordings, so they never change. Nothing says which
# figures such a note is about, so it stays about all of them.
_FIRST_RELEASE: dict[Kind, str] = {
    "fallback": r"^Fell back",
    "stale": r"^Stale",
    "sample": r"Sample data, not live: (\S+) prices end on ([\d-]{10})",
    "suspect": r"looks (?:like an )?unadjusted|may be an unadjusted",
    "guessed_column": r"is taken as the price\.$",
    "expiries": r"Expiries: (.+)\.$",
    "periods_apart": r"^The periods are far apart",
    "advice": r"^(?:Null means|Read as evidence|To use one series|Name `query`)",
}


class NoteDetails(BaseModel):
    kind: Kind = "remark"
    fields: list[str] = []
    rows: list[str] = []
    mentions: list[str] = []


class Noted(BaseModel):
    """A model whose notes keep their kinds through JSON. `note_details` is filled only on the way out and in."""

    notes: Notes = []
    note_details: list[NoteDetails] | None = None

    @field_serializer("note_details")
    def _details(self, _: object) -> list[dict[str, Any]]:
        return [as_note(note).details for note in self.notes]

    @model_validator(mode="after")
    def _join_details(self, info: ValidationInfo) -> Self:
        if self.note_details is not None and len(self.note_details) == len(self.notes):
            self.notes = [Note(text, **vars(each)) for text, each in zip(self.notes, self.note_details, strict=True)]
        elif info.mode == "json" or info.context == STORED:
            self.notes = [note if isinstance(note, Note) else _upgraded(note) for note in self.notes]
        self.note_details = None
        return self


def _upgraded(text: str) -> Note:
    for kind, wording in _FIRST_RELEASE.items():
        if match := re.search(wording, text):
            return Note(text, kind, mentions=[part for group in match.groups() for part in group.split(", ")])
    return Note(text)
