"""The one reading of a report, from which the page, the share page and every export are made."""

from __future__ import annotations

import base64
import datetime
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from reports.blocks import Block, Spans, edited, lines_of, link, plain, spans_of
from reports.claims import CitedValue, Claim, Status
from reports.html_writer import HtmlWriter
from reports.upgrading import blocks_from_html
from sandbox.vocabulary.notes import of_kind
from sandbox.vocabulary.stored_notes import Noted

__all__ = ["CitedValue", "Claim", "Dataset", "Figure", "Report", "Status"]


class Dataset(Noted):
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
        return bool(of_kind(self.notes, "fallback"))

    def without_data(self) -> Dataset:
        return self.model_copy(update={"rows": [], "values": {}})


class Figure(BaseModel):
    """An `interactive` figure has a `chart`: its description as JSON, which is stored beside its picture."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    name: str
    caption: str = ""
    media_type: str = "image/png"
    data: bytes
    interactive: bool = False
    chart: bytes = Field(default=b"", exclude=True, repr=False)

    @property
    def data_uri(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.data).decode()}"


class Report(BaseModel):
    """`body` is what the report shows. Its spans point at `claims`, so change those only through `with_claims`.

    `markdown` is the source with placed tables filled in and figures pointing at `figures/NAME`. `notices` are the
    warnings that must show wherever the report does, such as the use of sample data. `as_of` is the past day to which
    the report's session was pinned, if it was.
    """

    title: str
    markdown: str
    body: list[Block]
    claims: list[Claim] = []
    figures: list[Figure] = []
    datasets: list[Dataset] = []
    notices: list[str] = []
    as_of: datetime.date | None = None

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, stored: Any) -> Any:
        if isinstance(stored, dict) and "html" in stored:
            return stored | {"body": blocks_from_html(stored["html"])}
        return stored

    def model_post_init(self, context: Any) -> None:
        link(spans_of(*self.body), self.claims)

    @property
    def html(self) -> str:
        return HtmlWriter().blocks(self.body)

    @property
    def text(self) -> str:
        """The words alone, with a line for each heading, paragraph or cell."""
        return "\n".join(plain(line) for block in self.body for line in lines_of(block) if line)

    @property
    def watchable_claims(self) -> list[Claim]:
        """The verified numbers that can change, unlike those of a user's file or of one filing's text and tables."""
        fixed = {dataset.id for dataset in self.datasets if dataset.upload or "accession" in dataset.values}
        return [
            claim
            for claim in self.claims
            if claim.status == "verified"
            and claim.value is not None
            and any(not cited.passage and cited.evidence_id not in fixed for cited in claim.cited)
        ]

    def with_claims(self, claims: list[Claim]) -> Report:
        """A copy in which these claims take the place of those with the same ids."""
        by_id = {claim.id: claim for claim in claims}

        def relinked(spans: Spans) -> Spans:
            return [replace(span, claim=by_id.get(span.claim.id)) if span.claim else span for span in spans]

        return self.model_copy(update={"body": [edited(block, relinked) for block in self.body], "claims": claims})
