"""The closes that value a portfolio. They leave out dividends, which the transactions hold."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from agent.analysis.data import DataSource
from agent.analysis.histories import names_a_file
from agent.analysis.price_age import LONGEST_MARKET_BREAK_DAYS
from agent.evidence.result import Result, ToolError
from agent.market.files.instruments import ISIN, is_ticker
from sandbox.vocabulary.currencies import whole_currency
from sandbox.vocabulary.notes import Note, of_kind

Days = NDArray[np.int64]  # As `date.toordinal` counts them.
Floats = NDArray[np.float64]

UNIX_EPOCH = date(1970, 1, 1).toordinal()


@dataclass
class Quotes:
    """`closes` are in whole units of `currency`, adjusted for `splits`, which is None where those are not known.

    `dividend_days` are those on which the source shows that a dividend went ex.
    """

    days: Days
    closes: Floats
    currency: str | None = None
    splits: dict[int, float] | None = None
    from_file: bool = False
    is_sample: bool = False
    dividend_days: Days = field(default_factory=lambda: np.zeros(0, np.int64))
    notes: list[Note] = field(default_factory=list)

    @property
    def last_day(self) -> date:
        return date.fromordinal(self.days[-1])

    def on(self, days: Days) -> Floats:
        """The last close up to each day. NaN before the first, and once the last is more than a market break old."""
        known = (days >= self.days[0]) & (days <= self.days[-1] + LONGEST_MARKET_BREAK_DAYS)
        return np.where(known, self.closes[self._latest(days)], np.nan)

    def ages(self, days: Days) -> Days:
        return days - self.days[self._latest(days)]

    def _latest(self, days: Days) -> Days:
        return np.maximum(np.searchsorted(self.days, days, side="right") - 1, 0)


def quotes_of(prices: Mapping[str, float], currency: str | None) -> Quotes:
    whole, subunits = whole_currency(currency) if currency else (None, 1)
    days = np.array(list(prices), "datetime64").astype("datetime64[D]").astype(np.int64) + UNIX_EPOCH
    return Quotes(days, np.fromiter(prices.values(), float, len(prices)) / subunits, whole)


def fetch_quotes(source: DataSource, symbol: str, since: date, *, with_splits: bool = True) -> Quotes:
    notes = []
    if ISIN.fullmatch(symbol):
        isin, symbol = symbol, _ticker_of(source, symbol)
        notes.append(Note(f"It is priced as {symbol}, the first listing found for {isin}.", "caveat"))
    if not (names_a_file(symbol) or is_ticker(symbol)):
        raise ToolError("It is not a ticker, so it has no price history.")
    start = None if names_a_file(symbol) else since - timedelta(LONGEST_MARKET_BREAK_DAYS)
    history = source.call("get_price_history", symbol=symbol, start=start).result
    rows = [row for row in history.rows if (row.get("close") or 0) > 0]
    if not rows:
        raise ToolError(f"It has no prices from {since} on.")
    quotes = quotes_of({row["key"]: row["close"] for row in rows}, history.values.get("currency"))
    quotes.from_file, quotes.is_sample = history.source.provider == "file", history.source.sample
    quotes.notes = notes + of_kind(history.notes, "suspect", "sample", "stale", "capped", "guessed_column")
    if with_splits:
        quotes.splits = _splits(source, symbol, history)
        adjustment = np.array([row.get("adj_close") for row in rows], float) / quotes.closes
        quotes.dividend_days = quotes.days[1:][adjustment[1:] > adjustment[:-1] * 1.0005]
    return quotes


def fetch_rates(source: DataSource, own: str, home: str, since: date) -> Quotes:
    return fetch_quotes(source, f"{own}{home}=X", since, with_splits=False)


def _splits(source: DataSource, symbol: str, history: Result) -> dict[int, float] | None:
    if history.source.provider == "file":
        return None
    if history.source.sample:
        ratios = history.values.get("splits", {})
    else:
        try:
            ratios = {row["key"]: row["ratio"] for row in source.call("get_splits", symbol=symbol).result.rows}
        except ToolError:
            return None
    return {date.fromisoformat(day[:10]).toordinal(): ratio for day, ratio in sorted(ratios.items()) if ratio}


def _ticker_of(source: DataSource, isin: str) -> str:
    try:
        return str(source.call("search_symbols", query=isin).result.rows[0]["key"])
    except (ToolError, IndexError):
        raise ToolError("No ticker was found for this ISIN.") from None
