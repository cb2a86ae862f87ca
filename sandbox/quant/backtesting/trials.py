"""The deflated Sharpe ratio, and the count of the variants tried that it rests on.

Bailey and López de Prado, "The Deflated Sharpe Ratio", Journal of Portfolio Management, 2014.
"""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from statistics import NormalDist
from typing import Any, TypedDict

import numpy as np

from sandbox.quant.backtesting.settings import check_number
from sandbox.quant.errors import Array, QuantError
from sandbox.quant.series import NO_MOVEMENT

NORMAL = NormalDist()


class Trial(TypedDict):
    """One variant tried, as JSON can hold it. The same test has the same id, and its Sharpe ratio is yearly."""

    id: str
    sharpe: float | None


_session: ContextVar[tuple[list[Trial], list[Trial]] | None] = ContextVar("trials", default=None)


@contextmanager
def counting_trials(earlier: Iterable[Trial] = ()) -> Iterator[list[Trial]]:
    """Within it, every backtest and sweep counts the earlier trials and each other's. Yields the list of those made."""
    made: list[Trial] = []
    token = _session.set((list(earlier), made))
    try:
        yield made
    finally:
        _session.reset(token)


def trial(description: object, sharpe: float | None) -> Trial:
    """The ratio is the id, since it tells apart prices, dates and Python rules. The description settles a tie."""
    text = f"{description} {None if sharpe is None else round(sharpe, 8)}"
    return {"id": hashlib.sha256(text.encode()).hexdigest()[:16], "sharpe": sharpe}


def counted(made: list[Trial], earlier: Iterable[Trial]) -> list[Trial]:
    """All the distinct trials so far."""
    before, log = _session.get() or ([], [])
    log.extend(made)
    try:
        return list({one["id"]: one for one in (*before, *earlier, *log)}.values())
    except (KeyError, TypeError):
        raise QuantError("earlier_trials must be the `trials` of earlier backtests and sweeps, in one list.") from None


def deflated_sharpe(
    sharpe: float,
    trials: int,
    variance: float,
    observations: int,
    skew: float = 0.0,
    kurtosis: float = 3.0,
    periods: float = 252,
) -> dict[str, Any]:
    """`deflated_sharpe` is the probability that the true ratio beats the best that so many trials would reach by luck.

    `sharpe` and the `variance` of the trials' ratios are yearly, and kurtosis is 3 for a normal distribution. That
    best by luck is `sharpe_threshold` a year, and `threshold` a period.
    """
    check_number("trials", trials, 1, 1e12, whole=True)
    check_number("variance", variance, 0, 1e12)
    check_number("observations", observations, 2, 1e12)
    check_number("periods", periods, 1e-3, 1e9)
    threshold = 0.0
    if trials > 1:
        quantiles = NORMAL.inv_cdf(1 - 1 / trials), NORMAL.inv_cdf(1 - 1 / (trials * math.e))
        threshold = math.sqrt(variance / periods) * (
            (1 - np.euler_gamma) * quantiles[0] + np.euler_gamma * quantiles[1]
        )
    ratio = sharpe / math.sqrt(periods)
    spread = 1 - skew * ratio + (kurtosis - 1) / 4 * ratio**2
    probability = NORMAL.cdf((ratio - threshold) * math.sqrt((observations - 1) / spread)) if spread > 0 else None
    return {"deflated_sharpe": probability, "threshold": threshold, "sharpe_threshold": threshold * math.sqrt(periods)}


def deflation(excess: Array, sharpe: float | None, periods: float, trials: list[Trial]) -> dict[str, Any]:
    """The figures that a result reports, from its excess returns and every trial so far."""
    found: dict[str, Any] = {"trials": len(trials), "deflated_sharpe": None, "sharpe_threshold": None}
    deviation = excess.std()
    if sharpe is None or deviation < NO_MOVEMENT:
        return found
    ratios = [one["sharpe"] for one in trials if one["sharpe"] is not None]
    variance = float(np.var(ratios, ddof=1)) if len(ratios) > 1 else 0.0
    scores = (excess - excess.mean()) / deviation
    squares = scores * scores
    skew, kurtosis = float((squares * scores).mean()), float((squares * squares).mean())
    deflated = deflated_sharpe(sharpe, len(trials), variance, len(excess), skew, kurtosis, periods)
    return found | {name: deflated[name] for name in ("deflated_sharpe", "sharpe_threshold")}
