"""One item of a filing against the same item a year before."""

from __future__ import annotations

from collections import Counter
from datetime import date, timedelta
from textwrap import shorten

from agent.evidence.result import Passage, Result, Row, ToolError
from agent.market.errors import NotFound
from agent.market.sec.filings import Filer, Filing
from agent.market.sec.reader import ANNUAL_REPORTS, read
from agent.market.sec.rewording import find_changes
from sandbox.vocabulary.notes import Note

# Years of 52 and 53 weeks, and late filings, move a date by less than this.
A_YEAR_GIVE_OR_TAKE = timedelta(45)


def compare(filer: Filer, filing: Filing, item: str, limit: int) -> Result:
    earlier = _a_year_before(filer, filing)
    now, before = (_item(filer, each, item) for each in (filing, earlier))
    new, old = _paragraphs(now), _paragraphs(before)
    changes = find_changes([paragraph.text for paragraph in new], [paragraph.text for paragraph in old])
    rows: list[Row] = []
    passages = []
    for number, change in enumerate(changes[:limit], 1):
        paragraph = (old if change.kind == "removed" else new)[change.paragraph]
        heading = shorten(paragraph.title.rpartition(" › ")[2], 90, placeholder="…")
        rows.append(
            {"key": str(number), "change": change.kind, "heading": heading}
            | {"text": change.text or change.was, "was": change.was or None}
        )
        passages.append(paragraph)
        if change.kind == "changed":
            passages.append(Passage(text=change.was, title=f"{heading}, a year before", origin=old[0].origin))
    counts: Counter[str] = Counter(change.kind for change in changes)
    notes = [Note("Tables are not compared, and neither are dates or the order of paragraphs.")]
    if len(changes) > limit:
        notes.append(Note(f"These are the {limit} largest of {len(changes)} changes."))
    kinds = ("added", "removed", "changed")
    return Result(
        title=f"{now.title}: changes since the {earlier.form} filed {earlier.filed}",
        values={"symbol": filer.company.symbol, "item": now.values["item"], "accession": filing.accession}
        | {"earlier_accession": earlier.accession}
        | {kind: counts[kind] for kind in kinds},
        units=dict.fromkeys(kinds, "count"),
        rows=rows,
        passages=passages,
        source=now.source.model_copy(update={"stale": now.source.stale or before.source.stale}),
        notes=[*notes],
    )


def _a_year_before(filer: Filer, filing: Filing) -> Filing:
    def day(of: Filing) -> date:
        return date.fromisoformat(of.period_end if of.period_end and filing.period_end else of.filed)

    forms = ANNUAL_REPORTS if filing.form in ANNUAL_REPORTS else {filing.form}
    wanted = day(filing) - timedelta(365)
    for earlier in filer.filings(forms, wanted - A_YEAR_GIVE_OR_TAKE, date.fromisoformat(filing.filed)):
        if abs(day(earlier) - wanted) <= A_YEAR_GIVE_OR_TAKE:
            return earlier
    raise NotFound(
        f"Not found: {filer.name} has no {filing.form} from a year before the one filed {filing.filed}. "
        "read_filing reads that one by itself."
    )


def _item(filer: Filer, filing: Filing, item: str) -> Result:
    try:
        return read(filer, filing, None, item, None, 0)
    except ToolError as failure:
        raise type(failure)(f"In the {filing.form} filed {filing.filed}: {failure}") from None


def _paragraphs(item: Result) -> list[Passage]:
    return [
        passage.model_copy(update={"text": text})
        for passage in item.passages
        for text in passage.text.split("\n\n")
        if not text.startswith("|")
    ]
