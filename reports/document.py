"""The one reading of a report, from which the page, the share page and every export are made."""

from __future__ import annotations

import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Status = Literal["verified", "mismatch", "assumed", "unsourced"]


class CitedValue(BaseModel):
    """One stored value, or one passage, that a claim rests on. `label` and `exact` are `field` and `value` to read."""

    evidence_id: str
    field: str = ""
    period: str = ""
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

    # The checker fills in hundreds of claims field by field, and pydantic's own setter was a tenth of its time.
    __setattr__ = object.__setattr__

    @property
    def correction(self) -> str:
        """The few words to show beside a mismatch."""
        return f"source: {self.source_text}" if self.source_text else "not in the source"


class Dataset(BaseModel):
    """One piece of evidence that the report uses. A public copy keeps the description and drops the data.

    `inputs` are the ids of the datasets that it was computed from, and `upload` marks a file of the user's own.
    `rows_omitted` marks one whose rows the reading did not keep.
    """

    id: str
    tool: str
    title: str
    provider: str
    url: str | None = None
    as_of: str | None = None
    retrieved_at: str = ""
    sample: bool = False
    stale: bool = False
    notes: list[str] = []
    arguments: dict[str, Any] = {}
    values: dict[str, Any] = {}
    rows: list[dict[str, Any]] = []
    units: dict[str, str] = {}
    inputs: list[str] = []
    method: str = ""
    code: str | None = None
    seed: int | None = None
    assumptions: list[str] = []
    upload: bool = False
    rows_omitted: bool = Field(default=False, exclude=True)

    @property
    def fell_back(self) -> bool:
        return any(note.startswith("Fell back") for note in self.notes)

    def without_data(self) -> Dataset:
        return self.model_copy(update={"rows": [], "values": {}})


class Figure(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    name: str
    caption: str = ""
    media_type: str = "image/png"
    data: bytes


class Report(BaseModel):
    """`html` is the sanitised body. Beyond plain HTML it holds:

    - `<span class="claim claim-STATUS" data-claim="ID">TEXT</span>` for each claim, in table cells too;
    - `<figure><img src="figures/NAME" alt="…"><figcaption>…</figcaption></figure>` for each figure;
    - `<math data-tex="…">` with MathML inside, and `display="block"` when displayed;
    - footnotes with the ARIA roles `doc-noteref`, `doc-endnotes` and `doc-endnote`.

    `markdown` is the source with placed tables filled in and figures pointing at `figures/NAME`. `notices` are the
    warnings that must show wherever the report does, such as the use of sample data. `as_of` is the past day to which
    the report's session was pinned, if it was.
    """

    title: str
    markdown: str
    html: str
    claims: list[Claim] = []
    figures: list[Figure] = []
    datasets: list[Dataset] = []
    notices: list[str] = []
    as_of: datetime.date | None = None
