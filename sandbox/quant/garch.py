"""GARCH(1,1) with a constant mean (Bollerslev, 1986), fitted by the arch package."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
import pandas as pd

from sandbox.quant.errors import QuantError
from sandbox.quant.series import frequency, name_of, simple_returns

FEWEST_RETURNS = 100
# The 95th percentile of chi-squared with two degrees of freedom, for the test against a constant variance.
CLUSTERING_THRESHOLD = 5.99
INTEGRATED = 0.9999


def fit_garch(prices: pd.Series, distribution: str = "normal", horizon: int = 21) -> dict[str, Any]:
    """mu, omega, alpha, beta and nu for simple returns as fractions, with "normal" or "t" shocks.

    Also persistence, half_life (periods), log_likelihood, `clustering` (whether it beats a constant variance), the
    yearly long_run_, current_, forecast_ and sample_volatility, the yearly `conditional_volatility` by date, and the
    `variance_forecast` for each of the next `horizon` periods.
    """
    if distribution not in ("normal", "t") or horizon < 1:
        raise QuantError('Choose the distribution "normal" or "t", and a horizon of 1 or more.')
    returns = simple_returns(prices, FEWEST_RETURNS, "GARCH")
    if (returns == 0).mean() > 0.5:
        raise QuantError(
            f"{name_of(prices)} is flat in most periods, so GARCH cannot be fitted. Use weekly or monthly prices."
        )
    periods = frequency(returns.index)[1]
    # The optimiser stalls on variances far from 1, so it sees returns scaled by a power of ten.
    scale = 10.0 ** round(-np.log10(returns.std()))
    fit, constant = (_fit(returns.to_numpy() * scale, model, distribution) for model in ("GARCH", "Constant"))
    if fit.convergence_flag or not np.isfinite(fit.params).all():
        raise QuantError(
            f"GARCH found no stable fit for {name_of(prices)}. Look for a wrong price or an unadjusted split, or try "
            "a longer history or the other distribution."
        )
    omega, alpha, beta = (
        float(fit.params["omega"] / scale**2),
        float(fit.params["alpha[1]"]),
        float(fit.params["beta[1]"]),
    )
    persistence = alpha + beta
    clustering = bool(alpha > 1e-3 and 2 * (fit.loglikelihood - constant.loglikelihood) > CLUSTERING_THRESHOLD)
    sample = float(returns.std() * np.sqrt(periods))
    reverts = clustering and persistence < INTEGRATED
    # Without clustering beta is not identified, and omega / (1 - persistence) could be anything.
    long_run = float(np.sqrt(omega / (1 - persistence) * periods)) if reverts else None if clustering else sample
    forecast = fit.forecast(horizon=horizon, reindex=False).variance.to_numpy()[-1] / scale**2
    return {
        "mu": float(fit.params["mu"] / scale),
        "omega": omega,
        "alpha": alpha,
        "beta": beta,
        "nu": float(fit.params["nu"]) if distribution == "t" else None,
        "persistence": persistence,
        "half_life": float(np.log(0.5) / np.log(persistence)) if reverts else None,
        "log_likelihood": float(fit.loglikelihood + len(returns) * np.log(scale)),
        "clustering": clustering,
        "long_run_volatility": long_run,
        "current_volatility": float(np.sqrt(forecast[0] * periods)),
        "forecast_volatility": float(np.sqrt(forecast.mean() * periods)),
        "sample_volatility": sample,
        "conditional_volatility": pd.Series(fit.conditional_volatility / scale * np.sqrt(periods), returns.index),
        "variance_forecast": pd.Series(forecast, pd.RangeIndex(1, horizon + 1, name="step")),
    }


def _fit(returns: np.ndarray, model: Any, distribution: Any) -> Any:
    from arch import arch_model

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return arch_model(returns, vol=model, dist=distribution, rescale=False).fit(disp="off", show_warning=False)
