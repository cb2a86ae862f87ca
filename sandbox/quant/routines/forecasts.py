"""Simulated prices and forecast volatility, with their charts."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from sandbox.quant import fit_garch, simulate_paths
from sandbox.quant.routines.drawing import BLUE, GREEN, ORANGE, RED, format_axis, labelled, log_scale_if_wide, new_axes
from sandbox.quant.routines.histories import History, calendar_notes, only, window
from sandbox.quant.series import frequency, simple_returns
from sandbox.style import INK, MUTED

FEWEST_RETURNS = 20
MARKET_VOLATILITY = 0.15


def simulate(
    histories: dict[str, History],
    unit: str | None,
    drift: float | None,
    volatility: float | None,
    market: tuple[float, float] | None = None,
    **terms: Any,
) -> dict[str, Any]:
    """With `market`, a risk-free rate and an equity premium, the drift is built from those and not from history."""
    name, days_per_year, notes = next(iter(histories), "Price"), 252, []
    used: dict[str, Any] = {}
    if histories:
        prices = only(histories)
        used, notes = window(prices.index), calendar_notes(histories, prices.index)
        days_per_year = 365 if used["periods_per_year"] == 365 else 252
        if drift is None or volatility is None:
            moves = np.log1p(simple_returns(prices, FEWEST_RETURNS, "Estimating drift and volatility"))
            variance = moves.var() * used["periods_per_year"]
            drift = moves.mean() * used["periods_per_year"] + variance / 2 if drift is None else drift
            volatility = np.sqrt(variance) if volatility is None else volatility
    assert drift is not None and volatility is not None
    if market:
        # An asset that moves less than the stock market cannot have a beta of one, so it earns less of the premium.
        rate, premium = market[0], market[1] * min(1, volatility / MARKET_VOLATILITY)
        used |= {"historical_drift": drift, "risk_free_rate": rate, "risk_premium": premium}
        drift = rate + premium
    outcome = simulate_paths(drift=drift, volatility=volatility, days_per_year=days_per_year, **terms)
    fan, examples, distribution = (outcome.pop(part) for part in ("fan", "examples", "distribution"))
    day_name = "days" if days_per_year == 365 else "trading days"
    _fan_chart(f"{name}: {terms['paths']:,} simulated paths", fan, examples, day_name, unit)
    _final_prices(f"{name}: simulated price after {terms['days']:,} {day_name}", distribution, outcome, terms, unit)
    if terms["target"] is None:
        del outcome["probability_above_target"]
    assumptions = {"drift": drift, "volatility": volatility, "days_per_year": days_per_year}
    shown = fan.iloc[:: -max(1, len(fan) // 12)].iloc[::-1]
    return {
        "values": outcome | {"expected_return": outcome["mean"] / terms["spot"] - 1} | assumptions | used,
        "rows": [{"key": f"day_{day}", "day": day, **row} for day, row in shown.iterrows() if day],
        "notes": notes,
    }


def garch(histories: dict[str, History], distribution: str, horizon: int) -> dict[str, Any]:
    prices = only(histories)
    fit = fit_garch(prices, distribution, horizon)
    past, variances = fit.pop("conditional_volatility"), fit.pop("variance_forecast")
    forecast = np.sqrt(variances * frequency(prices.index)[1])
    notes = calendar_notes(histories, prices.index)
    if not fit.pop("clustering"):
        notes.append(
            "These returns show no significant volatility clustering, so omega, alpha and beta say little, and "
            "long_run_volatility is the sample volatility."
        )
    elif fit["long_run_volatility"] is None:
        notes.append(
            "alpha + beta is 1, so shocks never fade and there is no long-run volatility. Try a longer history."
        )
    elif fit["persistence"] > 0.995:
        notes.append("alpha + beta is close to 1, so long_run_volatility is poorly determined: see sample_volatility.")
    _volatility_chart(f"{prices.name}: GARCH(1,1) volatility", past, forecast, fit["long_run_volatility"])
    rows = [
        {"key": f"step_{n}", "step": n, "variance": variances[n], "volatility": forecast[n]} for n in forecast.index
    ]
    return {"values": fit | window(prices.index), "rows": rows, "notes": notes}


def _fan_chart(title: str, fan: pd.DataFrame, examples: pd.DataFrame, day_name: str, unit: str | None) -> None:
    axes = new_axes(title, f"{day_name.capitalize()} ahead", labelled("Price", unit))
    axes.plot(examples, color=MUTED, linewidth=0.5, alpha=0.3)
    axes.fill_between(fan.index, fan.p05, fan.p95, color=BLUE, alpha=0.15, linewidth=0, label="5th to 95th percentile")
    axes.fill_between(fan.index, fan.p25, fan.p75, color=BLUE, alpha=0.3, linewidth=0, label="25th to 75th percentile")
    axes.plot(fan["median"], color=BLUE, linewidth=2, label="Median")
    axes.axhline(fan["median"].iloc[0], color=INK, linewidth=0.8, linestyle="--", label="Starting price")
    for level, name in (("p05", "5th"), ("median", "Median"), ("p95", "95th")):
        end = (fan.index[-1], fan[level].iloc[-1])
        axes.annotate(f"{name} {_price(end[1])}", end, (4, 0), textcoords="offset points", va="center", fontsize=9)
    low, high = fan.p05.min(), fan.p95.max()
    margin = (high / low) ** 0.08
    log_scale_if_wide(axes, low, high)
    axes.set(xlim=(0, fan.index[-1]), ylim=(low / margin, high * margin))
    axes.legend(loc="upper left", fontsize=9)


def _final_prices(
    title: str, distribution: pd.Series, outcome: dict[str, Any], terms: dict[str, Any], unit: str | None
) -> None:
    low, high = np.interp([0.001, 0.995], distribution, distribution.index)
    wide = high > 100 * low
    edges = np.geomspace(low, high, 61) if wide else np.linspace(low, high, 61)
    shares = np.diff(np.interp(edges, distribution.index, distribution))
    axes = new_axes(title, labelled("Final price", unit) + ", log scale" * bool(wide), "Share of paths")
    losing = (edges[:-1] + edges[1:]) / 2 < terms["spot"]
    axes.bar(edges[:-1], shares, np.diff(edges), align="edge", color=np.where(losing, RED, BLUE), alpha=0.6)
    marks = [
        (terms["spot"], f"Start {_price(terms['spot'])}: {outcome['probability_of_loss']:.1%} end lower", INK, "--"),
        (outcome["p05"], f"5th percentile {_price(outcome['p05'])}", RED, ":"),
        (outcome["median"], f"Median {_price(outcome['median'])}", ORANGE, "-"),
        (outcome["p95"], f"95th percentile {_price(outcome['p95'])}", GREEN, ":"),
    ]
    for price, label, colour, dashes in marks:
        axes.axvline(price, color=colour, linestyle=dashes, label=label)
    axes.set(xscale="log" if wide else "linear", ylim=(0, shares.max() * 1.35))
    format_axis(axes.xaxis)
    format_axis(axes.yaxis, "fraction")
    axes.legend(loc="upper right", fontsize=9, frameon=True, edgecolor="none", framealpha=0.95)


def _volatility_chart(title: str, past: pd.Series, forecast: pd.Series, long_run: float | None) -> None:
    axes = new_axes(title, y_label="Annualised volatility")
    period = (past.index[-1] - past.index[0]) / (len(past) - 1)
    axes.plot(past, color=BLUE, linewidth=1, label="Conditional volatility")
    ahead = [past.index[-1] + step * period for step in forecast.index]
    label = f"Forecast, ending at {forecast.iloc[-1]:.1%}"
    axes.plot(np.array(ahead), forecast, color=ORANGE, linewidth=2.2, marker="o", markevery=[-1], label=label)
    if long_run:
        axes.axhline(long_run, color=INK, linewidth=0.9, linestyle="--", label=f"Long run, {long_run:.1%}")
    axes.set_ylim(0, 1.2 * max(past.max(), forecast.max(), long_run or 0))
    format_axis(axes.yaxis, "fraction")
    axes.legend(fontsize=9, ncols=3, loc="upper center")


def _price(value: float) -> str:
    return f"{value:,.0f}" if value >= 10_000 else f"{value:,.2f}" if value >= 1 else f"{value:.3g}"
