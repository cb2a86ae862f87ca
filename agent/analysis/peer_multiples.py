"""Several companies' multiples on one day, and the price that the others' medians imply for the first."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from statistics import median

from agent.analysis.accounts import days_from
from agent.analysis.calendarising import weights_to
from agent.analysis.data import DataSource
from agent.analysis.estimates import next_twelve_months
from agent.analysis.listed_company import RECENT_DAYS, ListedCompany, load_company
from agent.analysis.multiple_history import counts
from agent.analysis.peer_notes import notes_on, notes_on_sources
from agent.analysis.peer_table import PeerMultiples
from agent.evidence.result import Result, Row, ToolError
from sandbox.vocabulary.doubts import doubts_in, with_doubts
from sandbox.vocabulary.multiples import (
    MULTIPLES,
    on_basis,
)


def peer_multiples(context: DataSource, key_metrics: dict[str, Result]) -> PeerMultiples:
    companies, unpriced = context.for_each(
        list(key_metrics), lambda own, symbol: load_company(own, symbol, key_metrics[symbol])
    )
    table = PeerMultiples({symbol: {} for symbol in key_metrics})
    if not companies:
        return table
    day = table.day = _common_day(list(companies.values()))
    year = table.year = _calendar_year(list(companies.values()), day)
    rows, failures = context.for_each(list(companies), lambda own, symbol: _row(own, companies[symbol], day, year))
    table.rows |= rows
    shown = {each.basis for each in MULTIPLES if any(row.get(each.line_field) is not None for row in rows.values())}
    table.multiples = [each for each in MULTIPLES if each.basis in shown]
    table.values = _medians_and_implied_prices(table)
    table.notes += notes_on(table, companies, unpriced | failures)
    table.source_notes = {symbol: notes_on_sources(table, companies[symbol], key_metrics[symbol]) for symbol in rows}
    return table


def _common_day(companies: list[ListedCompany]) -> str:
    """The latest day on which the first company and most others have a price, so one delisted peer holds none back."""
    tally = Counter(day for company in companies for day in company.closes)
    days = [day for day in companies[0].closes if tally[day] > 1] or list(tally)
    enough = min(len(companies) // 2 + 1, max(tally[day] for day in days))
    latest = max(day for day in days if tally[day] >= enough)
    return max((day for day in days if 0 <= days_from(day, latest) <= RECENT_DAYS), key=lambda day: (tally[day], day))


def _calendar_year(companies: list[ListedCompany], day: str) -> int:
    """The last one, once the first company and most of them have reported all of it. Until then, the one before."""
    last = int(day[:4]) - 1
    reported = [bool(weights_to(company.accounts.rows, f"{last}-12-31")) for company in companies]
    return last if reported[0] and 2 * sum(reported) > len(reported) else last - 1


def _row(context: DataSource, company: ListedCompany, day: str, year: int) -> Row:
    company = replace(company, context=context)
    row = company.valued_on(day)
    row = company.with_reported(row, "cy", weights_to(company.accounts.rows, f"{year}-12-31"))
    row = company.with_multiples(row | next_twelve_months(context, company.symbol, company.metrics, day), "ntm")
    history: Row = {}
    with suppress(ToolError):
        history = context.call("get_multiple_history", symbol=company.symbol, end=day).result.values
    for multiple in on_basis("ltm"):
        now, usual = row[multiple.field], history.get(f"{multiple.field}_5y_median")
        against = now / usual - 1 if now and usual and min(now, usual) > 0 else None
        row |= {f"{multiple.field}_5y_median": usual, f"{multiple.field}_vs_5y": against}
        row = with_doubts(row, {f"{multiple.field}_vs_5y": doubts_in(row).get(multiple.field, "")})
    return row


def _medians_and_implied_prices(table: PeerMultiples) -> Row:
    subject, *peers = table.rows.values()
    values: Row = {}
    for multiple in table.multiples:
        known = [row[multiple.field] for row in peers if counts(row, multiple.field)]
        level = median(known) if known else None
        implied = f"implied_price_{multiple.field}"
        values |= {f"peer_median_{multiple.field}": level, f"peers_{multiple.field}": len(known)}
        values[implied] = multiple.implied_price(subject, level) if subject.get(multiple.field) else None
        values = with_doubts(values, {implied: doubts_in(subject).get(multiple.field, "")})
    return values
