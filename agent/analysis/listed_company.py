"""A company's market value and accounts on any day of the last years, in its statements' currency."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import pairwise

from agent.analysis.accounts import Accounts, days_from, load_accounts
from agent.analysis.calendarising import Weights, weighted
from agent.analysis.data import DataSource
from agent.analysis.net_debt import bridge
from agent.analysis.valuation import REPORTING_DAYS, TOO_OLD_DAYS
from agent.evidence.result import Result, Row, ToolError
from sandbox.vocabulary.doubts import doubts_in, joined, with_doubts
from sandbox.vocabulary.measures import MEASURES
from sandbox.vocabulary.multiples import DEBT, ENTERPRISE_VALUE, MARKET_VALUE, PRICE, SHARES, on_basis
from sandbox.vocabulary.notes import of_kind

YEARS = 5
QUARTERS = 4 * YEARS
# Longer than any run of market holidays.
RECENT_DAYS = 10
# A count that moves by more than this between two reports may be on either side of a split.
GREATEST_CHANGE_IN_SHARES = 1.45


class NotPriced(ToolError):
    """Why a company has no market value, as a sentence of its own."""


@dataclass
class ListedCompany:
    """`metrics` are its key metrics, which have settled what one listed share is. `closes` are as quoted."""

    context: DataSource
    symbol: str
    metrics: Row
    accounts: Accounts
    closes: dict[str, float]
    _rates: dict[str, float] = field(default_factory=dict)

    @property
    def is_converted(self) -> bool:
        return self.metrics["price_currency"] != self.metrics["currency"]

    def valued_on(self, day: str) -> Row:
        """Price, shares, market and enterprise value, and the trailing multiples with their figures."""
        if day not in self.closes:
            raise NotPriced(f"It has no price on {day}.")
        period = self._period_known_on(day)
        price, shares = self.closes[day] * self._rate(day), self._listed_shares(period)
        debt = bridge(period, self.accounts.company_kind)[DEBT]
        row = {"ltm_period": period["key"], "ltm_end": period["period_end"], PRICE: price, SHARES: shares}
        row |= {MARKET_VALUE: price * shares, DEBT: debt}
        row[ENTERPRISE_VALUE] = None if debt is None else price * shares + debt
        on_shares = doubts_in(self.metrics).get("market_cap", "")
        if period is not self._latest:
            on_shares = joined([on_shares, self.accounts.doubt(period, "shares_diluted")])
        on_debt = self.accounts.doubt(period, DEBT)
        doubts = {SHARES: on_shares, MARKET_VALUE: on_shares, DEBT: on_debt}
        doubts[ENTERPRISE_VALUE] = joined([on_shares, on_debt])
        return self.with_reported(with_doubts(row, doubts), "ltm", [(period, 1)])

    def with_reported(self, row: Row, basis: str, weights: Weights) -> Row:
        """The row with the multiples of these periods' figures."""
        lines, doubts = {}, {}
        for multiple in on_basis(basis):
            source, factor = self._earnings(weights) if multiple.line == "eps_diluted" else (multiple.line, 1)
            amount = weighted(weights, source)
            lines[multiple.line_field] = amount and amount * factor
            doubts[multiple.line_field] = joined(self.accounts.doubt(period, source) for period, _ in weights)
        return self.with_multiples(with_doubts(row | lines, doubts), basis)

    def with_multiples(self, row: Row, basis: str) -> Row:
        for multiple in on_basis(basis):
            applies = self.accounts.company_kind not in MEASURES[multiple.line].not_for
            doubt = joined(doubts_in(row).get(name, "") for name in multiple.quotient)
            row = with_doubts(row | {multiple.field: multiple.of(row) if applies else None}, {multiple.field: doubt})
        return row

    def _earnings(self, weights: Weights) -> tuple[str, float]:
        """The line that gives earnings per listed share, and its factor. The statements may count another share."""
        if self.metrics["shares"] and weighted(weights, "eps_diluted") is not None:
            factor = self.metrics["shares"] / self._listed_shares(self._latest)
            return "eps_diluted", 1 if math.isclose(factor, 1, rel_tol=1e-6) else factor
        return "net_income", 1 / self._listed_shares(weights[-1][0] if len(weights) == 1 else self._latest)

    @property
    def _latest(self) -> Row:
        """The period that the key metrics set against the latest price."""
        return next(row for row in self.accounts.rows if row["key"] == self.metrics["valuation_period"])

    def _period_known_on(self, day: str) -> Row:
        if days_from(day, self.metrics["price_date"]) <= RECENT_DAYS:
            return self._latest
        for row in self.accounts.rows[self.accounts.rows.index(self._latest) :]:
            if REPORTING_DAYS <= days_from(row["period_end"], day) <= TOO_OLD_DAYS:
                return row
        raise NotPriced(f"It has no statements from shortly before {day}.")

    def _listed_shares(self, period: Row) -> float:
        """Today's count, moved as the diluted count has moved since that period."""
        metrics, rows = self.metrics, self.accounts.rows
        latest = round(metrics["market_cap"] / (metrics["price"] * self._rate(metrics["price_date"])), 3)
        if period is self._latest:
            return latest
        since = rows[rows.index(self._latest) : rows.index(period) + 1]
        counts = [row["shares_diluted"] for row in since if row.get("shares_diluted")]
        steady = all(max(pair) / min(pair) <= GREATEST_CHANGE_IN_SHARES for pair in pairwise(counts))
        if not (steady and period.get("shares_diluted") and self._latest.get("shares_diluted")):
            raise NotPriced(f"Its share count of {period['period_end']} cannot be set against today's.")
        return round(latest * counts[-1] / counts[0], 3)

    def _rate(self, day: str) -> float:
        if self.is_converted and day not in self._rates:
            base, quote = self.metrics["price_currency"], self.metrics["currency"]
            try:
                self._rates[day] = self.context.call("get_fx_rate", base=base, quote=quote, on=day).result.values[
                    "rate"
                ]
            except ToolError:
                raise NotPriced(f"Its price is in another currency, {base}, with no rate into {quote}.") from None
        return self._rates.get(day, 1)


def load_company(context: DataSource, symbol: str, key_metrics: Result) -> ListedCompany:
    metrics = key_metrics.values
    if not metrics["market_cap"]:
        causes = (note for note in of_kind(key_metrics.notes, "missing") if "market_cap" in note.fields)
        cause = next(causes, "").partition("is null: ")[2] or "there is no market value."
        raise NotPriced(cause[0].upper() + cause[1:])
    try:
        accounts = load_accounts(context, symbol, "ttm", QUARTERS + 4)
    except ToolError:
        accounts = load_accounts(context, symbol, "annual", YEARS + 4)
    if all(row["key"] != metrics["valuation_period"] for row in accounts.rows):
        raise NotPriced("Its longer history of statements does not match its latest.")
    closes = _closes(context, symbol, metrics, key_metrics.source.sample) | {metrics["price_date"]: metrics["price"]}
    return ListedCompany(context, symbol, metrics, accounts, closes)


def _closes(context: DataSource, symbol: str, metrics: Row, sample: bool) -> dict[str, float]:
    """Empty unless they lead up to the latest price: otherwise they may be from before a split."""
    day = metrics["price_date"]
    with suppress(ToolError):
        start = date.fromisoformat(day) - timedelta(366 * YEARS + RECENT_DAYS)
        history = context.call("get_price_history", symbol=symbol, start=start).result
        closes = {row["key"]: row["close"] for row in history.rows if row.get("close") and row["key"] <= day}
        alike = history.values.get("currency") == metrics["price_currency"] and (sample or not history.source.sample)
        if closes and alike and days_from(max(closes), day) <= RECENT_DAYS:
            last = closes[max(closes)]
            if max(last, metrics["price"]) / min(last, metrics["price"]) <= GREATEST_CHANGE_IN_SHARES:
                return closes
    return {}
