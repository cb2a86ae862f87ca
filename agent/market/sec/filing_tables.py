"""One printed table of a filing, from its main document or its exhibits."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, timedelta

from agent.evidence.result import Result
from agent.market.errors import NotFound
from agent.market.sec.filings import Filer, Filing
from agent.market.sec.reader import about, calendar_of, documents_of
from agent.market.sec.tables.dates import When
from agent.market.sec.tables.finding import add_best_table
from agent.market.sec.tables.rows import Found
from agent.market.sec.tables.tagged import tables_of

EARNINGS_ITEM = "2.02"
LONGEST_WAIT_FOR_RESULTS = 100


def best_table(filer: Filer, filing: Filing, document: str | None, query: str, offset: Callable[[], int]) -> Result:
    notes: list[str] = []
    documents = documents_of(filer, filing, document, notes)
    result = about(filer, filing, documents[0])
    result.notes += notes
    calendar = calendar_of(filer, filing, documents, offset)
    tables = [
        Found(table, each.origin, calendar) for each in documents for table in each.parsed.read(tables_of).values()
    ]
    try:
        best = add_best_table(result, tables, query, result.title)
    except NotFound as failure:
        advice = "read_filing searches the text, and list_filing_documents names the exhibits."
        raise NotFound(" ".join([str(failure), advice, *notes])) from None
    result.source = next(each.source for each in documents if each.origin is best.origin)
    result.values["document"] = str(best.origin.url).rpartition("/")[2]
    return result


def earnings_release(filer: Filer, year: int | None, quarter: int | None, offset: Callable[[], int]) -> Filing | None:
    """The latest 8-K that announces results, or the one for a fiscal quarter. Nearly all an 8-K's tables are there."""
    window = (date(year - 1, 1, 1), date(year + 2, 12, 31)) if year else (None, None)
    for filing in filer.filings({"8-K"}, *window):
        if EARNINGS_ITEM not in filing.items:
            continue
        if not year and not quarter:
            return filing
        calendar, filed = calendar_of(filer, filing, [], offset), date.fromisoformat(filing.filed)
        days = (filed - timedelta(before) for before in range(9, LONGEST_WAIT_FOR_RESULTS))
        ended = next(filter(None, (calendar.period(When(day.year, day.month, day.day)) for day in days)), None)
        if ended and year in (None, ended.year) and quarter in (None, ended.quarter or 4):
            return filing
    return None
