"""What a panel shows. Its numbers are the claims of a Report, so they open and export as a report's do."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.utils import timezone

from agent.checking.placing import MISSING
from agent.checking.reading import read
from agent.evidence.result import Evidence, Result
from agent.monitoring.price_alerts import OLDEST_PRICE
from agent.tools.context import ToolContext
from reports.blocks import Span, Spans, Table, plain, spans_of
from reports.document import Claim, Report
from sandbox.chart import Chart
from sandbox.vocabulary.doubts import doubts_in
from sandbox.vocabulary.note_wording import for_readers
from sandbox.vocabulary.notes import of_kind

_ADVICE = re.compile(r"[;.] [^.;]*(?:\b(?:search|get|list|read)_[a-z]|\bperiod=|`by`)[^.;]*\.")
FAILED_A_CHECK = "Some of these figures failed a check."
Cell = str | Claim | None


@dataclass
class Content:
    """`row_links` are where the first cells of a table's rows lead. `details` go to the panel's own template.

    If it `has_headline`, the report's first table is a few figures that stand above the rest.
    """

    report: Report
    chart: Chart | None = None
    row_links: Sequence[str] = ()
    details: dict[str, Any] = field(default_factory=dict)
    has_headline: bool = False


def placement(evidence: Evidence, fields: Iterable[str], last: int = 500) -> str:
    return f"![](table:{evidence.id}?fields={','.join(fields)}&last={last})"


def placed(context: ToolContext, *placements: str) -> Report:
    return read("\n\n".join(placements), context.store.get)


def sources_only(context: ToolContext, *evidence: Evidence) -> Report:
    """For a chart or a text: the sources and their notices, with no table."""
    return showing(placed(context, *(placement(each, ["symbol"]) for each in evidence)))


def tables_of(report: Report) -> list[Table]:
    return [block for block in report.body if isinstance(block, Table)]


def claims_by_reference(report: Report) -> dict[str, Claim]:
    return {claim.reference: claim for claim in report.claims}


def table_of(header: Sequence[str], rows: Iterable[Sequence[Cell]], note: str = "") -> Table:
    aligns = ["", *["right"] * (len(header) - 1)]
    return Table([list(map(_spans, row)) for row in (header, *rows)], aligns, _spans(header[0]), _spans(note))


def showing(report: Report, *tables: Table) -> Report:
    """The report with these tables for its body, and with only the claims that they show."""
    claims = {span.claim.id: span.claim for span in spans_of(*tables) if span.claim}
    return report.model_copy(update={"body": list(tables), "claims": list(claims.values())})


def notes_under(report: Report) -> str:
    return " ".join(dict.fromkeys(plain(table.note) for table in tables_of(report) if table.note))


def doubt_footnote(*results: Result) -> str:
    """A chart cannot mark single figures, so it says what is suspect about its data."""
    suspicions = for_readers(note for result in results for note in of_kind(result.notes, "suspect"))
    failed = any(doubts_in(row) for result in results for row in result.rows)
    return " ".join([*suspicions, *[FAILED_A_CHECK] * failed])


def quote_details(quote: Result) -> dict[str, Any]:
    """When it last traded, in UTC, whether that is long ago, and which way it moved. Sample data has its own label."""
    day, _, time = (quote.source.as_of or "").partition("T")
    is_old = day and not quote.source.sample and day < str((timezone.now() - OLDEST_PRICE).date())
    change = quote.values.get("change_percent")
    direction = "" if not change else "up" if change > 0 else "down"
    return {"day": day, "time": time[:5], "is_old": is_old, "direction": direction}


def reason(failure: BaseException) -> str:
    """A tool's message without its closing advice on which tool or argument a model should try next."""
    return _ADVICE.sub(".", str(failure))


def _spans(cell: Cell) -> Spans:
    if isinstance(cell, Claim):
        return [Span(cell.text, claim=cell)]
    return [Span(MISSING)] if cell is None else [Span(cell)] if cell else []
