"""An account's daily values and time-weighted returns, and the measures taken from them."""

from __future__ import annotations

from typing import Any

import numpy as np

from sandbox.quant.backtesting.account import Account, Book
from sandbox.quant.errors import Array
from sandbox.quant.performance import FEWEST_OVER_A_YEAR, ratio


class Outcome:
    """`growth` is 1 at the first close, so the cost of the first purchase falls in the first day's return."""

    def __init__(self, account: Account, book: Book) -> None:
        self.first = int(book.rows[0])
        value, cash = account.daily(book)
        flows = np.zeros(len(value))
        flows[book.rows - self.first] = book.flows
        lost = value <= flows if book.flows.any() else value <= 0
        # Trading also stops early when what is left would not pay for closing the positions.
        lost[-1] |= book.last < len(account.prices) - 1 and value[-1] != 0
        self.is_ruined = bool(lost.any())
        if self.is_ruined:
            count = int(lost.argmax())
            book = book.ending_at(self.first + count)
            value, cash, flows = (np.append(column[:count], 0.0) for column in (value, cash, flows))
        self.account, self.book, self.rows = account, book, slice(self.first, book.last + 1)
        self.value, self.cash, self.flows = value, cash, flows
        steps = (value[1:] - flows[1:]) / value[:-1]
        steps[0] *= self.value[0] / account.terms.initial
        self.returns = steps - 1
        self.growth = np.append(1.0, np.cumprod(steps)) if book.flows.any() else self.value / account.terms.initial
        self.growth[0] = 1.0
        self.excess = self.returns - account.cash_returns[self.first : book.last]

    def turnover(self, years: float) -> float:
        """Half of all buying and selling after the first purchase, as a share of the account, in a year."""
        at = self.book.rows[1:] - self.first
        worth = np.maximum(self.value[at], self.value[at] - self.flows[at])
        return float((self.book.volume[1:] / worth).sum() / 2 / years)


def measures(growth: Array, returns: Array, excess: Array, years: float, periods: float) -> dict[str, Any]:
    """Defined as in `risk_metrics`, with what cash earned in each period as the risk-free rate."""
    measurable = len(returns) >= FEWEST_OVER_A_YEAR
    with np.errstate(over="ignore"):
        cagr = float(growth[-1] ** (1 / years) - 1)
    return {
        "growth": float(growth[-1]),
        "cagr": cagr,
        "volatility": yearly_deviation(returns, periods) if measurable else None,
        "sharpe": sharpe_ratio(excess, periods) if measurable else None,
        "max_drawdown": float((growth / np.maximum.accumulate(growth)).min() - 1),
    }


def sharpe_ratio(excess: Array, periods: float) -> float | None:
    return ratio(excess.sum() / len(excess) * periods, yearly_deviation(excess, periods))


def yearly_deviation(returns: Array, periods: float) -> float:
    centred = returns - returns.sum() / len(returns)
    return float(np.sqrt(centred @ centred / (len(returns) - 1) * periods))
