"""European options under Black–Scholes–Merton, and the volatility that a price implies."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from sandbox.quant.errors import Array, QuantError, finite, positive

MEASURES = ("price", "delta", "gamma", "vega", "theta", "rho")
ROOT_TWO_PI = np.sqrt(2 * np.pi)
VOLATILITY_HINT = "Give a yearly fraction, such as 0.2 for 20%."
# Small enough that a block's temporaries stay in the processor's cache.
BLOCK = 8_192


def black_scholes(
    kind: ArrayLike,
    spot: ArrayLike,
    strike: ArrayLike,
    years: ArrayLike,
    rate: ArrayLike,
    volatility: ArrayLike,
    dividend_yield: ArrayLike = 0.0,
) -> dict[str, Any]:
    """price, delta, gamma, vega, theta and rho of a European "call" or "put". Any argument may be an array.

    The rate and the yield are continuous. Vega and rho are per 1.00, and theta is per year.
    """
    contract = checked_contract(kind, spot, strike, years, rate, dividend_yield)
    measures = _by_block(_measures, [*contract, positive("volatility", volatility, VOLATILITY_HINT)], len(MEASURES))
    return dict(zip(MEASURES, measures, strict=True))


def implied_volatility(
    kind: ArrayLike,
    price: ArrayLike,
    spot: ArrayLike,
    strike: ArrayLike,
    years: ArrayLike,
    rate: ArrayLike,
    dividend_yield: ArrayLike = 0.0,
) -> Any:
    """The yearly volatility at which a European option is worth `price`. Any argument may be an array.

    A price that no volatility gives is NaN in an array, and an error on its own.
    """
    contract = checked_contract(kind, spot, strike, years, rate, dividend_yield)
    quoted = np.asarray(price, dtype=float)
    (volatility,) = _by_block(_implied, [*contract, quoted], 1)
    if np.ndim(volatility) == 0 and np.isnan(volatility):
        sign, spot, strike, years, rate, dividend_yield = contract
        share, cash = spot * np.exp(-dividend_yield * years), strike * np.exp(-rate * years)
        raise impossible_price(float(quoted), max(float(sign * (share - cash)), 0), float(share if sign > 0 else cash))
    return volatility


def impossible_price(price: float, lowest: float, highest: float) -> QuantError:
    return QuantError(
        f"No volatility gives a price of {price:g}: this option must be worth more than {lowest:,.4f} and less than "
        f"{highest:,.4f}. Check the price, spot and strike, or use a fresher quote."
    )


def checked_contract(
    kind: ArrayLike, spot: ArrayLike, strike: ArrayLike, years: ArrayLike, rate: ArrayLike, dividend_yield: ArrayLike
) -> list[Array]:
    """The same terms as arrays, with the kind as 1 for a call and -1 for a put."""
    kinds = np.asarray(kind)
    calls = kinds == "call"
    if not (calls | (kinds == "put")).all():
        raise QuantError('An option\'s kind must be "call" or "put".')
    return [
        np.asarray(2.0 * calls - 1),
        positive("spot price", spot),
        positive("strike", strike),
        positive("time to expiry", years, "Give it in years, such as 0.0822 for 30 days."),
        finite("rate", rate),
        finite("dividend yield", dividend_yield),
    ]


def _by_block(function: Callable[..., Sequence[Array]], arguments: list[Array], outputs: int) -> list[Any]:
    shape = np.broadcast_shapes(*(argument.shape for argument in arguments))
    flat = [np.broadcast_to(argument, shape).reshape(-1) for argument in arguments]
    results = [np.empty(flat[0].size) for _ in range(outputs)]
    for start in range(0, flat[0].size, BLOCK):
        block = slice(start, start + BLOCK)
        for result, part in zip(results, function(*(argument[block] for argument in flat)), strict=True):
            result[block] = part
    return [result.reshape(shape) if shape else result.item() for result in results]


def _measures(
    sign: Array, spot: Array, strike: Array, years: Array, rate: Array, dividend_yield: Array, volatility: Array
) -> tuple[Array, ...]:
    root_years = np.sqrt(years)
    deviation = volatility * root_years
    carry = np.exp(-dividend_yield * years)
    share, cash = spot * carry, strike * np.exp(-rate * years)
    d1 = np.log(share / cash) / deviation + 0.5 * deviation
    delta = sign * carry * ndtr(sign * d1)
    share_leg, cash_leg = spot * delta, sign * cash * ndtr(sign * (d1 - deviation))
    density = share * np.exp(-0.5 * d1 * d1) / ROOT_TWO_PI
    gamma = density / (spot * spot * deviation)
    theta = dividend_yield * share_leg - rate * cash_leg - 0.5 * density * volatility / root_years
    return share_leg - cash_leg, delta, gamma, density * root_years, theta, years * cash_leg


def _implied(
    sign: Array, spot: Array, strike: Array, years: Array, rate: Array, dividend_yield: Array, price: Array
) -> tuple[Array]:
    share, cash = spot * np.exp(-dividend_yield * years), strike * np.exp(-rate * years)
    intrinsic = np.maximum(sign * (share - cash), 0)
    time_value = price - intrinsic
    rounding = np.where(intrinsic > 0, 1e-14, 1e-200) * np.maximum(share, cash)
    solvable = (time_value > rounding) & (time_value < np.minimum(share, cash) * (1 - 1e-14))
    deviation = np.full(price.shape, np.nan)
    moneyness, scaled = -np.abs(np.log(share / cash)), time_value / np.sqrt(share * cash)
    deviation[solvable] = _total_deviation(moneyness[solvable], scaled[solvable])
    return (deviation / np.sqrt(years),)


def _total_deviation(moneyness: Array, target: Array) -> Array:
    """Solve for volatility × √years, given an out-of-the-money price divided by √(forward × strike).

    Halley's method on the logarithm of that price, which is concave in the deviation, starting from a lower bound.
    """
    solved = np.empty(target.shape)
    pending = np.arange(target.size)
    log_target, weight = np.log(target), np.exp(0.5 * moneyness)
    deviation = np.maximum(target * ROOT_TWO_PI, -moneyness / np.sqrt(-2 * log_target))
    for _ in range(100):
        d1 = moneyness / deviation + 0.5 * deviation
        d2 = d1 - deviation
        value = np.maximum(weight * ndtr(d1) - ndtr(d2) / weight, 1e-300)
        slope = weight * np.exp(-0.5 * d1 * d1) / (ROOT_TWO_PI * value)
        newton = (log_target - np.log(value)) / slope
        # Far from the root the correction for curvature is unreliable, so it may at most double Newton's step.
        step = newton / np.maximum(1 + 0.5 * newton * (d1 * d2 / deviation - slope), 0.5)
        deviation = np.maximum(deviation + step, 0.5 * deviation)
        solved[pending] = deviation
        moving = np.abs(step) > 2e-5 * deviation
        if not moving.any():
            break
        if moving.mean() < 0.8:
            state = (pending, moneyness, log_target, weight, deviation)
            pending, moneyness, log_target, weight, deviation = (part[moving] for part in state)
    return solved
