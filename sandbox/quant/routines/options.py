"""Option values, strategies and surfaces, with their charts."""

from __future__ import annotations

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from sandbox.chart import labelled
from sandbox.quant import american_option, black_scholes, implied_volatility, option_strategy, volatility_surface
from sandbox.quant.american import american_implied_volatility, american_values
from sandbox.quant.routines.drawing import (
    BLUE,
    GREEN,
    ORANGE,
    RED,
    format_axis,
    line_style,
    new_axes,
    side_legend,
)
from sandbox.quant.routines.histories import History, only, window
from sandbox.quant.series import simple_returns
from sandbox.quant.strategy import profit_at_expiry, profit_today
from sandbox.quant.surface import volatility_at
from sandbox.style import INK, MUTED

CHART_STEPS = 120
# Below this vega, as a share of the strike, a cent's change in the quote moves the answer by many points.
FAINT_VEGA = 1e-3


def price(style: str, unit: str | None, histories: dict[str, History], **terms: Any) -> dict[str, Any]:
    used = {}
    if histories:
        prices = only(histories)
        used = window(prices.index)
        moves = np.log1p(simple_returns(prices, 20, "Estimating volatility"))
        terms["volatility"] = float(moves.std() * np.sqrt(used["periods_per_year"]))
    european = black_scholes(**terms)
    values = american_option(**terms) if style == "american" else european
    sign, premium = (1 if terms["kind"] == "call" else -1), values["price"]
    intrinsic = max(sign * (terms["spot"] - terms["strike"]), 0.0)
    values = values | {"intrinsic_value": intrinsic, "time_value": premium - intrinsic}
    values["breakeven"] = terms["strike"] + sign * premium
    if style == "american":
        values |= {"european_price": european["price"], "early_exercise_premium": premium - european["price"]}
    _value_chart(style, premium, unit, terms)
    return {"values": values | {"style": style} | terms | used}


def implied(style: str, price: float, **terms: Any) -> dict[str, Any]:
    solve = american_implied_volatility if style == "american" else implied_volatility
    volatility = solve(price=price, **terms)
    measures = (american_option if style == "american" else black_scholes)(volatility=volatility, **terms)
    trials = np.linspace(0.05, 2, 40) * volatility
    if style == "american":
        trials = trials[trials * np.sqrt(terms["years"]) < 10]
        curve = american_values(volatility=trials, steps=CHART_STEPS, **terms)[0]
    else:
        curve = black_scholes(volatility=trials, **terms)["price"]
    axes = new_axes(f"Implied volatility of the {terms['strike']:,g} {terms['kind']}", "Volatility", "Option value")
    axes.plot(trials, curve, color=BLUE, label="Model value")
    axes.plot(volatility, price, "o", color=ORANGE, label=f"Price of {price:,g} implies {volatility:.2%}")
    format_axis(axes.xaxis, "fraction")
    axes.legend()
    faint = measures["vega"] < FAINT_VEGA * terms["strike"]
    return {
        "values": {"implied_volatility": volatility} | measures | {"price": price, "style": style} | terms,
        "notes": ["The price hardly depends on volatility here, so the answer is fragile."] if faint else [],
    }


def strategy(legs: list[dict[str, Any]], **terms: Any) -> dict[str, Any]:
    values = option_strategy(legs, **terms)
    priced, breakevens = values.pop("legs"), values.pop("breakevens")
    strikes = [leg["strike"] for leg in priced if leg["strike"]]
    landmarks = [terms["spot"], *strikes, *breakevens]
    reach = np.exp(min(1.5 * terms["volatility"] * np.sqrt(terms["years"]), 0.5))
    prices = np.union1d(np.linspace(min(landmarks) / reach, max(landmarks) * reach, 200), landmarks)
    final = profit_at_expiry(priced, prices)
    axes = new_axes("Profit and loss of the strategy", "Price of the underlying", "Profit")
    axes.fill_between(prices, final.clip(min=0), color=GREEN, alpha=0.15, linewidth=0)
    axes.fill_between(prices, final.clip(max=0), color=RED, alpha=0.15, linewidth=0)
    axes.plot(prices, final, color=BLUE, linewidth=2, label="At expiry")
    today = profit_today(priced, prices, terms["years"], terms["rate"], terms["dividend_yield"])
    axes.plot(prices, today, color=ORANGE, linestyle="--", label="Today")
    axes.axhline(0, color=INK, linewidth=0.8)
    axes.axvline(terms["spot"], color=MUTED, linestyle=":", label=f"Spot {terms['spot']:,g}")
    if breakevens:
        label = "Breakeven " + ", ".join(f"{level:,.2f}" for level in breakevens[:4])
        axes.plot(breakevens, np.zeros(len(breakevens)), "o", color=INK, label=label)
    axes.legend(fontsize=9)
    return {
        "values": values | {f"breakeven_{n}": level for n, level in enumerate(breakevens, 1)} | terms,
        "rows": [{"key": f"leg_{n}", **leg} for n, leg in enumerate(priced, 1)],
    }


def surface(
    name: str, chain: list[dict[str, Any]], today: str, spot: float, rate: float, dividend_yield: float
) -> dict[str, Any]:
    listed = pd.DataFrame(chain)
    listed["days"] = (pd.to_datetime(listed.expiry) - pd.Timestamp(today)).dt.days
    found = volatility_surface(listed.assign(years=listed.days / 365), spot, rate, dividend_yield)
    smiles = dict(iter(found["quotes"].groupby("expiry")))
    rows = [_smile_row(expiry, smile, spot) for expiry, smile in smiles.items()]
    if len(smiles) > 1:
        _surface_chart(f"{name}: implied volatility surface", list(smiles.values()))
    axes = new_axes(f"{name}: implied volatility by strike", "Strike, as a share of spot", "Implied volatility")
    for index, (expiry, smile) in enumerate(smiles.items()):
        axes.plot(smile.moneyness, smile.volatility, marker=".", label=expiry, **line_style(index))
    format_axis(axes.xaxis, "fraction")
    format_axis(axes.yaxis, "fraction")
    side_legend(axes) if len(smiles) > 1 else axes.legend(title="Expiry")
    priced = [row for row in rows if row["atm_volatility"]]
    monthly = min(priced, key=lambda row: abs(row["days"] - 30), default={})
    values = {"atm_volatility": monthly.get("atm_volatility"), "atm_expiry": monthly.get("key"), "quotes": len(chain)}
    values |= {"quotes_used": len(found["quotes"]), "quotes_dropped": sum(found["dropped"].values())}
    return {"values": values | {f"dropped_{why}": n for why, n in found["dropped"].items() if n}, "rows": rows}


def _smile_row(expiry: str, smile: pd.DataFrame, spot: float) -> dict[str, Any]:
    forward = smile.forward.iloc[0]
    low, high = volatility_at(smile, 0.9 * spot), volatility_at(smile, 1.1 * spot)
    return {
        "key": expiry,
        "days": smile.days.iloc[0],
        "forward": forward,
        "atm_volatility": volatility_at(smile, forward),
        "volatility_90": low,
        "volatility_110": high,
        "skew": low - high if low and high else None,
        "quotes": len(smile),
    }


def _surface_chart(title: str, smiles: list[pd.DataFrame]) -> None:
    everything = pd.concat(smiles)
    grid = np.linspace(everything.moneyness.min(), everything.moneyness.max(), 40)
    heights = np.array([np.interp(grid, smile.moneyness, smile.volatility, np.nan, np.nan) for smile in smiles])
    across, days = np.meshgrid(grid, [smile.days.iloc[0] for smile in smiles])
    axes: Any = plt.figure(figsize=(8, 6)).add_subplot(projection="3d", computed_zorder=False)
    if np.isfinite(heights[1:, 1:] + heights[:-1, :-1] + heights[1:, :-1] + heights[:-1, 1:]).any():
        axes.plot_surface(across, days, heights, cmap="viridis", alpha=0.9, linewidth=0)
    axes.scatter(everything.moneyness, everything.days, everything.volatility, s=3, color=INK)
    axes.set(title=title, xlabel="Strike, as a share of spot", ylabel="Days to expiry", zlabel="Implied volatility")
    format_axis(axes.xaxis, "fraction")
    format_axis(axes.zaxis, "fraction")
    axes.locator_params(nbins=5)
    axes.xaxis.labelpad = axes.yaxis.labelpad = axes.zaxis.labelpad = 9
    axes.view_init(24, -55)
    axes.set_box_aspect((4, 4, 2.6), zoom=0.92)


def _value_chart(style: str, premium: float, unit: str | None, terms: dict[str, Any]) -> None:
    spot, strike, kind = terms["spot"], terms["strike"], terms["kind"]
    reach = np.exp(min(2 * terms["volatility"] * np.sqrt(terms["years"]), 0.6))
    spots = np.union1d(np.linspace(min(spot, strike) / reach, max(spot, strike) * reach, 60), [strike])
    varied: dict[str, Any] = terms | {"spot": spots}
    curve = american_values(steps=CHART_STEPS, **varied)[0] if style == "american" else black_scholes(**varied)["price"]
    title = f"{style.capitalize()} {kind}, strike {strike:,g}: value against the underlying"
    axes = new_axes(title, labelled("Price of the underlying", unit), labelled("Option value", unit))
    axes.plot(spots, curve, color=BLUE, linewidth=2, label="Today")
    payoff = np.maximum(spots - strike if kind == "call" else strike - spots, 0)
    axes.plot(spots, payoff, color=MUTED, linestyle="--", label="At expiry")
    axes.plot(spot, premium, "o", color=ORANGE, label=f"{premium:,.2f} at a spot of {spot:,.2f}")
    axes.legend()
