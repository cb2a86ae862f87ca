"""Mean–variance portfolios, as quadratic programs solved by Clarabel."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import clarabel
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from sandbox.quant.errors import Array, QuantError, finite
from sandbox.quant.series import align, frequency, simple_returns

FEWEST_RETURNS = 20
SLACK = 1e-9


def estimate_moments(prices: pd.DataFrame, shrinkage: bool = False) -> tuple[pd.Series, pd.DataFrame]:
    """The yearly mean and covariance of simple returns on the shared dates of a frame with a column per asset.

    Shrinkage is Ledoit and Wolf's (2004), towards equal variances and no correlation.
    """
    common = align(prices)
    returns = pd.DataFrame({name: simple_returns(common[name], FEWEST_RETURNS, "A covariance") for name in common})
    periods = frequency(common.index)[1]
    covariance = _ledoit_wolf(returns.to_numpy()) if shrinkage else returns.cov().to_numpy()
    return returns.mean() * periods, pd.DataFrame(covariance * periods, returns.columns, returns.columns)


def optimize_portfolio(
    expected_returns: ArrayLike,
    covariance: ArrayLike,
    objective: str = "max_sharpe",
    risk_free_rate: float = 0.0,
    *,
    target_return: float | None = None,
    min_weight: ArrayLike = 0.0,
    max_weight: ArrayLike = 1.0,
) -> dict[str, Any]:
    """The weights, which sum to 1, and their expected_return, volatility and sharpe, from yearly moments.

    The objective is "max_sharpe", "min_variance" or "target_return". A bound is one number, or one for each asset.
    """
    problem = Problem.checked(expected_returns, covariance, min_weight, max_weight)
    if objective == "max_sharpe":
        weights = problem.max_sharpe(risk_free_rate)
    elif objective == "min_variance":
        weights = problem.least_variance()
    elif objective == "target_return" and target_return is not None:
        weights = problem.least_variance(target_return)
    else:
        raise QuantError("Choose the objective max_sharpe, min_variance, or target_return with a target_return.")
    return {
        "weights": pd.Series(weights, problem.names),
        **performance(weights, problem.mean, problem.covariance, risk_free_rate),
    }


def efficient_frontier(
    expected_returns: ArrayLike,
    covariance: ArrayLike,
    *,
    min_weight: ArrayLike = 0.0,
    max_weight: ArrayLike = 1.0,
    points: int = 30,
) -> pd.DataFrame:
    """expected_return and volatility, from the least variance to the highest return that the bounds allow."""
    problem = Problem.checked(expected_returns, covariance, min_weight, max_weight)
    targets = np.linspace(problem.mean @ problem.least_variance(), problem.highest_return(), points)
    curve = [performance(problem.least_variance(target), problem.mean, problem.covariance) for target in targets]
    return pd.DataFrame(curve)[["expected_return", "volatility"]]


def performance(weights: Array, mean: Array, covariance: Array, risk_free_rate: float = 0.0) -> dict[str, float]:
    expected, volatility = float(mean @ weights), float(np.sqrt(weights @ covariance @ weights))
    return {"expected_return": expected, "volatility": volatility, "sharpe": (expected - risk_free_rate) / volatility}


@dataclass(frozen=True)
class Problem:
    names: pd.Index
    mean: Array
    covariance: Array
    lower: Array
    upper: Array

    @classmethod
    def checked(cls, expected_returns: Any, covariance: Any, lower: Any, upper: Any) -> Problem:
        labelled = isinstance(expected_returns, pd.Series)
        names = expected_returns.index if labelled else pd.RangeIndex(len(expected_returns))
        if labelled and isinstance(covariance, pd.DataFrame) and not covariance.index.equals(names):
            covariance = covariance.reindex(index=names, columns=names)
        mean, matrix = finite("expected return", expected_returns), finite("covariance", covariance)
        if matrix.shape != (len(mean), len(mean)) or np.abs(matrix - matrix.T).max() > 1e-8:
            raise QuantError("The covariance must be a symmetric matrix with a row for each expected return.")
        bounds = (bound.reindex(names) if isinstance(bound, pd.Series) else bound for bound in (lower, upper))
        lower, upper = (np.broadcast_to(finite("weight bound", bound), mean.shape) for bound in bounds)
        _check_bounds(lower, upper)
        _check_rank(matrix, names)
        return cls(names, mean, matrix, lower, upper)

    def highest_return(self) -> float:
        """Every asset gets its minimum, and what is left goes to the best assets in turn."""
        order = np.argsort(-self.mean)
        filled = np.minimum((self.upper - self.lower)[order].cumsum(), 1 - self.lower.sum())
        return float(self.mean @ self.lower + self.mean[order] @ np.diff(filled, prepend=0))

    def least_variance(self, target: float | None = None) -> Array:
        size = len(self.mean)
        rows, limits = [np.ones((1, size)), -np.eye(size), np.eye(size)], [np.ones(1), -self.lower, self.upper]
        if target is not None:
            if target > (highest := self.highest_return()) + SLACK:
                raise QuantError(
                    f"A return of {target:.2%} is out of reach: the highest within these bounds is {highest:.2%}. "
                    "Lower the target or widen the bounds."
                )
            rows.append(-self.mean[None])
            limits.append(np.array([-min(target, highest - SLACK)]))
        return self._tidy(_solve(self.covariance, np.vstack(rows), np.concatenate(limits)))

    def max_sharpe(self, risk_free_rate: float) -> Array:
        """The least variance at a fixed excess return, with the weights' sum left free and then scaled to 1."""
        excess = self.highest_return() - risk_free_rate
        if excess <= SLACK:
            subject = "No asset" if self.mean.max() <= risk_free_rate else "No portfolio within these bounds"
            raise QuantError(
                f"{subject} has an expected return above the risk-free rate of {risk_free_rate:.2%} (the best is "
                f"{excess + risk_free_rate:.2%}), so there is no maximum Sharpe portfolio. Use the objective "
                "min_variance, a lower rate, or other assets or dates."
            )
        identity = np.eye(len(self.mean))
        rows = np.vstack(
            [
                (self.mean - risk_free_rate) / excess,
                self.lower[:, None] - identity,
                identity - self.upper[:, None],
                -np.ones(len(self.mean)),
            ]
        )
        scaled = _solve(self.covariance, rows, np.eye(1, len(rows))[0])
        return self._tidy(scaled / scaled.sum())

    def _tidy(self, weights: Array) -> Array:
        """An interior-point solver stops just short of a bound."""
        weights = np.where(weights - self.lower < 1e-7, self.lower, weights)
        return np.where(self.upper - weights < 1e-7, self.upper, weights)


def _solve(covariance: Array, rows: Array, limits: Array) -> Array:
    """Minimise x'Cx where the first row times x equals its limit and each other is at most its own."""
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.max_threads = 1
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-11
    cones = [clarabel.ZeroConeT(1), clarabel.NonnegativeConeT(len(rows) - 1)]
    quadratic = sparse.csc_matrix(np.triu(covariance) / covariance.diagonal().min())
    solver = clarabel.DefaultSolver(
        quadratic, np.zeros(len(covariance)), sparse.csc_matrix(rows), limits, cones, settings
    )
    solution = solver.solve()
    if solution.status not in (clarabel.SolverStatus.Solved, clarabel.SolverStatus.AlmostSolved):
        raise QuantError("No portfolio could be found within these bounds. Widen them, or turn shrinkage on.")
    return np.array(solution.x)


def _check_bounds(lower: Array, upper: Array) -> None:
    count = len(lower)
    if (lower > upper).any():
        cause = "min_weight is above max_weight. Swap them."
    elif upper.sum() < 1 - SLACK:
        enough = np.ceil(1e4 / count) / 1e4
        cause = f"{count} assets at their maximum add up to {upper.sum():.1%}. Raise max_weight to {enough:g} or more."
    elif lower.sum() > 1 + SLACK:
        enough = np.floor(1e4 / count) / 1e4
        cause = f"{count} assets at their minimum add up to {lower.sum():.1%}. Lower min_weight to {enough:g} or less."
    else:
        return
    raise QuantError(f"The weight bounds cannot be met: {cause}")


def _check_rank(covariance: Array, names: pd.Index) -> None:
    if covariance.diagonal().min() <= 0:
        raise QuantError(f"{names[covariance.diagonal().argmin()]} is flat: it has no variance. Leave it out.")
    deviations = np.sqrt(covariance.diagonal())
    correlation = covariance / np.outer(deviations, deviations)
    if np.linalg.eigvalsh(correlation)[0] > 1e-8:
        return
    overlap = np.abs(np.triu(correlation, 1))
    first, second = divmod(int(overlap.argmax()), len(names))
    if overlap[first, second] > 1 - 1e-7:
        cause = f"{names[first]} and {names[second]} move exactly together. Leave one of them out"
    else:
        cause = "one asset is a mix of the others, or there are more assets than returns. Use fewer or a longer history"
    raise QuantError(f"The covariance is singular, so no one portfolio is best: {cause}, or turn shrinkage on.")


def _ledoit_wolf(returns: Array) -> Array:
    count, size = returns.shape
    centred = returns - returns.mean(axis=0)
    sample = centred.T @ centred / count
    target = np.eye(size) * np.trace(sample) / size
    noise = (((centred**2).sum(axis=1) ** 2).mean() - (sample**2).sum()) / count
    distance = ((sample - target) ** 2).sum()
    intensity = min(noise / distance, 1.0) if distance else 0.0
    return intensity * target + (1 - intensity) * sample
