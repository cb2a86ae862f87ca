"""A position in European options of one expiry, and in their underlying."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.quant.errors import Array, QuantError
from sandbox.quant.european import MEASURES, black_scholes

Leg = Mapping[str, Any]


def option_strategy(
    legs: Sequence[Leg], spot: float, years: float, rate: float, volatility: float, dividend_yield: float = 0.0
) -> dict[str, Any]:
    """net_cost, max_profit and max_loss (None if unlimited), breakevens, the Greeks, and the priced legs.

    A leg has a kind ("call", "put" or "stock"), a quantity in shares (negative if sold), a strike, and optionally its
    own premium and volatility. Profit is at expiry, before interest and dividends.
    """
    if not legs:
        raise QuantError("A strategy needs at least one leg.")
    priced = [_priced(leg, spot, years, rate, volatility, dividend_yield) for leg in legs]
    kinks = np.array(sorted({0.0, *(leg["strike"] for leg in priced if leg["strike"])}))
    profits = np.round(profit_at_expiry(priced, kinks), 10)
    final_slope = round(sum(leg["quantity"] for leg in priced if leg["kind"] != "put"), 10)
    return {
        "net_cost": sum(leg["quantity"] * leg["premium"] for leg in priced),
        "max_profit": None if final_slope > 0 else float(profits.max()),
        "max_loss": None if final_slope < 0 else float(-profits.min()),
        "breakevens": _breakevens(kinks, profits, final_slope),
        **{greek: sum(leg[greek] for leg in priced) for greek in MEASURES[1:]},
        "legs": priced,
    }


def profit_at_expiry(priced: Sequence[Leg], prices: ArrayLike) -> Array:
    prices = np.asarray(prices, dtype=float)
    profit = np.zeros(prices.shape)
    for leg in priced:
        gain = prices - (leg["strike"] or 0)
        profit += leg["quantity"] * (np.maximum(-gain if leg["kind"] == "put" else gain, 0) - leg["premium"])
    return profit


def profit_today(priced: Sequence[Leg], prices: Array, years: float, rate: float, dividend_yield: float) -> Array:
    profit = np.zeros(prices.shape)
    for leg in priced:
        terms = (leg["strike"], years, rate, leg["volatility"], dividend_yield)
        value = prices if leg["kind"] == "stock" else black_scholes(leg["kind"], prices, *terms)["price"]
        profit += leg["quantity"] * (value - leg["premium"])
    return profit


def _priced(leg: Leg, spot: float, years: float, rate: float, volatility: float, dividend_yield: float) -> Leg:
    kind, quantity = leg["kind"], leg.get("quantity", 1)
    terms: dict[str, Any] = {"strike": None, "volatility": None}
    if kind == "stock":
        measures = dict.fromkeys(MEASURES, 0.0) | {"price": spot, "delta": 1.0}
    elif leg.get("strike") is None:
        raise QuantError(f"The {kind} leg needs a strike.")
    else:
        terms = {
            "strike": leg["strike"],
            "volatility": volatility if leg.get("volatility") is None else leg["volatility"],
        }
        measures = black_scholes(kind, spot, terms["strike"], years, rate, terms["volatility"], dividend_yield)
    premium = measures["price"] if leg.get("premium") is None else leg["premium"]
    greeks = {greek: quantity * measures[greek] for greek in MEASURES[1:]}
    return {"kind": kind, "quantity": quantity, **terms, "premium": premium, **greeks}


def _breakevens(kinks: Array, profits: Array, final_slope: float) -> list[float]:
    """Profit is a straight line between strikes, so each root is exact."""
    roots = set()
    for (left, before), (right, after) in pairwise(zip(kinks, profits, strict=True)):
        if before != after and before * after <= 0:
            roots.add(round(float(left + (right - left) * before / (before - after)), 10))
    if final_slope and profits[-1] * final_slope <= 0:
        roots.add(round(float(kinks[-1] - profits[-1] / final_slope), 10))
    return sorted(roots - {0.0})
