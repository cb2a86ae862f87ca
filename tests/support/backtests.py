"""Prices for the tests of backtests."""

import numpy as np
import pandas as pd

FREE = {"cost_bps": 0, "borrow_rate": 0}


def walks(days=400, names="ABCD", seed=0, frequency="B"):
    steps = np.random.default_rng(seed).normal(0.0004, 0.015, (days, len(names)))
    return pd.DataFrame(
        100 * np.exp(steps.cumsum(axis=0)), pd.date_range("2019-01-02", periods=days, freq=frequency), list(names)
    )


def with_gaps(prices, seed=0):
    """B has holidays of its own, C starts late and D ends early."""
    prices, days = prices.copy(), len(prices)
    prices.iloc[1 + np.random.default_rng(seed).choice(days - 1, days // 12, replace=False), 1] = np.nan
    prices.iloc[: days // 4, 2] = np.nan
    prices.iloc[2 * days // 3 :, 3] = np.nan
    return prices


def typed(dates=None, **columns):
    """Prices short enough to work by hand: on the given dates, or on weekdays from Monday 8 January 2024."""
    days = len(next(iter(columns.values())))
    index = pd.to_datetime(dates) if dates else pd.bdate_range("2024-01-08", periods=days)
    return pd.DataFrame(columns, index, dtype=float)
