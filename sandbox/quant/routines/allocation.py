"""An optimised portfolio, with its frontier and its weights as charts."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from sandbox.chart import Chart, Panel, Series
from sandbox.quant import efficient_frontier, estimate_moments, optimize_portfolio
from sandbox.quant.portfolio import performance
from sandbox.quant.routines.drawing import BLUE, GREEN, ORANGE, format_axis, new_axes
from sandbox.quant.routines.histories import History, aligned, calendar_notes, window
from sandbox.quant.routines.stills import draw
from sandbox.style import MUTED

NAMES = {"max_sharpe": "Maximum Sharpe", "min_variance": "Minimum variance", "target_return": "Target return"}
MOST_NAMED = 25


def optimize(
    histories: dict[str, History],
    current: dict[str, float] | None,
    shrinkage: bool,
    bounds: dict[str, Any],
    **terms: Any,
) -> dict[str, Any]:
    common = aligned(histories)
    mean, covariance = estimate_moments(common, shrinkage)
    best = optimize_portfolio(mean, covariance, **terms, **bounds)
    weights = best.pop("weights")
    assets = pd.DataFrame({"weight": weights, "expected_return": mean, "volatility": np.sqrt(np.diag(covariance))})
    assets["risk_contribution"] = weights * (covariance @ weights) / best["volatility"] ** 2
    name, notes = NAMES[terms["objective"]], calendar_notes(histories, common.index)
    if terms["objective"] == "target_return" and best["expected_return"] > terms["target_return"] + 1e-6:
        notes.append("The minimum-variance portfolio already earns more than the target, so that is the answer.")
    held = None
    if current:
        assets["current_weight"] = pd.Series(current)
        assets["change"] = assets.weight - assets.current_weight
        held = performance(assets.current_weight, mean, covariance, terms["risk_free_rate"])
        best |= {f"current_{field}": value for field, value in held.items()}
        best["turnover"] = assets.change.abs().sum() / 2
    frontier = efficient_frontier(mean, covariance, min_weight=bounds["min_weight"], max_weight=bounds["max_weight"])
    _frontier_chart(frontier, assets, name, best, held)
    _weights_chart(assets, name)
    rows = [{"key": symbol, **row} for symbol, row in assets.iterrows()]
    return {"values": best | window(common.index), "rows": rows, "notes": notes}


def _frontier_chart(
    frontier: pd.DataFrame, assets: pd.DataFrame, name: str, best: dict[str, float], held: dict[str, float] | None
) -> None:
    axes = new_axes("Efficient frontier", "Annualised volatility", "Expected yearly return", height=5)
    axes.plot(frontier.volatility, frontier.expected_return, color=BLUE, linewidth=2, label="Frontier")
    axes.scatter(assets.volatility, assets.expected_return, s=18, color=MUTED, label="Assets")
    for symbol, point in _well_spaced(assets).iterrows():
        axes.annotate(symbol, (point.volatility, point.expected_return), (4, 2), textcoords="offset points", fontsize=8)
    axes.plot(best["volatility"], best["expected_return"], "*", color=ORANGE, markersize=16, label=name)
    if held:
        axes.plot(held["volatility"], held["expected_return"], "D", color=GREEN, markersize=8, label="Current")
    format_axis(axes.xaxis, "fraction")
    format_axis(axes.yaxis, "fraction")
    axes.margins(0.08)
    axes.legend(fontsize=9, frameon=True, markerscale=0.8)


def _well_spaced(assets: pd.DataFrame) -> pd.DataFrame:
    """The assets to name on the chart: the heaviest first, and none whose label would cover another's."""
    points = assets.nlargest(MOST_NAMED, "weight")[["volatility", "expected_return"]]
    label_size = (points.max() - points.min()) * [0.08, 0.04]
    named: list[str] = []
    for symbol, point in points.iterrows():
        if not ((points.loc[named] - point).abs() < label_size).all(axis=1).any():
            named.append(symbol)
    return points.loc[named]


def _weights_chart(assets: pd.DataFrame, name: str) -> None:
    shown = assets.filter(["weight", "current_weight"])
    shown = shown.loc[shown.abs().max(axis=1).nlargest(40).index].sort_values("weight", ascending=False)
    series = [
        Series(name=label, mark="bar", colour=colour, values=shown[field].tolist())
        for field, label, colour in zip(shown, ("Optimised", "Current"), (0, 2), strict=False)
    ]
    panel = Panel(label="Weight", unit="fraction", series=series)
    draw(Chart(title=f"{name} weights", keys=list(shown.index), panels=[panel]))
