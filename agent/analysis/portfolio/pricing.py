"""Everything that a portfolio needs from the market: closes, splits and exchange rates."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from agent.analysis.data import DataSource
from agent.analysis.portfolio.quotes import Days, Floats, Quotes, fetch_quotes, fetch_rates
from agent.evidence.result import ToolError
from agent.market.files.transactions import Transaction
from sandbox.vocabulary.notes import Note

MOST_SYMBOLS = 1_000


@dataclass
class Pricing:
    """`failures` gives the reason for each symbol or currency that has no prices."""

    currency: str | None
    quotes: dict[str, Quotes]
    rates: dict[str, Quotes] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    # The currency of the transactions that state none, where it is not each holding's own.
    unstated: str | None = None
    notes: list[Note] = field(default_factory=list)

    def rate(self, currency: str | None, days: Days) -> Floats:
        """What one unit is worth in the portfolio's currency."""
        if currency in (None, self.currency):
            return np.ones(len(days))
        return self.rates[currency].on(days) if currency in self.rates else np.full(len(days), np.nan)

    def currency_of(self, each: Transaction) -> str | None:
        quotes = self.quotes.get(each.symbol)
        return each.currency or (quotes and quotes.currency) or self.unstated


def fetch_pricing(
    source: DataSource, transactions: Sequence[Transaction], currency: str | None, tickers: Mapping[str, str]
) -> Pricing:
    """`transactions` are in order of date. `tickers` names what prices a symbol, where that is not the symbol."""
    since: dict[str, date] = {}
    for each in transactions:
        if each.symbol and each.quantity and each.kind != "split":
            since.setdefault(each.symbol, each.date)
    if len(since) > MOST_SYMBOLS:
        raise ToolError(f"That is {len(since):,} securities, and the limit is {MOST_SYMBOLS:,}. Use a part of them.")
    quotes, failures = source.for_each(
        list(since), lambda own, symbol: fetch_quotes(own, tickers.get(symbol.upper(), symbol), since[symbol])
    )
    stated = list(dict.fromkeys(each.currency for each in transactions if each.currency))
    listed = list(dict.fromkeys(each.currency for each in quotes.values() if each.currency))
    own = next(iter(stated or listed), None)
    pricing = Pricing(currency or own, quotes, failures=failures, unstated=own)
    if len({*stated, *listed}) > 1 and any(not each.currency for each in transactions):
        pricing.notes.append(
            Note(
                f"Where no currency is stated, a holding's transactions are taken to be in the currency that it "
                f"trades in, and others in {own}. Add a Currency column if they are not.",
                "caveat",
            )
        )
    if foreign := [code for code in dict.fromkeys([*stated, *listed]) if code != pricing.currency]:
        home, first = pricing.currency or "", transactions[0].date
        pricing.rates, failed = source.for_each(foreign, lambda own, code: fetch_rates(own, code, home, first))
        pricing.failures |= {code: f"There is no exchange rate to {home}. {why}" for code, why in failed.items()}
        if pricing.rates:
            converted = ", ".join(pricing.rates)
            pricing.notes.append(Note(f"Converted from {converted} to {home} at each day's closing rate.", "caveat"))
    return pricing
