"""A company's annual and quarterly reports as tagged numbers, read from their own documents."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from agent.evidence.result import Origin, Source, ToolError
from agent.market.errors import NotFound, Unavailable
from agent.market.sec.client import ARCHIVED
from agent.market.sec.concepts import ANCHORS, tagged_as
from agent.market.sec.documents import ParsedDocument, parsed
from agent.market.sec.facts import ANNUAL_FORMS, Span, days_between, quarters_in
from agent.market.sec.filings import Filer, Filing
from agent.market.sec.inline import TaggedNumber, Tags, read_tags
from agent.market.sec.periods import calendar_year
from sandbox.vocabulary.notes import Note
from sandbox.vocabulary.periods import Period

QUARTERLY_FORMS = {"10-Q", "10-Q/A"}
DAYS_IN_A_QUARTER = 365.25 / 4
MOST_FURTHER_DOCUMENTS = 6
MOST_FAILURES_IN_A_ROW = 8
# A whole filing declares few contexts that it does not use.
UNUSED_WHEN_WHOLE = 0.05
# The largest companies began to tag their own pages for periods that ended after 15 June 2019.
INLINE_TAGS_SINCE = "2019-06-15"
CUT_FIGURE = re.compile(rb"<\w+:nonFraction\b[^<]*\Z", re.I)
WAY_FORWARD = "get_filing_table reads a printed table whether it is tagged or not, and read_filing the text."

Pages = tuple[tuple[str, ParsedDocument], ...]


@dataclass(frozen=True)
class TaggedReport:
    """`end` closes its own period, which is the `quarter`th of the fiscal year. `year_offset` is -1 for a company
    that names a year for the one in which it begins."""

    filing: Filing
    pages: Pages
    tags: Tags
    source: Source
    currency: str
    end: str
    quarter: int
    year_offset: int

    @property
    def name(self) -> str:
        return _name(self.filing)

    def period(self, span: Span) -> Period | None:
        """The fiscal period of a flow, or the quarter that a balance closes. None if it fits no such period."""
        end, length = span
        if length == 4:
            return Period(calendar_year(end) + self.year_offset) if self.quarter == 4 else None
        back = days_between(end, self.end) / DAYS_IN_A_QUARTER
        year, quarter = divmod(4 * self._year + self.quarter - 1 - round(back), 4)
        if abs(back - round(back)) > 0.3 or back < 0 or length not in (0, 1, quarter + 1):
            return None
        return Period(year, quarter + 1, to_date=length > 1)

    def origin(self, number: TaggedNumber) -> Origin:
        return self.filing.origin(number.document).model_copy(update={"concept": number.concept, "place": number.place})

    @property
    def _year(self) -> int:
        return calendar_year(_year_end(self.end, self.quarter)) + self.year_offset


def span_of(number: TaggedNumber) -> Span | None:
    quarters = quarters_in(number.start, number.end)
    return None if quarters is None else (number.end, quarters)


class TaggedReports:
    """Newest first, each fetched only when it is reached. One that cannot be read is passed over, and remembered."""

    def __init__(self, filer: Filer, forms: Collection[str]) -> None:
        self.filer = filer
        self.failures: list[tuple[Filing, ToolError]] = []
        self.earliest_end = ""  # A caller sets this once it knows how far back it must go.
        self._forms = forms

    def __iter__(self) -> Iterator[TaggedReport]:
        year_offset, failures_in_a_row = None, 0
        for filing in self.filer.filings(self._forms):
            amendment = filing.form.endswith("/A")
            if (filing.period_end or filing.filed) < self.earliest_end:
                # An amendment may concern any earlier period, so only an original shows how far the list has come.
                if amendment:
                    continue
                return
            try:
                report = _open(self.filer, filing, year_offset)
            except ToolError as failure:
                # Most amendments hold no statements.
                if not amendment or isinstance(failure, Unavailable):
                    self.failures.append((filing, failure))
                failures_in_a_row += 1
                hopeless = filing.filed < INLINE_TAGS_SINCE or failures_in_a_row == MOST_FAILURES_IN_A_ROW
                if isinstance(failure, Unavailable) or (hopeless and not amendment):
                    return
                continue
            # Old covers often carry a wrong year, so the newest report names the years of all.
            year_offset, failures_in_a_row = report.year_offset, 0
            yield report

    def nothing_found(self, what: str, advice: str = "") -> ToolError:
        """`what` names what was looked for. If the newest report was refused, that is the error."""
        filer = self.filer
        if self.failures and not isinstance(self.failures[0][1], NotFound):
            return self.failures[0][1]
        if next(filer.filings(self._forms), None) is None:
            return NotFound(f"Not found: {filer.name} has no 10-K, 10-Q, 20-F or 40-F{filer.edgar.by_then}.")
        cause = _reason(self.failures[0][1]) if self.failures else ""
        found = f"Not found: no {what} in the reports of {filer.name}{filer.edgar.by_then}."
        return NotFound(" ".join(filter(None, [found, cause, advice, WAY_FORWARD])))

    def notes(self, newest: TaggedReport, what: str, *, short: bool) -> list[str]:
        """On the reports that were passed over. Old ones matter only if the answer is `short` of periods."""
        later = [failure for failure in self.failures if failure[0].filed > newest.filing.filed]
        earlier = [failure for failure in self.failures if failure not in later]
        notes: list[str] = []
        if later:
            text = f"The {what} shown are not the latest: the {_name(later[0][0])} could not be read."
            notes.append(Note(f"{text} {_reason(later[0][1])}", "suspect"))
        if earlier and short:
            text = f"Some periods are missing: the {_name(earlier[0][0])} could not be read."
            notes.append(Note(f"{text} {_reason(earlier[0][1])}", "missing"))
        return notes


def forms_for(period: str) -> set[str]:
    return ANNUAL_FORMS | QUARTERLY_FORMS if period == "quarter" else ANNUAL_FORMS


def _open(filer: Filer, filing: Filing, year_offset: int | None) -> TaggedReport:
    url = filing.url()
    reply = filer.edgar.get(url, f"document {filing.document} in {filing.accession}", ARCHIVED)
    main = parsed(_without_cut_figure(reply.body), f"The {_name(filing)}")
    pages: Pages = ((url, main),)
    tags = main.read(_tags, pages)
    if (tags.numbers or tags.cover or tags.unreadable) and not _is_whole(tags):
        for page in _further_pages(filer, filing):
            pages += (page,)
            if _is_whole(tags := main.read(_tags, pages)):
                break
    anchors = _anchors(tags)
    if not anchors:
        fault = "statements are in none of its documents that could be read" if tags.numbers else "figures are untagged"
        raise NotFound(f"In the {_name(filing)}, the {fault}.")
    end, quarter = _own_period(filing, tags, anchors)
    # A convenience translation into dollars covers fewer periods than the statements' own currency.
    tally = Counter(number.unit for number in anchors)
    currency = max(tally, key=lambda unit: (tally[unit], unit != "USD"))
    if year_offset is None:
        year_end = _year_end(end, quarter)
        named_for_start = tags.cover.get("dei:DocumentFiscalYearFocus") == str(calendar_year(year_end) - 1)
        year_offset = -1 if named_for_start and "01-11" <= year_end[5:] <= "07-10" else 0
    return TaggedReport(filing, pages, tags, reply.source("sec", filing.filed), currency, end, quarter, year_offset)


def _without_cut_figure(body: bytes) -> bytes:
    """A document that breaks off inside a tag would give the first digits of its figure as the whole."""
    cut = CUT_FIGURE.search(body, max(len(body) - 2_000, 0))
    return body[: cut.start()] if cut else body


def _tags(main: ParsedDocument, pages: Pages) -> Tags:
    return read_tags({url: page.root for url, page in pages})


def _further_pages(filer: Filer, filing: Filing) -> Iterator[tuple[str, ParsedDocument]]:
    """The other documents that hold tags. Statements are long, so the largest documents are tried."""
    try:
        sizes = {name: size for name, size in filer.documents(filing).items() if name != filing.document}
    except NotFound:
        return
    for name in sorted(sizes, key=lambda name: -(sizes[name] or 0))[:MOST_FURTHER_DOCUMENTS]:
        try:
            body = filer.edgar.get(filing.url(name), f"document {name} in {filing.accession}", ARCHIVED).body
        except NotFound:
            continue
        if b"contextRef" in body or b"contextref" in body or b":resources" in body:
            yield filing.url(name), parsed(_without_cut_figure(body), f"The document {name} of the {_name(filing)}")


def _is_whole(tags: Tags) -> bool:
    return bool(_anchors(tags)) and tags.unused <= UNUSED_WHEN_WHOLE and tags.unreadable < len(tags.numbers)


def _anchors(tags: Tags) -> list[TaggedNumber]:
    concepts = set(tagged_as(*ANCHORS, "operating_income"))
    return [n for n in tags.numbers if n.concept in concepts and n.start and quarters_in(n.start, n.end)]


def _own_period(filing: Filing, tags: Tags, anchors: list[TaggedNumber]) -> tuple[str, int]:
    """The last day of the report's period, and how many quarters of the fiscal year had then passed."""
    ends = {number.end for number in anchors}
    end = filing.period_end if filing.period_end in ends else max(ends, key=lambda end: (end <= filing.filed, end))
    if filing.form in ANNUAL_FORMS:
        return str(end), 4
    # Twelve months in a quarterly report are a trailing figure.
    lengths = {quarters_in(number.start, number.end) or 0 for number in anchors if number.end == end}
    on_cover = {"Q2": 2, "Q3": 3}.get(tags.cover.get("dei:DocumentFiscalPeriodFocus", ""), 1)
    return str(end), max(lengths & {2, 3}, default=on_cover)


def _year_end(end: str, quarter: int) -> str:
    return (date.fromisoformat(end) + timedelta(round((4 - quarter) * DAYS_IN_A_QUARTER))).isoformat()


def _reason(failure: ToolError) -> str:
    return str(failure).replace("Not found: the", "The")


def _name(filing: Filing) -> str:
    return f"{filing.form} filed {filing.filed}"
