"""The tables of a backtest."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from sandbox.quant.backtesting.outcome import Outcome
from sandbox.quant.backtesting.panel import Rows, blocks
from sandbox.quant.errors import Array
from sandbox.quant.series import NO_MOVEMENT

FALL_COLUMNS = ["depth", "peak", "trough", "recovery", "days"]
ROLLING_YEARS = (1, 3, 5)


def weights(outcome: Outcome) -> pd.DataFrame:
    panel = outcome.account.panel
    held = outcome.book.units[_entries(outcome)] * outcome.account.prices[outcome.rows]
    return pd.DataFrame(held / _divisor(outcome)[:, None], panel.dates[outcome.rows], panel.frame.columns)


def trades(outcome: Outcome) -> pd.DataFrame:
    account, book = outcome.account, outcome.book
    entries, columns = np.nonzero(book.traded)
    rows, amounts = book.rows[entries], book.traded[entries, columns]
    prices = account.prices[rows, columns]
    return pd.DataFrame(
        {
            "date": account.panel.dates[rows],
            "symbol": np.array(account.panel.names)[columns],
            "side": np.where(amounts > 0, "buy", "sell"),
            "quantity": np.abs(amounts) / prices,
            "price": prices,
            "amount": np.abs(amounts),
            "cost": np.abs(amounts) * account.cost,
            "weight": book.units[entries, columns] * prices / _divisor(outcome)[rows - outcome.first],
        }
    )


def borrow_fees(outcome: Outcome) -> float:
    """The sum of each day's fee."""
    account, book = outcome.account, outcome.book
    entries, rows, total = _entries(outcome), np.arange(outcome.first, book.last), 0.0
    for part in blocks(len(rows), book.units.shape[1]):
        fees = account.fees(book.units[entries[part]], book.cash[entries[part]], rows[part], rows[part] + 1)
        total += fees @ account.cash_index[rows[part] + 1]
    return float(total)


def by_period(curves: dict[str, Array], outcome: Outcome, period: str) -> pd.DataFrame:
    panel = outcome.account.panel
    is_end = panel.period_ends(period)[outcome.rows]
    marks = np.unique(np.concatenate([[0], np.flatnonzero(is_end), [len(is_end) - 1]]))
    labels = panel.dates[outcome.rows][marks[1:]].strftime("%Y" if period == "yearly" else "%Y-%m")
    returns = {name: curve[marks[1:]] / curve[marks[:-1]] - 1 for name, curve in curves.items()}
    partial = ~(is_end[marks[1:]] & is_end[marks[:-1]])
    return pd.DataFrame(returns | {"partial": partial}, labels.rename("year" if period == "yearly" else "month"))


def rolling(curves: dict[str, Array], outcome: Outcome) -> pd.DataFrame:
    panel = outcome.account.panel
    ends = np.flatnonzero(panel.period_ends("monthly")[outcome.rows])
    dates = panel.dates[outcome.rows][ends]
    months = dates.year * 12 + dates.month
    table = pd.DataFrame(index=dates)
    for name, curve in curves.items():
        levels = pd.Series(curve[ends], months)
        for years in ROLLING_YEARS:
            table[f"{name}_{years}y"] = (curve[ends] / levels.reindex(months - 12 * years).to_numpy()) ** (
                1 / years
            ) - 1
    return table.dropna(how="all").dropna(axis=1, how="all")


def falls(growth: Array, dates: pd.DatetimeIndex, count: int) -> list[dict[str, Any]]:
    """The deepest falls from a high, each until that high was regained. `days` runs to the end if it never was."""
    depths = growth / np.maximum.accumulate(growth) - 1
    highs = np.flatnonzero(depths > -NO_MOVEMENT)
    deepest, stops = np.minimum.reduceat(depths, highs), np.append(highs[1:], len(growth))
    found = []
    for fall in np.argsort(deepest, kind="stable")[: min(count, int((deepest <= -NO_MOVEMENT).sum()))]:
        peak, stop = highs[fall], stops[fall]
        marks = dates[peak], dates[peak + depths[peak:stop].argmin()], dates[min(stop, len(growth) - 1)]
        since, trough, until = (f"{mark:%Y-%m-%d}" for mark in marks)
        row = float(deepest[fall]), since, trough, until if stop < len(growth) else None, (marks[2] - marks[0]).days
        found.append(dict(zip(FALL_COLUMNS, row, strict=True)))
    return found


def _entries(outcome: Outcome) -> Rows:
    return np.searchsorted(outcome.book.rows, np.arange(outcome.first, outcome.book.last + 1), "right") - 1


def _divisor(outcome: Outcome) -> Array:
    """An account that withdrawals have emptied holds nothing."""
    return np.where(outcome.value > 0, outcome.value, np.inf)
