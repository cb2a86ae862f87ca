"""A number in a report, with its verdict and what it rests on."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, computed_field

Status = Literal["verified", "mismatch", "assumed", "unsourced"]
Meaning = Literal["confirmed", "unconfirmed", "conflict"]
Verdict = Literal[Status, "doubtful", "unconfirmed"]


class Excerpt(BaseModel):
    """One line of a filed table as it is printed, under its headings. The cited cell is at `marked`."""

    title: str
    headings: list[str]
    cells: list[str]
    marked: int


class CitedValue(BaseModel):
    """One stored value, or one passage, that a claim rests on. `label` and `exact` are `field` and `value` to read.

    `place` is what finds it in the filing at `url`. Readers who cannot open the filing get an `excerpt`.
    `doubt` is the check that the value failed, or that a figure behind it did. One from an earlier report was
    `recalled` as it stood on that day.
    """

    evidence_id: str
    field: str = ""
    period: str = ""
    key: str = ""  # The row of a printed table. For any other value, `period` is its row's key in words.
    value: float | str | None = None
    unit: str | None = None
    form: str | None = None
    filed: str | None = None
    url: str | None = None
    passage: str | None = None
    label: str = ""
    exact: str = ""
    note: str | None = None
    assumed: bool = False
    doubt: str = ""
    recalled: str = ""
    place: dict[str, str] | None = None
    excerpt: Excerpt | None = None

    @property
    def filing(self) -> str:
        return " filed ".join(filter(None, (self.form, self.filed)))


class Claim(BaseModel):
    """A number in the text. `value` is what the source holds, and `source_text` is that value in the text's format."""

    id: int
    text: str
    status: Status
    reference: str = ""
    value: float | None = None
    unit: str | None = None
    source_text: str = ""
    reason: str = ""
    cited: list[CitedValue] = []
    computed: bool = False  # the reference is arithmetic, not one stored value
    placed: bool = False  # a cell of a table that the server filled in
    meaning: Meaning | None = None  # whether its words were tied to the source; None where they were not checked
    about: str = ""  # what the source is, in plain words: "NVIDIA, operating income, FY2025"
    second_reader: bool = False  # a model decided `meaning`, where the rules could not

    # The checker fills in hundreds of claims field by field, for which pydantic's own setter is too slow.
    __setattr__ = object.__setattr__

    @computed_field  # type: ignore[prop-decorator]
    @property
    def doubtful(self) -> bool:
        return any(value.doubt for value in self.cited)

    @property
    def doubts(self) -> list[str]:
        return list(dict.fromkeys(value.doubt for value in self.cited if value.doubt))

    @property
    def verdict(self) -> Verdict:
        """What a reader is shown. A doubtful source or unconfirmed words keep a number from looking verified."""
        if self.status in ("verified", "assumed") and self.doubtful:
            return "doubtful"
        return "unconfirmed" if self.status == "verified" and self.meaning == "unconfirmed" else self.status

    @property
    def printed_at(self) -> str | None:
        """The address of the place in a filing that prints this very number."""
        url = self.cited[0].url if self.cited and not self.computed else None
        return url if url and url.startswith("https://www.sec.gov/") and "#" in url else None

    @property
    def correction(self) -> str:
        """The few words to show beside a mismatch."""
        return f"source: {self.source_text}" if self.source_text else "not in the source"
