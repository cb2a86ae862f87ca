"""What each quant tool runs off the web process: JSON in, values and rows out, and figures left open."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt

from sandbox.quant.routines import (
    allocation,
    backtests,
    candles,
    charts,
    factors,
    forecasts,
    options,
    risk,
    stress,
    valuation,
)
from sandbox.quant.routines.stills import description_of
from sandbox.style import MUTED

ROUTINES: dict[str, Callable[..., dict[str, Any]]] = {
    routine.__name__: routine
    for routine in (
        allocation.optimize,
        backtests.run_backtest,
        candles.candlestick,
        charts.heatmap,
        charts.histogram,
        charts.scatter,
        charts.series_chart,
        factors.exposure,
        forecasts.garch,
        forecasts.simulate,
        options.implied,
        options.price,
        options.strategy,
        options.surface,
        risk.correlations,
        risk.metrics,
        risk.tail_risk,
        stress.stress,
        valuation.comparables,
        valuation.dcf,
    )
}


def run(routine: str, arguments: dict[str, Any], footnote: str) -> dict[str, Any]:
    """The footnote, which says where the data came from, goes under every figure.

    `charts` has the description of each figure as JSON, or an empty string for one that is only a picture.
    """
    outcome = ROUTINES[routine](**arguments)
    for number in plt.get_fignums() if footnote else ():
        figure = plt.figure(number)
        if engine := figure.get_layout_engine():  # It would otherwise move the axes over the footnote when drawn.
            engine.execute(figure)
            figure.set_layout_engine("none")
        drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
        figure.text(drawn.x0 / width, (drawn.y0 - 0.08) / height, footnote, va="top", fontsize=8.5, color=MUTED)
    charts = (description_of(plt.figure(number)) for number in plt.get_fignums())
    described = [chart.model_copy(update={"footnote": footnote}).model_dump_json() if chart else "" for chart in charts]
    return outcome | {"charts": described}
