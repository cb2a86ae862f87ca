"""A report read against its evidence."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from agent.checking.checker import EvidenceChecker
from agent.checking.dating import recalled_days, with_dates
from agent.checking.quotes import QuotingFields
from agent.evidence.fields import Fields, Lookup, as_number
from agent.evidence.result import Calculation, Evidence
from reports.blocks import Code
from reports.document import Claim, Dataset, Report
from reports.markdown import Block, Mark, ReportTooLarge, read_markdown
from reports.summary import framed_markdown
from sandbox.vocabulary.formatting import show
from sandbox.vocabulary.measures import label
from sandbox.vocabulary.note_wording import for_readers
from sandbox.vocabulary.notes import Note, of_kind
from sandbox.vocabulary.providers import MEMORY, credited

_ASSUMPTIONS_SHOWN = 12


def read(
    markdown: str,
    lookup: Lookup,
    *,
    partial: bool = False,
    as_of: date | None = None,
    notices: Sequence[str] = (),
    kept: Sequence[Claim] = (),
    amend: Callable[[Claim], None] | None = None,
) -> Report:
    """Check every number and fill in what is placed by reference. Whatever the text holds, a Report comes back.

    With `partial`, the text is still being written: an unfinished citation, placement or formula is left out, and so
    are the data sets' rows and inputs, and the Markdown's closing list of sources. `as_of` is the day to which the
    session was pinned, and `notices` are the caller's own warnings, which go first. Claims in `kept` are earlier
    verdicts, which stand in place of today's wherever the same text cites the same reference. `amend` may change
    each written claim, in order, before it is shown.
    """
    fields = QuotingFields(lookup)
    checker = _KeepingChecker(fields, kept, amend) if kept or amend else EvidenceChecker(fields)
    try:
        report = read_markdown(markdown, checker=checker, partial=partial)
    except ReportTooLarge as limit:
        notice = f"{limit} It is shown as plain text, and none of its numbers was checked."
        return Report(title="Report", markdown=markdown, body=[Code(markdown)], notices=[*notices, notice], as_of=as_of)
    used = list(fields.used.values()) if partial else fields.lineage(*fields.used)
    report.datasets = [_dataset(evidence, partial or evidence.id in fields.abridged) for evidence in used]
    if recalled_days(report.claims):
        report.body = with_dates(report.body)
    report.notices = [
        *notices,
        *_portfolio_notices(used, markdown),
        *_data_notices(used),
        *for_readers(note for evidence in used for note in of_kind(evidence.result.notes, "bias")),
        *_recall_notices(used),
        *dict.fromkeys(checker.unplaced),
    ]
    report.as_of = as_of
    if not partial:
        report.markdown = framed_markdown(report)
    return report


class _KeepingChecker(EvidenceChecker):
    def __init__(self, fields: Fields, kept: Sequence[Claim], amend: Callable[[Claim], None] | None) -> None:
        super().__init__(fields)
        self._amend = amend
        self._kept = {(claim.text, claim.reference): claim for claim in kept}

    def check(self, block: Block) -> list[Mark]:
        marks = super().check(block)
        for position, (start, end, claim) in enumerate(marks):
            if earlier := self._kept.get((block.text[start:end], claim.reference)):
                marks[position] = Mark(start, end, earlier.model_copy())
            elif self._amend:
                self._amend(claim)
        return marks


def _dataset(evidence: Evidence, rows_omitted: bool) -> Dataset:
    result, source = evidence.result, evidence.result.source
    calculation = result.calculation or Calculation()
    dataset = Dataset(
        id=evidence.id,
        tool=evidence.tool,
        title=result.title or evidence.tool,
        provider=credited(source.provider, result.values),
        url=source.url,
        as_of=source.as_of,
        retrieved_at=source.retrieved_at,
        sample=source.sample,
        stale=source.stale,
        notes=result.notes,
        arguments={name: value for name, value in evidence.arguments.items() if name != "code"},
        values=result.values,
        units=result.units,
        inputs=evidence.inputs,
        method=calculation.method,
        code=calculation.code,
        seed=calculation.seed,
        assumptions=[
            f"{label(name)} {show(number, result.unit(name))}"
            for name in calculation.assumed[:_ASSUMPTIONS_SHOWN]
            if (number := as_number(result.values.get(name))) is not None and result.units.get(name) != "count"
        ],
        upload=source.provider in ("file", MEMORY),
        rows_omitted=rows_omitted,
    )
    if not rows_omitted:
        dataset.rows = result.rows  # Assigned, since validation would copy every row.
    return dataset


def _portfolio_notices(used: list[Evidence], markdown: str) -> list[str]:
    """Where a file disagrees with itself, and how much of it has no prices, unless the report has the same words."""
    notes: list[Note] = []
    for result in (evidence.result for evidence in used):
        if result.source.provider == "file" and result.values.get("kind") == "positions":
            notes += of_kind(result.notes, "suspect")
    written = _words(markdown)
    notices = [f"Check the file. {note}" for note in for_readers(notes) if _words(note) not in written]
    unpriced = (evidence.result.values for evidence in used if evidence.result.values.get("unpriced"))
    return [*notices, *dict.fromkeys(map(_unpriced_notice, unpriced))]


def _unpriced_notice(values: dict[str, Any]) -> str:
    share = as_number(values.get("unpriced_weight"))
    part = "a part of unknown size" if share is None else f"{share:.1%} of net asset value"
    return f"The portfolio's results leave out {part}, which could not be priced: {values['unpriced']}."


def _words(text: str) -> str:
    return re.sub(r"[\W_]", "", text)


def _recall_notices(used: list[Evidence]) -> list[str]:
    """Python's results can rest on old numbers too, and those get no date of their own."""
    days = sorted({e.result.source.as_of or "" for e in used if e.result.source.provider == MEMORY} - {""})
    return [f"Some numbers are from earlier reports, as they stood on {' and '.join(days)}."] if days else []


def _data_notices(used: list[Evidence]) -> list[str]:
    sources = [evidence.result.source for evidence in used]
    fetched = [evidence.result.source for evidence in used if not evidence.inputs]
    fetched = [source for source in fetched if source.provider != MEMORY]
    notices = []
    if any(source.sample for source in sources):
        ends = sorted({source.as_of[:10] for source in fetched if source.sample and source.as_of})
        when = (
            f" that ends on {ends[0]}"
            if len(ends) == 1
            else f" that ends between {ends[0]} and {ends[-1]}"
            if ends
            else ""
        )
        notices.append(f"This report uses sample data{when}. It is real history, not today's market.")
    if any(source.stale for source in sources):
        stale = [source for source in fetched if source.stale] or [source for source in sources if source.stale]
        oldest = min(stale, key=lambda source: source.retrieved_at)
        when = f", which ends on {oldest.as_of[:10]}" if oldest.as_of else ""
        notices.append(
            f"Some data is stale: no provider answered, so a copy from {oldest.retrieved_at[:10]} was used{when}."
        )
    return notices
