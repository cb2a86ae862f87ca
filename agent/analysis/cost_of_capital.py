"""The two inputs to a cost of equity that the market shows: the risk-free rate, and a beta."""

from __future__ import annotations

from contextlib import suppress
from datetime import date, timedelta
from itertools import pairwise
from statistics import StatisticsError, linear_regression

from agent.analysis.data import DataSource
from agent.analysis.histories import fetch_history
from agent.evidence.result import ToolError
from sandbox.forecast.basis import Observed

MARKET = "SPY"
WINDOW = timedelta(days=730)
FEWEST_WEEKS = 40
# Measured betas drift towards 1 (Blume, 1971), so practice keeps two thirds of the distance.
KEPT = 2 / 3
USUAL_BETAS = (0.4, 3.0)


def observe(context: DataSource, symbol: str, currency: str, day: date) -> dict[str, Observed]:
    """`risk_free_rate` and `beta`, as far as they are found. Treasury yields suit amounts in dollars alone."""
    found: dict[str, Observed] = {}
    if currency != "USD":
        return found
    with suppress(ToolError):
        curve = context.call("get_yield_curve", on=day).result.values
        if curve["year_10"] is not None:
            origin = f"The ten-year US Treasury yield on {curve['date']}."
            found["risk_free_rate"] = Observed(value=curve["year_10"], origin=origin)
    with suppress(ToolError, StatisticsError):
        found["beta"] = _beta(context, symbol, day)
    return found


def _beta(context: DataSource, symbol: str, day: date) -> Observed:
    own, market = (fetch_history(context, each, day - WINDOW, day).prices for each in (symbol, MARKET))
    shared = sorted(own.keys() & market.keys())
    weeks = list(pairwise({date.fromisoformat(each[:10]).isocalendar()[:2]: each for each in shared}.values()))
    if len(weeks) < FEWEST_WEEKS:
        raise StatisticsError
    returns = ([prices[end] / prices[start] - 1 for start, end in weeks] for prices in (market, own))
    slope = linear_regression(next(returns), next(returns)).slope
    beta = min(max(1 + KEPT * (slope - 1), USUAL_BETAS[0]), USUAL_BETAS[1])
    limited = f" and limited to {beta:g}" if beta in USUAL_BETAS else ""
    measured = f"{slope:.2f} against {MARKET} over {len(weeks)} weeks to {shared[-1]}"
    return Observed(value=beta, origin=f"{measured}, moved a third of the way to 1{limited}.")
