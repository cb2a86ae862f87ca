"""Value at risk and expected shortfall."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd
from scipy.special import ndtri

from sandbox.quant.errors import Array, QuantError
from sandbox.quant.series import simple_returns

METHODS = ("historical", "parametric", "simulated")
FEWEST_RETURNS = 30


def value_at_risk(
    prices: pd.Series,
    confidence: float = 0.95,
    method: str = "historical",
    horizon: int = 1,
    *,
    distribution: str = "normal",
    paths: int = 200_000,
    seed: int = 42,
) -> dict[str, float]:
    """var and expected_shortfall over `horizon` periods of the data, as fractions of value with losses positive.

    The method is "historical", "parametric" or "simulated". The last two fit a "normal" or a "t" distribution.
    """
    if not 0.5 <= confidence < 1:
        raise QuantError(f"The confidence must be from 0.5 to just under 1, not {confidence:g}. Write 95% as 0.95.")
    if method not in METHODS or distribution not in ("normal", "t") or horizon < 1:
        raise QuantError(f"Choose a method from {', '.join(METHODS)}, normal or t, and a horizon of 1 or more.")
    # A percentile needs at least one outcome beyond it.
    in_the_tail = math.ceil(round(1 / (1 - confidence), 6))
    if method == "historical":
        needed = max(FEWEST_RETURNS, in_the_tail + horizon - 1, 5 * horizon)
        returns = simple_returns(prices, needed, f"Historical value at risk at {confidence * 100:g}%")
        return _from_outcomes(compounded(returns.to_numpy(), horizon), confidence)
    observed = simple_returns(prices, FEWEST_RETURNS, "Value at risk").to_numpy()
    if method == "parametric":
        return _from_distribution(observed, confidence, horizon, distribution)
    if paths < 10 * in_the_tail:
        raise QuantError(f"At that confidence a simulation needs at least {10 * in_the_tail:,} paths.")
    return _from_outcomes(_simulated(np.log1p(observed), horizon, distribution, paths, seed), confidence)


def compounded(returns: Array, horizon: int) -> Array:
    """The return over every run of `horizon` periods. The runs overlap."""
    growth = np.concatenate([[0], np.log1p(returns).cumsum()])
    return returns if horizon == 1 else np.expm1(growth[horizon:] - growth[:-horizon])


def _from_outcomes(returns: Array, confidence: float) -> dict[str, float]:
    cut = np.quantile(returns, 1 - confidence)
    return {"var": float(-cut), "expected_shortfall": float(-returns[returns <= cut].mean())}


def _from_distribution(returns: Array, confidence: float, horizon: int, distribution: str) -> dict[str, float]:
    if distribution == "normal":
        centre, scale = returns.mean(), returns.std(ddof=1)
        cut = ndtri(confidence)
        beyond = np.exp(-cut * cut / 2) / np.sqrt(2 * np.pi) / (1 - confidence)
    else:
        from scipy.stats import t

        freedom, centre, scale = _fit_t(returns)
        cut = t.ppf(confidence, freedom)
        beyond = t.pdf(cut, freedom) / (1 - confidence) * (freedom + cut * cut) / (freedom - 1)
    centre, scale = centre * horizon, scale * np.sqrt(horizon)
    return {"var": float(scale * cut - centre), "expected_shortfall": float(scale * beyond - centre)}


def _simulated(log_returns: Array, horizon: int, distribution: str, paths: int, seed: int) -> Array:
    random = np.random.default_rng(seed)
    if distribution == "normal":
        total = random.normal(log_returns.mean() * horizon, log_returns.std(ddof=1) * np.sqrt(horizon), paths)
    else:
        freedom, centre, scale = _fit_t(log_returns)
        total = np.zeros(paths)
        for _ in range(horizon):
            total += centre + scale * random.standard_t(freedom, paths)
    return np.expm1(total.clip(max=100))


def _fit_t(returns: Array) -> tuple[float, float, float]:
    from scipy.stats import t

    size = returns.std()
    freedom, centre, scale = t.fit(returns / size, 5, loc=np.median(returns) / size, scale=0.8)
    if freedom <= 1.2:
        raise QuantError(
            "A Student's t does not fit these returns: too many are zero or extreme. Use the historical method."
        )
    return freedom, centre * size, scale * size
