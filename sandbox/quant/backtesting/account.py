"""What positions are worth as time passes, with interest on cash and fees on what is borrowed."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sandbox.quant.backtesting.panel import Panel, Rows, blocks
from sandbox.quant.backtesting.settings import Terms
from sandbox.quant.errors import Array

DAYS_A_YEAR = 365


@dataclass(frozen=True)
class Book:
    """The account after each close on which anything happened. `units` are of each asset, and `cash` of the cash index.

    `traded` is the signed amount for each asset, and `flows` the money paid in. `last` is the test's final row.
    """

    rows: Rows
    units: Array
    cash: Array
    traded: Array
    flows: Array
    last: int

    @cached_property
    def volume(self) -> Array:
        """All that was bought and sold at each of those closes."""
        return np.concatenate([np.abs(self.traded[part]).sum(axis=1) for part in blocks(*self.traded.shape)])

    def ending_at(self, last: int) -> Book:
        """Without the trades of that close or any later one."""
        kept = self.rows < last
        return Book(self.rows[kept], self.units[kept], self.cash[kept], self.traded[kept], self.flows[kept], last)


class Account:
    """Cash is held as units of an index that grows with interest, so a position's worth is always units times price."""

    def __init__(self, panel: Panel, terms: Terms) -> None:
        self.panel, self.terms = panel, terms
        self.cost = terms.cost_bps / 10_000
        # Nothing is held of an asset before its first price, so any number can stand there.
        self.prices: Array = np.nan_to_num(panel.carried, nan=1.0) if len(panel.gapped) else panel.closes
        self.years = np.diff(panel.days) / DAYS_A_YEAR
        self.rates = np.full(len(panel.days), 0.0)
        if isinstance(terms.cash_rate, pd.Series):
            self.rates = panel.as_known(terms.cash_rate.dropna(), "cash_rate")
        else:
            self.rates += terms.cash_rate
        self.cash_returns = np.expm1(np.log1p(np.nan_to_num(self.rates[:-1])) * self.years)
        self.cash_index = np.append(1.0, np.cumprod(1 + self.cash_returns))

    @cached_property
    def _accrued(self) -> tuple[Array, Array]:
        """The fees so far on one borrowed unit of each asset, and of cash, in units of the cash index."""
        rate = self.terms.borrow_rate * self.years / self.cash_index[1:]
        assets = np.zeros(self.prices.shape)
        for part in blocks(len(rate), len(self.panel.names)):
            fees = self.prices[part] * rate[part, None]
            fees[0] += assets[part.start]
            np.cumsum(fees, axis=0, out=assets[part.start + 1 : part.stop + 1])
        return assets, np.append(0.0, np.cumsum(self.cash_index[:-1] * rate))

    def borrows(self, units: Array, cash: Array) -> bool:
        return bool(self.terms.borrow_rate and units.size and (units.min() < 0 or cash.min() < 0))

    def fees(self, units: Array, cash: Array, since: Rows | int, until: Rows | int) -> Array:
        """What these positions owe for being borrowed between two closes, in units of the cash index."""
        assets, money = self._accrued
        owed = (np.minimum(units, 0) * (assets[since] - assets[until])).sum(axis=-1)
        return owed + np.minimum(cash, 0) * (money[since] - money[until])

    def daily(self, book: Book) -> tuple[Array, Array]:
        """The account's value and its cash at each close, after that day's trades."""
        first, stop = int(book.rows[0]), book.last + 1
        entry = np.repeat(np.arange(len(book.rows)), np.diff(book.rows, append=stop))
        borrows = self.borrows(book.units, book.cash)
        invested, cash = np.empty(len(entry)), book.cash[entry]
        for part in blocks(len(entry), book.units.shape[1]):
            rows = slice(first + part.start, first + part.stop)
            units = book.units.take(entry[part], axis=0)
            invested[part] = np.einsum("ij,ij->i", units, self.prices[rows])
            if borrows:
                cash[part] -= self.fees(units, cash[part], book.rows[entry[part]], np.arange(rows.start, rows.stop))
        cash *= self.cash_index[first:stop]
        return invested + cash, cash
