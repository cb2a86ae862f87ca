"""Rates of return from values and flows by day."""

from __future__ import annotations

import math

import numpy as np

from agent.analysis.portfolio.quotes import Days, Floats

DAYS_IN_YEAR = 365
# The logarithms of growth over the whole span between which a rate is looked for.
_SEARCHED = np.sinh(np.linspace(0, 5, 80))


def money_weighted(days: Days, paid_in: Floats, final_value: float) -> float | None:
    """The yearly rate at which what was paid in grows to the final value, on the last of `days`.

    None where no rate does so, or several do. Only rates with the sign of the gain are considered.
    """
    flows = paid_in.copy()
    flows[-1] -= final_value
    if np.isnan(flows).any():
        return None
    counted = np.abs(flows) > 1e-9
    if not counted.any() or days[counted][0] == days[-1] or not (flows > 0).any():
        return None
    if not (flows[counted] < 0).any():
        return -1.0
    flows, days = flows[counted], days[counted]
    gain, span = -flows.sum(), days[-1] - days[0]
    if abs(gain) < 1e-12 * np.abs(flows).sum():
        return 0.0
    remaining = (days[-1] - days) / span

    def is_short(log_growth: float) -> bool:
        return bool(flows @ np.exp(log_growth * remaining) < 0)

    tried = math.copysign(1, gain) * _SEARCHED
    short = [is_short(each) for each in tried]
    crossings = np.flatnonzero(np.diff(short))
    # A last small payment in, such as a fee, adds a second root near a total loss.
    if len(crossings) != 1 and not (len(crossings) == 2 and gain < 0 and tried[crossings[1]] < -5):
        return None
    near, far = tried[crossings[0]], tried[crossings[0] + 1]
    for _ in range(60):
        middle = (near + far) / 2
        near, far = (middle, far) if is_short(middle) == short[0] else (near, middle)
    yearly = near * DAYS_IN_YEAR / span
    return math.expm1(yearly) if yearly < 50 else None


def yearly(total_return: float, days: int) -> float | None:
    """None for less than a year, over which a yearly rate would be a forecast."""
    return (1 + total_return) ** (DAYS_IN_YEAR / days) - 1 if days >= DAYS_IN_YEAR and total_return >= -1 else None


def volatility(days: Days, returns: Floats) -> float | None:
    """Yearly, from the return up to each day after the first."""
    if len(returns) < 20:
        return None
    return float(returns.std(ddof=1) * math.sqrt(len(returns) * DAYS_IN_YEAR / (days[-1] - days[0])))


def max_drawdown(growth: Floats) -> float:
    return float((growth / np.maximum.accumulate(growth)).min() - 1)
