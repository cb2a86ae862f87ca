"""A portfolio's positions, cash and flows at each close, from its first transaction on. NaN is unknown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from agent.analysis.portfolio.cash import Implied, implied_flows
from agent.analysis.portfolio.pricing import Pricing
from agent.analysis.portfolio.quotes import Days, Floats
from agent.analysis.portfolio.shares import Shares, count_shares
from agent.analysis.price_age import LONGEST_MARKET_BREAK_DAYS
from agent.market.files.transactions import KINDS, TRADES, TRANSFERS, Kind, Transaction

Mask = NDArray[np.bool_]
_KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}


class Entries:
    """Transactions as columns, with money in the portfolio's currency at each day's rate."""

    def __init__(self, transactions: Sequence[Transaction], pricing: Pricing, leave_out: Collection[str]) -> None:
        self.transactions = transactions
        self.days: Days = np.array([each.date.toordinal() for each in transactions])
        self._kinds = np.array([_KIND_NUMBERS[each.kind] for each in transactions])
        self.currencies = np.array([pricing.currency_of(each) or "" for each in transactions])
        self.rates = np.ones(len(transactions))
        for code in set(self.currencies.tolist()) - {""}:
            self.rates[self.currencies == code] = pricing.rate(code, self.days[self.currencies == code])
        self.local_amounts = np.array([each.amount for each in transactions], float)
        self.amounts = times(self.local_amounts, self.rates)
        self.fees = times(np.array([each.fee for each in transactions], float), self.rates)
        rows = defaultdict(list)
        # What concerns a holding that is left out, or that the file never shows arriving, is money in or out.
        self.outside = np.zeros(len(transactions), bool)
        for index, each in enumerate(transactions):
            if each.symbol in leave_out or (each.kind == "dividend" and each.symbol and each.symbol not in rows):
                self.outside[index] = True
            elif each.symbol in rows or (each.symbol and each.quantity and each.kind != "split"):
                rows[each.symbol].append(index)
        self.rows: dict[str, Days] = {symbol: np.array(own) for symbol, own in rows.items()}
        self.shares: dict[str, Shares] = {}
        self.units, self.unowned = np.zeros(len(transactions)), np.zeros(len(transactions))
        for symbol, own in self.rows.items():
            quotes = pricing.quotes.get(symbol)
            to_listing = self.rates[own] / pricing.rate(quotes.currency if quotes else None, self.days[own])
            shares = self.shares[symbol] = count_shares(symbol, [transactions[n] for n in own], quotes, to_listing)
            self.units[own], self.unowned[own] = shares.units, shares.unowned

    def of_kind(self, *kinds: Kind) -> Mask:
        return np.isin(self._kinds, [_KIND_NUMBERS[kind] for kind in kinds])


@dataclass
class Position:
    """`rows` are its entries up to the book's end. The rest are by day, and `units` are as its `Shares` count them."""

    rows: Days
    units: Floats
    prices: Floats

    @property
    def values(self) -> Floats:
        return times(self.units, self.prices)


class Book:
    """`worth` is what each entry's shares were worth at that day's close, and `spent` the cash that counts against
    its holding. `flows` is the money and the shares put in, less those taken out."""

    def __init__(self, entries: Entries, pricing: Pricing, start: int, end: int) -> None:
        self.entries, self.pricing = entries, pricing
        self.counted: Mask = entries.days <= end
        self.days = _calendar(entries, pricing, start, end)
        self.at: Days = np.minimum(np.searchsorted(self.days, entries.days), len(self.days) - 1)
        self.worth = np.zeros(len(entries.days))
        self.positions = {s: self._position(s) for s, rows in entries.rows.items() if self.counted[rows[0]]}
        self.invested = sum((each.values for each in self.positions.values()), np.zeros(len(self.days)))
        transfers = entries.of_kind(*TRANSFERS)
        brought = np.where(entries.outside, entries.amounts, times(entries.unowned, entries.amounts))
        self.spent = np.where(transfers, self.worth, brought - entries.amounts)
        self._price_exchanges_of_shares()
        transferred = self.by_day(self.worth, transfers)
        balance = self._balance()
        deposits = self.by_day(entries.amounts, entries.of_kind("deposit"))
        keeps_cash = bool(entries.of_kind("withdrawal").any())
        joined = np.maximum(np.nan_to_num(transferred), 0)
        self.implied: Implied = implied_flows(self.days, balance, deposits, joined, keeps_cash=keeps_cash)
        self.cash = np.round(balance + np.cumsum(self.implied.flows), 8)
        paid = self.by_day(np.where(entries.of_kind("deposit", "withdrawal"), entries.amounts, brought))
        self.flows = paid + transferred + self.implied.flows
        self.values = self.invested + self.cash

    def by_day(self, amounts: Floats, where: Mask | None = None) -> Floats:
        chosen = self.counted if where is None else self.counted & where
        return np.bincount(self.at[chosen], amounts[chosen], len(self.days)).astype(float)

    def date(self, index: int | np.integer) -> date:
        return date.fromordinal(int(self.days[index]))

    def _position(self, symbol: str) -> Position:
        entries, quotes = self.entries, self.entries.shares[symbol].quotes
        rows = entries.rows[symbol][self.counted[entries.rows[symbol]]]
        units = np.cumsum(np.bincount(self.at[rows], entries.units[rows], len(self.days))).astype(float)
        units[np.abs(units) <= 1e-11 * np.abs(entries.units[rows]).max()] = 0
        prices = np.full(len(self.days), np.nan)
        if quotes:
            prices = quotes.on(self.days) * self.pricing.rate(
                quotes.currency or entries.currencies[rows[0]] or None, self.days
            )
        self.worth[rows] = times(entries.units[rows], prices[self.at[rows]])
        return Position(rows, units, prices)

    def _price_exchanges_of_shares(self) -> None:
        """In a merger, the old shares are taken as sold for what the new ones are worth."""
        actions = self.entries.of_kind("corporate_action") & self.counted
        for day in np.unique(self.entries.days[actions]):
            that_day = actions & (self.entries.days == day)
            old, new = that_day & (self.entries.units < 0), that_day & (self.entries.units > 0)
            if old.sum() == 1 and np.isfinite(worth := self.worth[new].sum()):
                self.spent[new] += self.worth[new]
                self.spent[old] -= worth

    def _balance(self) -> Floats:
        """A foreign currency is held from its first deposit or exchange. Until then each amount is converted."""
        entries, converted = self.entries, np.ones(len(self.at), bool)
        balance = np.zeros(len(self.days))
        funded = entries.of_kind("deposit", "exchange")
        for code in set(entries.currencies[funded].tolist()) - {"", self.pricing.currency}:
            own = entries.currencies == code
            own &= entries.days >= entries.days[own & funded][0]
            held = np.cumsum(self.by_day(entries.local_amounts, own)).round(8)
            balance += times(held, self.pricing.rate(code, self.days))
            converted &= ~own
        return balance + np.cumsum(self.by_day(entries.amounts, converted))

    def traded(self) -> Mask:
        return self.entries.of_kind(*TRADES) & ~self.entries.outside


def times(amounts: Floats, prices: Floats) -> Floats:
    """Nothing is worth nothing, even at an unknown price."""
    return np.where(amounts == 0, 0.0, amounts * prices)


def closing_day(entries: Entries, end: date | None) -> int:
    """The day asked for, unless prices stop well before it. Otherwise the last that all holdings' prices reach."""
    asked = end.toordinal() if end else date.max.toordinal()
    counted = entries.days <= asked
    last_entry = int(entries.days[counted][-1])
    reach = [
        int(shares.quotes.days[-1])
        for symbol, shares in entries.shares.items()
        if shares.quotes and abs(shares.units[counted[entries.rows[symbol]]].sum()) > 1e-9
    ]
    if not reach:
        return asked if end else last_entry
    if end:
        return asked if asked <= max(reach) + LONGEST_MARKET_BREAK_DAYS else max(*reach, last_entry)
    if min(reach) < last_entry - LONGEST_MARKET_BREAK_DAYS:
        return max(*reach, last_entry)
    return max(last_entry, *(day for day in reach if day <= min(reach) + LONGEST_MARKET_BREAK_DAYS))


def _calendar(entries: Entries, pricing: Pricing, start: int, end: int) -> Days:
    """Each day with a close or a transaction, and the span's two ends."""
    first = int(entries.days[0])
    marked = np.zeros(end - first + 1, bool)
    closes = [quotes.days for quotes in (*pricing.quotes.values(), *pricing.rates.values())]
    for days in (entries.days, np.array([start, end]), *closes):
        marked[days[(days >= first) & (days <= end)] - first] = True
    return np.flatnonzero(marked) + first
