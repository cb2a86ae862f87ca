"""Charts of stored evidence. A series is a dict of its name, label, unit and points (a value by key)."""

from __future__ import annotations

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from sandbox.quant import QuantError
from sandbox.quant.routines.drawing import (
    BLUE,
    ORANGE,
    category_ticks,
    format_axis,
    heat_map,
    labelled,
    line_style,
    log_scale_if_wide,
    new_axes,
    side_legend,
)
from sandbox.style import INK
from sandbox.vocabulary.formatting import brief
from sandbox.vocabulary.periods import Period, label_periods

Series = dict[str, Any]
MOST_PANELS = 4
MOST_BARS = 600


def series_chart(kind: str, title: str, series: list[Series], dated: bool, rebase: bool) -> dict[str, Any]:
    """Series in different units, or different currencies, never share an axis: each unit has its own panel."""
    table = _table(series, dated)
    if rebase:
        table = _rebased(table)
        series = [each | {"unit": None, "label": "Start = 100"} for each in series]
    units = list(dict.fromkeys(each["unit"] for each in series))
    if len(units) > MOST_PANELS:
        raise QuantError(f"These fields are in {len(units)} different units. Chart fewer at once, or set rebase.")
    if kind == "bar" and table.size > MOST_BARS:
        raise QuantError(f"{table.size:,} bars would be unreadable. Use a line chart, or last, start or end.")
    figure = plt.figure(figsize=(8, 3 + 1.5 * len(units)))
    panels = figure.subplots(len(units), sharex=True, squeeze=False)[:, 0]
    panels[0].set_title(title)
    for axes, unit in zip(panels, units, strict=True):
        members = [index for index, each in enumerate(series) if each["unit"] == unit]
        for place, index in enumerate(members):
            column, name = table.iloc[:, index], series[index]["name"]
            if kind == "bar":
                width = 0.8 / len(members)
                places = np.arange(len(table)) - 0.4 + width * (place + 0.5)
                bars = axes.bar(places, column, width, label=name, color=line_style(index)["color"])
                if len(table) * len(members) <= 16:
                    axes.bar_label(bars, ["" if np.isnan(v) else brief(v, unit, 3) for v in column], fontsize=8)
            else:
                known = (column if dated else column.reset_index(drop=True)).dropna()
                axes.plot(known, label=name, marker="o" if len(known) <= 30 else "", **line_style(index))
        labels = {series[index]["label"] for index in members}
        axes.set_ylabel(labelled(labels.pop(), unit) if len(labels) == 1 else labelled("Value", unit))
        format_axis(axes.yaxis, unit)
        if rebase and kind == "line":
            log_scale_if_wide(axes, table.min().min(), table.max().max())
        side_legend(axes)
        if len(members) == 1 < len(series):
            axes.legend(fontsize=9)
    if kind == "bar" or not dated:
        category_ticks(panels[-1], [f"{key:%Y-%m-%d}" if dated else key for key in table.index])
    return {"values": {"points": table.count().sum()}}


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


def _rebased(table: pd.DataFrame) -> pd.DataFrame:
    shared = table.dropna()
    if shared.empty or (shared.iloc[0] <= 0).any():
        raise QuantError("Rebasing needs a first row that every series has, with values above zero. Turn rebase off.")
    return 100 * table.loc[shared.index[0] :] / shared.iloc[0]


def _one_unit(series: list[Series]) -> str | None:
    units = {each["unit"] for each in series}
    if len(units) > 1:
        listed = ", ".join(f"{each['name']} in {each['unit'] or 'no stated unit'}" for each in series[:8])
        raise QuantError(f"This chart has one scale, but the fields differ: {listed}. Name fields of one unit.")
    return units.pop()
