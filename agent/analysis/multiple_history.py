"""A company's trailing multiples, once a quarter over its last five years."""

from __future__ import annotations

from contextlib import suppress
from datetime import date, timedelta
from statistics import median

from agent.analysis.listed_company import QUARTERS, RECENT_DAYS, ListedCompany, NotPriced
from agent.evidence.result import Row
from sandbox.vocabulary.currencies import whole_currency
from sandbox.vocabulary.doubts import doubts_in
from sandbox.vocabulary.multiples import on_basis

# Four years of the five. Fewer would not be what the name says.
FEWEST_QUARTERS = 16


def quarterly_rows(company: ListedCompany, end: str) -> list[Row]:
    """Oldest first, and up to a quarter before `end`. A day that lacks a price or statements is passed over."""
    if whole_currency(company.metrics["price_currency"])[0] != company.metrics["currency"]:
        raise NotPriced("Its price is in another currency than its statements.")
    rows = []
    for quarter in range(QUARTERS, 0, -1):
        aim = date.fromisoformat(end) - timedelta(round(quarter * 365.25 / 4))
        near = (str(aim - timedelta(back)) for back in range(RECENT_DAYS))
        if day := next((day for day in near if day in company.closes), None):
            with suppress(NotPriced):
                rows.append({"key": day} | company.valued_on(day))
    if not rows:
        raise NotPriced("It has no earlier prices with statements to set them against.")
    return rows


def ranges(rows: list[Row]) -> Row:
    """Each multiple's median, low and high, over the quarters in which it is known and not doubtful."""
    found: Row = {}
    for multiple in on_basis("ltm"):
        known = [row[multiple.field] for row in rows if counts(row, multiple.field)]
        for name, statistic in (("median", median), ("low", min), ("high", max)):
            found[f"{multiple.field}_5y_{name}"] = statistic(known) if len(known) >= FEWEST_QUARTERS else None
    return found


def counts(row: Row, field: str) -> bool:
    """Whether a figure goes into a median."""
    return row.get(field) is not None and field not in doubts_in(row)
