"""All that a share link holds. Snapshots are stored for years, so the format has a version."""

from __future__ import annotations

import datetime
import textwrap
from typing import Literal

from pydantic import BaseModel, model_validator

from reports import summary
from reports.blocks import Paragraph
from reports.document import Claim, Dataset, Report
from reports.exports import provenance
from reports.exports.service import MAX_NAME
from reports.privacy import public_copy

LONGEST_PREVIEW = 260


class Snapshot(BaseModel):
    """`date` is the day that the report was written, and `as_of` the day to which its session was pinned."""

    version: Literal[1, 2] = 2
    report: Report
    date: datetime.date
    author: str = ""
    firm: str = ""
    as_of: datetime.date | None = None

    @model_validator(mode="after")
    def _date_the_report(self) -> Snapshot:
        """The day is stored once, beside the report. A report of version 1 has upgraded itself by now."""
        self.version = 2
        self.report.as_of = self.as_of
        return self

    @classmethod
    def of(
        cls,
        report: Report,
        date: datetime.date,
        *,
        author: str = "",
        firm: str = "",
        as_of: datetime.date | None = None,
        with_code: bool = False,
    ) -> Snapshot:
        """The Markdown is left out: it can hold text that the owner never saw on the page, such as a comment."""
        public = public_copy(report)
        datasets = [_published(dataset, with_code) for dataset in public.datasets]
        wholes = {dataset.id: dataset for dataset in report.datasets}
        for described in datasets:
            whole = wholes[described.id]
            # A provider's units tell a later check which currency a calculation on its data is in.
            described.units = {} if whole.upload or whole.inputs or whole.code is not None else whole.units
        uploads = {dataset.id for dataset in datasets if dataset.upload}
        claims = [_without_headings(claim, uploads) for claim in public.claims]
        public = public.with_claims(claims).model_copy(update={"markdown": "", "datasets": datasets})
        return cls(report=public, date=date, author=author[:MAX_NAME], firm=firm[:MAX_NAME], as_of=as_of)

    def stored(self) -> str:
        """As JSON, without the figures' bytes."""
        figures = [figure.model_copy(update={"data": b""}) for figure in self.report.figures]
        copy = self.model_copy(update={"report": self.report.model_copy(update={"figures": figures})})
        return copy.model_dump_json(exclude={"report": {"as_of"}})

    def preview(self) -> str:
        """The opening words, for a chat app or the gallery. They travel alone, so they carry their own warnings."""
        report = self.report
        first = next((block.spans for block in report.body if isinstance(block, Paragraph) and block.spans), [])
        words = [
            span.text + (provenance.written_mark(span.claim) if span.claim else "") for span in first if not span.note
        ]
        # A number must not be cut off from the mark that follows it.
        text = "".join(word.replace(" ", "\N{NO-BREAK SPACE}") if "[" in word else word for word in words)
        opening = textwrap.wrap(text, LONGEST_PREVIEW, max_lines=1, placeholder="…", break_on_hyphens=False)
        warnings = [
            f"As of {self.as_of}." if self.as_of else "",
            "Uses sample data." if any(dataset.sample for dataset in report.datasets) else "",
            "Uses stale data." if any(dataset.stale for dataset in report.datasets) else "",
        ]
        counted = ", ".join(count for _, count in summary.tally(report))
        return " ".join(filter(None, [*warnings, *opening, counted and f"Numbers: {counted}."]))


def _published(dataset: Dataset, with_code: bool) -> Dataset:
    """A search's words can repeat the question, and code can hold reasoning or whatever the user typed."""
    if dataset.code is not None and not with_code:
        return dataset.model_copy(update={"code": "", "arguments": {}, "method": "Python, whose code is not shared."})
    return dataset if dataset.code or dataset.method else dataset.model_copy(update={"arguments": {}})


def _without_headings(claim: Claim, uploads: set[str]) -> Claim:
    """A number quoted from an upload's text is labelled with the heading that it stands under."""
    cited = [
        value.model_copy(update={"label": ""}) if value.evidence_id in uploads and not value.field else value
        for value in claim.cited
    ]
    return claim.model_copy(update={"cited": cited})
