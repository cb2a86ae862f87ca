"""American options on a binomial tree: Broadie and Detemple's (1996) Black–Scholes last step, extrapolated."""

from __future__ import annotations

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sandbox.quant.errors import Array, QuantError, positive
from sandbox.quant.european import VOLATILITY_HINT, black_scholes, checked_contract, impossible_price

STEPS = 2_000
LOWEST_VOLATILITY = 1e-3
LARGEST_DEVIATION = 10.0


def american_option(
    kind: str, spot: float, strike: float, years: float, rate: float, volatility: float, dividend_yield: float = 0.0
) -> dict[str, float]:
    """price, delta, gamma, vega, theta and rho of one American "call" or "put", in the units of `black_scholes`."""
    european = black_scholes(kind, spot, strike, years, rate, volatility, dividend_yield)
    if _never_exercised_early(kind, rate, dividend_yield):
        return european
    volatility_step, rate_step = 0.02 * volatility, 0.001
    volatilities = volatility + volatility_step * np.array([0, 1, -1, 0, 0])
    rates = rate + rate_step * np.array([0, 0, 0, 1, -1])
    price, delta, gamma = american_values(kind, spot, strike, years, rates, volatilities, dividend_yield)
    sign = 1.0 if kind == "call" else -1.0
    exercise = sign * (spot - strike)
    if exercise > 0 and price[0] <= exercise + 1e-12 * strike:
        return {"price": exercise, "delta": sign, "gamma": 0.0, "vega": 0.0, "theta": 0.0, "rho": 0.0}
    # While the option is held, the pricing equation gives theta from the other measures.
    theta = rate * price[0] - (rate - dividend_yield) * spot * delta[0] - 0.5 * (volatility * spot) ** 2 * gamma[0]
    return {
        "price": max(float(price[0]), european["price"]),
        "delta": float(delta[0]),
        "gamma": float(gamma[0]),
        "vega": float(price[1] - price[2]) / (2 * volatility_step),
        "theta": min(float(theta), 0.0),
        "rho": float(price[3] - price[4]) / (2 * rate_step),
    }


def american_implied_volatility(
    kind: str, price: float, spot: float, strike: float, years: float, rate: float, dividend_yield: float = 0.0
) -> float:
    """The yearly volatility at which one American option is worth `price`."""
    checked_contract(kind, spot, strike, years, rate, dividend_yield)

    def value(volatility: float) -> float:
        if _never_exercised_early(kind, rate, dividend_yield):
            return black_scholes(kind, spot, strike, years, rate, volatility, dividend_yield)["price"]
        return american_values(kind, spot, strike, years, rate, volatility, dividend_yield)[0].item()

    highest = min(10.0, 0.9 * LARGEST_DEVIATION / np.sqrt(years))
    floor, ceiling = value(LOWEST_VOLATILITY), value(highest)
    if not floor * (1 + 1e-10) < price < ceiling:
        raise impossible_price(price, floor, ceiling)
    return scipy.optimize.brentq(lambda volatility: value(volatility) - price, LOWEST_VOLATILITY, highest, xtol=1e-7)


def american_values(
    kind: str,
    spot: ArrayLike,
    strike: float,
    years: float,
    rate: ArrayLike,
    volatility: ArrayLike,
    dividend_yield: float,
    steps: int = STEPS,
) -> Array:
    """Three rows, price, delta and gamma, with a column for each scenario of spot, rate and volatility."""
    volatility = positive("volatility", volatility, VOLATILITY_HINT)
    if volatility.max() * np.sqrt(years) > LARGEST_DEVIATION:
        raise QuantError(f"That volatility is too high to price over {years:g} years. {VOLATILITY_HINT}")
    spots, rates, volatilities = (np.reshape(each, (-1, 1)) for each in np.broadcast_arrays(spot, rate, volatility))
    fine, coarse = (
        _tree(kind, spots, strike, years, rates, volatilities, dividend_yield, n) for n in (steps, steps // 2)
    )
    extrapolated = 2 * fine - coarse
    extrapolated[0] = np.maximum(extrapolated[0], (1 if kind == "call" else -1) * (spots[:, 0] - strike))
    return extrapolated


def _never_exercised_early(kind: str, rate: float, dividend_yield: float) -> bool:
    forgone, earned = (dividend_yield, rate) if kind == "call" else (rate, dividend_yield)
    return forgone <= 0 and forgone <= earned


def _tree(
    kind: str,
    spot: Array,
    strike: float,
    years: float,
    rate: Array,
    volatility: Array,
    dividend_yield: float,
    steps: int,
) -> Array:
    """The tree follows the forward, so its probabilities hold at any volatility. It starts from three nodes."""
    sign, interval = (1 if kind == "call" else -1), years / steps
    jump = volatility * np.sqrt(interval)
    growth, discount = np.exp((rate - dividend_yield) * interval), np.exp(-rate * interval)
    up = discount / (1 + np.exp(jump))
    down = discount - up
    levels = spot * np.exp(np.clip(jump * np.arange(-steps - 1, steps + 2), -200, 200))

    def prices(step: int) -> Array:
        return levels[:, steps - 1 - step : steps + step + 4 : 2] * growth**step

    last = prices(steps - 1)
    held = black_scholes(kind, last, strike, interval, rate, volatility, dividend_yield)["price"]
    values = np.maximum(held, sign * (last - strike))
    for step in range(steps - 2, -1, -1):
        exercised = prices(step) - strike if sign > 0 else strike - prices(step)
        values = np.maximum(up * values[:, 1:] + down * values[:, :-1], exercised)
    widths = np.diff(prices(0))
    slopes, span = np.diff(values) / widths, widths.sum(axis=1)
    delta = (slopes * widths[:, ::-1]).sum(axis=1) / span
    return np.array([values[:, 1], delta, 2 * (slopes[:, 1] - slopes[:, 0]) / span])
