"""What analysts expect of a company over the twelve months from a day."""

from __future__ import annotations

from contextlib import suppress
from datetime import date, timedelta

from agent.analysis.accounts import days_from
from agent.analysis.calendarising import weighted, weights_to
from agent.analysis.data import DataSource
from agent.evidence.result import Row, ToolError
from sandbox.vocabulary.currencies import whole_currency

# By tool, in order of preference, the field that holds each line.
SOURCES = {
    "get_analyst_estimates": {"revenue": "revenue_avg", "ebitda": "ebitda_avg", "eps_diluted": "eps_avg"},
    "get_estimate_revisions": {"eps_diluted": "eps"},
}
QUARTERLY = ("current_quarter", "next_quarter")
OLDEST_PRICE_DAYS = 31
# Until a year is reported it is still the "current" one, and the next ends less than twelve months away.
UNREPORTED_DAYS = 75


def next_twelve_months(context: DataSource, symbol: str, metrics: Row, day: str) -> Row:
    """Empty where there are no estimates, or they cannot be set against that day's price."""
    currency = metrics["currency"]
    if whole_currency(metrics["price_currency"])[0] != currency:
        return {}  # Providers differ on whether an ADR's estimates are for it or for the ordinary share.
    for tool, fields in SOURCES.items():
        with suppress(ToolError):
            result = context.call(tool, symbol=symbol).result
            years = [
                row
                for row in result.rows
                if row["key"] not in QUARTERLY
                and row.get("period_end")
                and result.unit(fields["eps_diluted"], row) == f"{currency}/share"
            ]
            weights = weights_to(years, str(date.fromisoformat(day) + timedelta(365)), UNREPORTED_DAYS)
            if weights and days_from(day, result.source.retrieved_at) <= OLDEST_PRICE_DAYS:
                return {f"ntm_{line}": weighted(weights, field) for line, field in fields.items()}
    return {}
