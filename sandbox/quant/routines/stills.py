"""The still image of a described chart. `static/js/chart` draws the same description on a page."""

from __future__ import annotations

from typing import Any
from weakref import WeakKeyDictionary

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from sandbox.chart import Chart, Panel, Series
from sandbox.quant.routines.drawing import GREEN, RED, category_ticks, format_axis, line_style, side_legend
from sandbox.vocabulary.formatting import brief

MOST_LABELLED_BARS = 16
MOST_DOTS = 30
MOST_DATE_LABELS = 16
# Past this a page would be slow to draw the chart, so it keeps the picture.
MOST_VALUES = 200_000

_descriptions: WeakKeyDictionary[Figure, Chart] = WeakKeyDictionary()


def description_of(figure: Figure) -> Chart | None:
    return _descriptions.get(figure)


def keys_of(dates: pd.Index) -> list[str]:
    return [moment.isoformat(timespec="seconds").removesuffix("T00:00:00") for moment in dates]


def draw(chart: Chart) -> None:
    """Leaves a new figure open."""
    figure = plt.figure(figsize=(8, 3.2 + 1.2 * len(chart.panels)))
    if len(chart.keys) * len(chart.series) <= MOST_VALUES:
        _descriptions[figure] = chart
    layout = {"height_ratios": [panel.height for panel in chart.panels], "hspace": 0.14}
    stack = figure.subplots(len(chart.panels), sharex=True, squeeze=False, gridspec_kw=layout)[:, 0]
    # Bars and candles leave no gaps for the days on which a market was closed.
    by_time = chart.dated and all(series.mark in ("line", "band") for series in chart.series)
    places = pd.to_datetime(chart.keys, format="ISO8601").to_numpy() if by_time else np.arange(len(chart.keys))
    for axes, panel in zip(stack, chart.panels, strict=True):
        for series in panel.series:
            _draw_series(axes, places, series, panel)
        _finish_panel(axes, panel, alone=len(chart.panels) == 1)
    stack[0].set_title(chart.title)
    stack[-1].set_xlabel(chart.key_label)
    if not by_time:
        _label_keys(stack[-1], chart)


def _draw_series(axes: Axes, places: np.ndarray, series: Series, panel: Panel) -> None:
    values, opens, lows, highs = (
        np.array(part, dtype=float) for part in (series.values, series.opens, series.lows, series.highs)
    )
    style: dict[str, Any] = line_style(series.colour) | {"label": series.name}
    if series.mark == "line":
        known = np.flatnonzero(np.isfinite(values))
        far_apart = known.size and (known.size - 1) * len(values) <= MOST_DOTS * np.ptp(known)
        dots, width = ("o", 1.6) if far_apart else ("", 1.3)
        axes.plot(places[known], values[known], marker=dots, linewidth=width, **style)
    elif series.mark == "band":
        axes.fill_between(places, lows, highs, alpha=0.18, linewidth=0, **style)
    elif series.mark == "candle":
        colours = np.where(values >= opens, GREEN, RED).tolist()
        axes.set_xlim(-1, len(places))
        axes.vlines(places, lows, highs, colours, linewidth=min(0.8, 150 / len(places)))
        # A bar that closes where it opened still needs a visible body.
        bottoms, least = np.minimum(opens, values), (highs.max() - lows.min()) / 500
        tops = bottoms + np.maximum(np.abs(values - opens), least)
        axes.vlines(places, bottoms, tops, colours, linewidth=min(300 / len(places), 14))
    else:
        bars = [each for each in panel.series if each.mark == "bar"]
        width = 0.8 / len(bars)
        lefts = places - 0.4 + width * next(place for place, each in enumerate(bars) if each is series)
        # One outline for all the bars draws far faster than a rectangle for each.
        edges = np.column_stack([lefts, lefts + width]).ravel()
        heights = np.column_stack([values, np.full(len(values), np.nan)]).ravel()[:-1]
        axes.stairs(heights, edges, fill=True, color=style["color"], label=series.name, linewidth=0)
        if len(places) * len(bars) <= MOST_LABELLED_BARS and panel.height >= 1:
            _label_bars(axes, lefts + width / 2, values, panel.unit)


def _label_bars(axes: Axes, centres: np.ndarray, values: np.ndarray, unit: str | None) -> None:
    axes.margins(y=0.1)
    for centre, value in zip(centres, values, strict=True):
        if np.isfinite(value):
            offset, side = ((0, -2), "top") if value < 0 else ((0, 1), "bottom")
            text = brief(value, unit, 3)
            axes.annotate(text, (centre, value), offset, textcoords="offset points", ha="center", va=side, fontsize=8)


def _finish_panel(axes: Axes, panel: Panel, alone: bool) -> None:
    axes.set_ylabel(panel.label + ", log scale" * panel.log)
    if panel.log:
        axes.set_yscale("log")
        low, high = axes.get_ylim()
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 1_000 * low else (1,)))
        axes.yaxis.set_minor_formatter(NullFormatter())
    if panel.levels:
        axes.set_yticks(panel.levels)
    format_axis(axes.yaxis, panel.unit)
    # A strip under a main panel has no room for a legend, and its axis names it.
    if panel.height >= 1:
        side_legend(axes)
        if len(panel.series) == 1 and not alone and panel.series[0].mark != "candle":
            axes.legend(fontsize=9)


def _label_keys(axes: Axes, chart: Chart) -> None:
    last = len(chart.keys) - 1
    if chart.key_label:
        ticks = [int(tick) for tick in MaxNLocator(12, integer=True).tick_values(0, last) if 0 <= tick <= last]
    elif chart.dated and last >= MOST_DATE_LABELS:
        ticks = np.linspace(0, last, 6).round().astype(int).tolist()
    else:
        return category_ticks(axes, chart.keys)
    axes.set_xticks(ticks, [chart.keys[tick].replace("T", "\n") for tick in ticks])
