"""Return and risk of one price history."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from sandbox.quant.series import NO_MOVEMENT, align, checked_prices, frequency, too_short, years_between

FEWEST_RETURNS = 20
FEWEST_OVER_A_YEAR = 4


def risk_metrics(prices: pd.Series, benchmark: pd.Series | None = None, risk_free_rate: float = 0.0) -> dict[str, Any]:
    """total_return, cagr, volatility, sharpe, sortino, calmar, and max_drawdown (negative) with its dates.

    With a benchmark, also beta, alpha and correlation, and everything is measured on the dates that the two share.
    Give adjusted prices. Figures are yearly by the data's own frequency, and one that is undefined is None.
    """
    prices = checked_prices(prices)
    if benchmark is not None:
        both = align({"the asset": prices, "the benchmark": benchmark})
        prices, benchmark = both["the asset"].rename(prices.name), both["the benchmark"]
    years = years_between(prices.index[0], prices.index[-1])
    if len(prices) <= FEWEST_RETURNS and years < 0.9:
        raise too_short(prices, FEWEST_RETURNS + 1, "Measuring risk over less than a year")
    periods = frequency(prices.index)[1]
    values = prices.to_numpy()
    excess = values[1:] / values[:-1] - 1 - risk_free_rate / periods
    growth = float(values[-1] / values[0])
    cagr = growth ** (1 / years) - 1
    worst = _worst_drawdown(prices)
    measurable = len(excess) >= FEWEST_OVER_A_YEAR
    volatility = float(excess.std(ddof=1) * np.sqrt(periods)) if measurable else None
    downside = float(np.sqrt((np.minimum(excess, 0) ** 2).mean() * periods)) if measurable else None
    metrics = {
        "total_return": growth - 1,
        "cagr": cagr,
        "volatility": volatility,
        "sharpe": ratio(excess.mean() * periods, volatility),
        "sortino": ratio(excess.mean() * periods, downside),
        "calmar": ratio(cagr, -worst["max_drawdown"]),
        **worst,
    }
    if benchmark is None:
        return metrics
    market = benchmark.pct_change().to_numpy()[1:] - risk_free_rate / periods
    if not measurable or market.std(ddof=1) < NO_MOVEMENT:
        return metrics | dict.fromkeys(("beta", "alpha", "correlation"))
    beta = float(np.cov(excess, market)[0, 1] / market.var(ddof=1))
    alpha = float((excess.mean() - beta * market.mean()) * periods)
    correlation = ratio(beta * market.std(ddof=1), excess.std(ddof=1))
    return metrics | {"beta": beta, "alpha": alpha, "correlation": correlation}


def drawdowns(prices: Any) -> Any:
    """The fall from the highest price so far, as a negative fraction, of a Series or of each column."""
    return prices / prices.cummax() - 1


def _worst_drawdown(prices: pd.Series) -> dict[str, Any]:
    values, dates = prices.to_numpy(), prices.index
    falls = values / np.maximum.accumulate(values) - 1
    trough = falls.argmin()
    if falls[trough] == 0:
        return {"max_drawdown": 0.0, "drawdown_peak": None, "drawdown_trough": None, "drawdown_recovery": None}
    highs = np.flatnonzero(falls == 0)
    recoveries = highs[highs > trough]
    return {
        "max_drawdown": float(falls[trough]),
        "drawdown_peak": f"{dates[highs[highs < trough][-1]]:%Y-%m-%d}",
        "drawdown_trough": f"{dates[trough]:%Y-%m-%d}",
        "drawdown_recovery": f"{dates[recoveries[0]]:%Y-%m-%d}" if len(recoveries) else None,
    }


def ratio(numerator: float, denominator: float | None) -> float | None:
    return float(numerator / denominator) if denominator and denominator > NO_MOVEMENT else None
