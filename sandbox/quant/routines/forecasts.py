"""Simulated prices and forecast volatility, with their charts."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from sandbox.chart import GREY, Chart, Panel, Series, labelled, needs_log_scale
from sandbox.quant import fit_garch, simulate_paths
from sandbox.quant.routines.drawing import BLUE, GREEN, ORANGE, RED, format_axis, new_axes
from sandbox.quant.routines.histories import History, calendar_notes, only, window
from sandbox.quant.routines.stills import draw, keys_of
from sandbox.quant.series import frequency, simple_returns
from sandbox.style import INK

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
    fan, distribution = outcome.pop("fan"), outcome.pop("distribution")
    del outcome["examples"]
    day_name = "days" if days_per_year == 365 else "trading days"
    _fan_chart(f"{name}: {terms['paths']:,} simulated paths", fan, day_name, unit)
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


def _fan_chart(title: str, fan: pd.DataFrame, day_name: str, unit: str | None) -> None:
    series = [
        Series(name="5th to 95th percentile", mark="band", colour=5, lows=fan.p05.tolist(), highs=fan.p95.tolist()),
        Series(name="25th to 75th percentile", mark="band", lows=fan.p25.tolist(), highs=fan.p75.tolist()),
        Series(name="Median", values=fan["median"].tolist()),
    ]
    panel = Panel(label=labelled("Price", unit), unit=unit, series=series, log=needs_log_scale(series))
    days = [f"{day:g}" for day in fan.index]
    draw(Chart(title=title, keys=days, key_label=f"{day_name.capitalize()} ahead", panels=[panel]))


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
    # No calendar of future trading days is known, so the forecast's steps are spaced as the past's were on average.
    period = (past.index[-1] - past.index[0]) / (len(past) - 1)
    ahead = pd.DatetimeIndex([past.index[-1] + step * period for step in forecast.index])
    keys = keys_of(past.index) + keys_of(ahead.normalize() if period.days else ahead)
    name = f"Forecast (dates approximate), ending at {forecast.iloc[-1]:.1%}"
    series = [
        Series(name="Conditional volatility", values=[*past, *[None] * len(forecast)]),
        Series(name=name, colour=1, values=[*[None] * len(past), *forecast]),
    ]
    if long_run:
        series.append(Series(name=f"Long run, {long_run:.1%}", colour=GREY, values=[long_run] * len(keys)))
    panel = Panel(label="Annualised volatility", unit="fraction", series=series)
    draw(Chart(title=title, keys=keys, dated=True, panels=[panel]))


def _price(value: float) -> str:
    return f"{value:,.0f}" if value >= 10_000 else f"{value:,.2f}" if value >= 1 else f"{value:.3g}"
