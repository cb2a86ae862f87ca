"""Price series for the tests of the routines, and the results of other libraries on them."""

import json

import numpy as np
import pandas as pd


def reference(shared):
    return json.loads((shared / "quant" / "reference-values.json").read_text())


def sp500():
    from arch.data import sp500

    return sp500.load()["Adj Close"]


def from_returns(returns, frequency="B", start="2015-01-01"):
    levels = 100 * np.cumprod(np.concatenate([[1], 1 + np.asarray(returns)]))
    return pd.Series(levels, pd.date_range(start, periods=len(levels), freq=frequency))


def noise(count, seed=0, size=0.01, mean=0.0, **calendar):
    return from_returns(np.random.default_rng(seed).normal(mean, size, count), **calendar)


def with_moments(mean, covariance, names, count=400):
    """Daily prices whose returns have exactly this yearly mean and sample covariance."""
    draws = np.random.default_rng(0).standard_normal((count, len(mean)))
    draws -= draws.mean(axis=0)
    white = draws @ np.linalg.inv(np.linalg.cholesky(np.cov(draws.T))).T
    returns = white @ np.linalg.cholesky(np.array(covariance) / 252).T + np.array(mean) / 252
    return pd.DataFrame({name: from_returns(column) for name, column in zip(names, returns.T, strict=True)})


def as_csv(prices):
    table = prices.to_frame("Close") if isinstance(prices, pd.Series) else prices
    return table.to_csv(index_label="Date").encode()
