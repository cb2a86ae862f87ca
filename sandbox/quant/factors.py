"""Regressions of returns on factors."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from sandbox.quant.errors import Array, QuantError, finite
from sandbox.quant.series import NO_MOVEMENT

FEWEST_RETURNS = 24


def factor_regression(excess: pd.Series, factors: pd.DataFrame, periods_per_year: float = 252) -> dict[str, Any]:
    """Least squares of excess returns on factor returns, over the dates on which all are known.

    Standard errors are Newey and West's (1987), with floor(4 (n/100)^(2/9)) lags and no small-sample correction.
    `factors` in the result has a row for each. Its `contribution`s and `alpha` are yearly and add up to
    `excess_return`, the mean times `periods_per_year`. Its `share_of_variance`s add up to `r_squared`.
    """
    known = pd.concat([excess, factors], axis=1, join="inner").dropna().to_numpy(dtype=float)
    if len(known) < FEWEST_RETURNS:
        raise QuantError(
            f"The history is too short. A regression needs at least {FEWEST_RETURNS} returns on dates that the "
            f"factors have too, and there are {len(known)}. Use an earlier start or a longer file."
        )
    returns, design = finite("return", known[:, 0]), _with_constant(finite("factor", known[:, 1:]))
    if returns.std() < NO_MOVEMENT or np.linalg.matrix_rank(design) < design.shape[1]:
        raise QuantError("These returns never vary, or one factor repeats the others, so no loading can be told.")
    fitted = np.linalg.lstsq(design, returns)[0]
    residuals = returns - design @ fitted
    lags = int(4 * (len(returns) / 100) ** (2 / 9))
    errors = _newey_west(design, residuals, lags)
    t_statistics = np.divide(fitted, errors, out=np.full(len(fitted), np.nan), where=errors > NO_MOVEMENT)
    means = design.mean(axis=0) * periods_per_year
    covariances = (returns - returns.mean()) @ design / len(returns)
    table = {
        "loading": fitted,
        "standard_error": errors,
        "t_statistic": t_statistics,
        "factor_return": means,
        "contribution": fitted * means,
        "share_of_variance": fitted * covariances / returns.var(),
    }
    return {
        "alpha": float(fitted[0] * periods_per_year),
        "alpha_t_statistic": float(t_statistics[0]),
        "r_squared": float(1 - residuals.var() / returns.var()),
        "excess_return": float(returns.mean() * periods_per_year),
        "residual_volatility": float(residuals.std(ddof=design.shape[1]) * np.sqrt(periods_per_year)),
        "observations": len(returns),
        "lags": lags,
        "factors": pd.DataFrame({name: column[1:] for name, column in table.items()}, index=factors.columns),
    }


def rolling_loadings(excess: pd.Series, factors: pd.DataFrame, window: int) -> pd.DataFrame:
    """The loadings over the `window` returns up to each date. The two arguments share their dates, with no gaps."""
    design = _with_constant(factors.to_numpy(dtype=float))

    def in_windows(terms: Array) -> Array:
        sums = np.concatenate([np.zeros_like(terms[:1]), terms.cumsum(axis=0)])
        return sums[window:] - sums[:-window]

    squares = in_windows(design[:, :, None] * design[:, None, :])
    products = in_windows(design * excess.to_numpy(dtype=float)[:, None])
    loadings = (np.linalg.pinv(squares) @ products[:, :, None])[:, 1:, 0]
    return pd.DataFrame(loadings, factors.index[window - 1 :], factors.columns)


def excess_returns(prices: pd.Series, factors: pd.DataFrame, period: str = "D") -> tuple[pd.Series, pd.DataFrame]:
    """Returns over the bill, and the factors over the very same spans. `factors` has a `risk_free` column.

    `period` is pandas' D, W-SAT or M. A price stands for the end of its week or month, since downloads date such a bar
    by its first day. Where a price is missing, the factors are compounded across the gap as the return is.
    """
    factors = factors.dropna()
    # The market is given over the bill, and only whole returns compound.
    grown = (1 + factors.assign(market=factors["market"] + factors["risk_free"])).cumprod()
    levels, closes = (each.groupby(each.index.to_period(period)).last() for each in (grown, prices))
    shared = closes.index.intersection(levels.index).sort_values()
    ends = grown.index.to_series().groupby(grown.index.to_period(period)).last()[shared]
    moves = levels.loc[shared].pct_change().set_axis(pd.DatetimeIndex(ends)).iloc[1:]
    bill = moves.pop("risk_free")
    excess = closes[shared].pct_change().set_axis(pd.DatetimeIndex(ends)).iloc[1:] - bill
    excess.attrs["start"] = ends.iloc[0] if len(ends) else None
    return excess, moves.assign(market=moves["market"] - bill)


def _with_constant(factors: Array) -> Array:
    return np.column_stack([np.ones(len(factors)), factors])


def _newey_west(design: Array, residuals: Array, lags: int) -> Array:
    scores = design * residuals[:, None]
    spread = scores.T @ scores
    for lag in range(1, lags + 1):
        cross = scores[lag:].T @ scores[:-lag]
        spread += (1 - lag / (lags + 1)) * (cross + cross.T)
    inverse = np.linalg.inv(design.T @ design)
    return np.sqrt(np.diag(inverse @ spread @ inverse).clip(0))
