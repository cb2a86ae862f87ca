"""Risk of symbols and portfolios, with its charts."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from sandbox.chart import Chart, Panel, Series, needs_log_scale
from sandbox.quant import QuantError, portfolio_prices, risk_metrics, value_at_risk
from sandbox.quant.performance import drawdowns
from sandbox.quant.routines.drawing import BLUE, ORANGE, RED, format_axis, heat_map, new_axes
from sandbox.quant.routines.histories import History, aligned, calendar_notes, period_name, window
from sandbox.quant.routines.stills import draw, keys_of
from sandbox.quant.series import simple_returns
from sandbox.quant.tail import METHODS, compounded

MOST_LINES = 12
THIN_TAIL = 10


def tail_risk(
    histories: dict[str, History], weights: dict[str, float] | None, method: str, risk_free_rate: float, **terms: Any
) -> dict[str, Any]:
    common = aligned(histories)
    prices = portfolio_prices(common, weights) if weights else common.iloc[:, 0]
    notes = calendar_notes(histories, prices.index)
    by_method: dict[str, Any] = {method: value_at_risk(prices, method=method, **terms)}
    for other in (each for each in METHODS if each != method):
        try:
            by_method[other] = value_at_risk(prices, method=other, **terms)
        except QuantError as reason:
            by_method[other] = dict.fromkeys(by_method[method])
            notes.append(f"There is no {other} figure. {reason}")
    if (len(prices) - 1) / terms["horizon"] * (1 - terms["confidence"]) < THIN_TAIL:
        notes.append("Fewer than ten separate periods lie beyond the cut-off, so the historical figures are rough.")
    if (by_method["parametric"]["expected_shortfall"] or 0) > 1:
        notes.append(
            "The parametric loss passes 100%, as it ignores compounding. At this horizon use the simulated one."
        )
    beside = risk_metrics(prices, risk_free_rate=risk_free_rate)
    _loss_chart(prices, method, by_method[method], terms["confidence"], terms["horizon"])
    values = by_method[method] | {name: beside[name] for name in ("volatility", "sharpe", "sortino", "max_drawdown")}
    rows = [{"key": name, **by_method[name]} for name in METHODS]
    return {"values": values | window(prices.index), "rows": rows, "notes": notes}


def metrics(
    histories: dict[str, History],
    weights: dict[str, float] | None,
    benchmark: dict[str, History],
    risk_free_rate: float,
) -> dict[str, Any]:
    common = aligned(benchmark | histories)
    market = common[next(iter(benchmark))] if benchmark else None
    held = common[list(histories)]
    if weights:
        held.insert(0, "Portfolio", portfolio_prices(held, weights))
    measured = {name: risk_metrics(held[name], market, risk_free_rate) for name in held}
    headline = next(iter(measured.values())) if weights or len(measured) == 1 else {}
    shares = {name: {"weight": weight} for name, weight in ({"Portfolio": 1.0} | weights).items()} if weights else {}
    rows = [{"key": name, **shares.get(name, {}), **found} for name, found in measured.items()]
    notes = calendar_notes(benchmark | histories, common.index)
    if (common.index[-1] - common.index[0]).days < 360:
        notes.append("The window is under a year, so cagr and the ratios are extrapolated: prefer total_return.")
    if any(found["volatility"] is None for found in measured.values()):
        notes.append("There are too few prices to measure volatility, so it and its ratios are null.")
    drawn = held[["Portfolio"]] if weights and held.shape[1] > 6 else held.iloc[:, :MOST_LINES]
    if not weights and held.shape[1] > MOST_LINES:
        notes.append(f"The charts show the first {MOST_LINES} symbols.")
    subject = drawn.columns[0] if headline else ", ".join(drawn) if drawn.shape[1] <= 4 else f"{drawn.shape[1]} assets"
    drawn = drawn.join(common[[name for name in benchmark if name not in drawn]])
    _growth_charts(subject, drawn, ["Portfolio", *benchmark] if weights else list(drawn))
    return {"values": headline | window(common.index), "rows": rows if len(rows) > 1 else [], "notes": notes}


def correlations(histories: dict[str, History]) -> dict[str, Any]:
    common = aligned(histories)
    matrix = pd.DataFrame({name: simple_returns(common[name], 20, "A correlation") for name in common}).corr()
    pairs = matrix.where(np.triu(np.ones(matrix.shape, bool), 1)).stack().dropna()
    used = window(common.index)
    axes = new_axes(f"Correlation of {used['frequency']} returns", height=min(3 + 0.3 * len(matrix), 7))
    heat_map(axes, matrix, lambda value: f"{value:.2f}", (-1, 1))
    values = {
        "average_correlation": pairs.mean(),
        "highest_correlation": pairs.max(),
        "highest_pair": " and ".join(pairs.idxmax()),
        "lowest_correlation": pairs.min(),
        "lowest_pair": " and ".join(pairs.idxmin()),
    }
    rows = [{"key": name, "correlations": row.tolist()} for name, row in matrix.iterrows()]
    return {"values": values | used, "rows": rows, "notes": calendar_notes(histories, common.index)}


def _loss_chart(prices: pd.Series, method: str, found: dict[str, float], confidence: float, horizon: int) -> None:
    returns = compounded(prices.pct_change().to_numpy()[1:], min(horizon, len(prices) - 1))
    period = period_name(prices.index)
    title = f"{prices.name}: {horizon}-{period} returns and {method} value at risk"
    axes = new_axes(title, "Return", f"Number of {period if horizon == 1 else 'period'}s")
    counts, edges = np.histogram(returns, int(np.clip(1.5 * np.sqrt(len(returns)), 12, 100)))
    beyond = (edges[:-1] + edges[1:]) / 2 < -found["var"]
    axes.bar(edges[:-1], counts, np.diff(edges), align="edge", color=np.where(beyond, RED, BLUE), alpha=0.7)
    axes.axvline(-found["var"], color=ORANGE, label=f"VaR at {confidence * 100:g}%: {found['var']:.2%}")
    shortfall = found["expected_shortfall"]
    axes.axvline(-shortfall, color=RED, linestyle="--", label=f"Expected shortfall: {shortfall:.2%}")
    format_axis(axes.xaxis, "fraction")
    axes.legend(loc="upper right", fontsize=9)


def _growth_charts(subject: str, prices: pd.DataFrame, in_drawdown: list[str]) -> None:
    keys, falls = keys_of(prices.index), drawdowns(prices[in_drawdown])
    growth = [
        Series(name=name, colour=place, values=(100 * prices[name] / prices[name].iloc[0]).tolist())
        for place, name in enumerate(prices)
    ]
    rising = Panel(label="Value", series=growth, rebased=True, log=needs_log_scale(growth))
    draw(Chart(title=f"{subject}: growth of 100", keys=keys, dated=True, panels=[rising]))
    losses = [Series(name=s.name, colour=s.colour, values=falls[s.name].tolist()) for s in growth if s.name in falls]
    falling = Panel(label="Fall from the previous peak", unit="fraction", series=losses)
    draw(Chart(title=f"{subject}: drawdown", keys=keys, dated=True, panels=[falling]))
