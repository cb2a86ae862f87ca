"""Charts of stored evidence. A series is a dict of its name, label, unit and points (a value by key)."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
import pandas as pd

from sandbox.chart import ChartError, Points, chart_of, labelled
from sandbox.quant import QuantError
from sandbox.quant.routines.drawing import BLUE, ORANGE, format_axis, heat_map, line_style, new_axes, side_legend
from sandbox.quant.routines.stills import draw
from sandbox.style import INK
from sandbox.vocabulary.formatting import brief
from sandbox.vocabulary.periods import Period, label_periods

Series = dict[str, Any]
MOST_BARS = 600


def series_chart(kind: Literal["line", "bar"], title: str, series: list[Series], rebase: bool) -> dict[str, Any]:
    points = [Points(each["name"], each["unit"], each["points"], each["label"]) for each in series]
    try:
        chart = chart_of(title, points, kind, rebase=rebase)
    except ChartError as error:
        raise QuantError(str(error)) from None
    if kind == "bar" and (bars := len(chart.keys) * len(series)) > MOST_BARS:
        raise QuantError(f"{bars:,} bars would be unreadable. Use a line chart, or last, start or end.")
    draw(chart)
    return {"values": {"points": sum(value is not None for each in chart.series for value in each.values)}}


def scatter(title: str, series: list[Series], dated: bool) -> dict[str, Any]:
    """The first series runs across, and the second up."""
    table = _table(series, dated).dropna()
    if len(table) < 2:
        raise QuantError("A scatter chart needs at least two rows that have both values. Check their keys or dates.")
    across, up = table.iloc[:, 0], table.iloc[:, 1]
    x_label, y_label = (labelled(each["name"], each["unit"]) for each in series)
    axes = new_axes(title, x_label, y_label)
    axes.scatter(across, up, s=30 if len(table) < 100 else 8, color=BLUE, alpha=0.9 if len(table) < 100 else 0.4)
    if len(table) <= 30 and not dated:
        for key in table.index:
            axes.annotate(key, (across[key], up[key]), (4, 3), textcoords="offset points", fontsize=8)
    values = {"points": len(table)}
    if len(table) >= 5 and across.nunique() > 1 and up.nunique() > 1:
        slope, correlation = across.cov(up) / across.var(), across.corr(up)
        ends = np.array([across.min(), across.max()])
        label = f"Least squares: slope {slope:.3g}, correlation {correlation:.2f}"
        axes.plot(ends, up.mean() + slope * (ends - across.mean()), color=ORANGE, label=label)
        axes.legend(fontsize=9, frameon=True)
        values |= {"slope": slope, "correlation": correlation}
    format_axis(axes.xaxis, series[0]["unit"])
    format_axis(axes.yaxis, series[1]["unit"])
    return {"values": values}


def histogram(title: str, series: list[Series], dated: bool) -> dict[str, Any]:
    unit, table = _one_unit(series), _table(series, dated)
    edges = np.histogram_bin_edges(table.stack().dropna(), int(np.clip(1.5 * np.sqrt(len(table)), 5, 100)))
    axes = new_axes(title, labelled(series[0]["label"] if len({s["label"] for s in series}) == 1 else "Value", unit))
    for index, each in enumerate(series):
        colour, solid = line_style(index)["color"], 0.8 if len(series) == 1 else 0.45
        axes.hist(table.iloc[:, index].dropna(), edges.tolist(), color=colour, alpha=solid, label=each["name"])
    if len(series) == 1:
        middle = table.iloc[:, 0].median()
        axes.axvline(middle, color=INK, linestyle="--", linewidth=1, label=f"Median {brief(middle, unit, 3)}")
    axes.set_ylabel("Count")
    format_axis(axes.xaxis, unit)
    side_legend(axes)
    return {"values": {"points": table.count().sum()}}


def heatmap(title: str, series: list[Series], dated: bool, monthly: bool) -> dict[str, Any]:
    """Rows against fields or, with `monthly`, one price history's returns by year and month."""
    unit, table = _one_unit(series), _table(series, dated)
    if monthly:
        returns = table.iloc[:, 0].resample("ME").last().pct_change(fill_method=None).dropna()
        if returns.empty:
            raise QuantError("Monthly returns need prices from at least two months. Use an earlier start.")
        unit, table = "fraction", returns.groupby([returns.index.year, returns.index.month]).first().unstack()
        table.columns = [f"{pd.Timestamp(2000, month, 1):%b}" for month in table.columns]
    elif dated:
        table.index = table.index.strftime("%Y-%m-%d")
    low, high = table.min().min(), table.max().max()
    axes = new_axes(labelled(title, unit), height=float(np.clip(1.5 + 0.3 * len(table), 3, 9)))
    reach = max(-low, high)
    limits, colours = ((-reach, reach), "RdBu") if low < 0 else ((low, high), "Blues")
    heat_map(
        axes, table, lambda value: f"{value:.1%}" if unit == "fraction" else brief(value, unit, 3), limits, colours
    )
    return {"values": {"points": table.count().sum()}}


def _table(series: list[Series], dated: bool) -> pd.DataFrame:
    table = pd.concat([pd.Series(each["points"], name=each["name"], dtype=float) for each in series], axis=1)
    if dated:
        table = table.set_axis(pd.to_datetime(table.index, format="ISO8601")).sort_index()
        if all(each.get("as_returns") for each in series):
            table = table.dropna().pct_change().iloc[1:]
    else:
        if all(map(Period.parse, table.index)):
            table = table.sort_index(key=lambda keys: keys.map(Period.parse))
        table = table.rename(index=label_periods)
    if table.empty:
        raise QuantError("These series share too few dates to chart. Check their dates.")
    return table


def _one_unit(series: list[Series]) -> str | None:
    units = {each["unit"] for each in series}
    if len(units) > 1:
        listed = ", ".join(f"{each['name']} in {each['unit'] or 'no stated unit'}" for each in series[:8])
        raise QuantError(f"This chart has one scale, but the fields differ: {listed}. Name fields of one unit.")
    return units.pop()
