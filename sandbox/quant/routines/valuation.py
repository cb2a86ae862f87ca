"""A discounted cash flow and a set of comparable companies, with their charts."""

from __future__ import annotations

from typing import Any

import matplotlib.pyplot as plt
import pandas as pd

from sandbox.chart import Chart, Panel, Series, labelled
from sandbox.quant import value_dcf
from sandbox.quant.routines import stills
from sandbox.quant.routines.drawing import BLUE, format_axis, heat_map, new_axes
from sandbox.style import INK, MUTED
from sandbox.vocabulary.formatting import brief


def dcf(name: str, currency: str | None, price: float | None, draw: bool, **terms: Any) -> dict[str, Any]:
    values = value_dcf(**terms)
    flows, grid = values.pop("cash_flows"), values.pop("sensitivity")
    if draw:
        _cash_flow_chart(f"{name}: projected free cash flow", flows, currency)
        _sensitivity_chart(labelled(f"{name}: value per share", currency), grid, price)
    return {
        "values": values,
        "rows": [{"key": f"year_{year}", "year": year, **row} for year, row in flows.iterrows()],
        "sensitivity": {"rates": grid.index, "growths": grid.columns, "values": grid.to_numpy()},
    }


def comparables(rows: list[dict[str, Any]], panels: list[dict[str, Any]]) -> dict[str, Any]:
    """Each panel has a field, a title, a unit and the median."""
    figure = plt.figure(figsize=(8, 1 + 2 * (0.9 + 0.22 * len(rows))), layout="constrained")
    figure.suptitle("Comparable companies, with medians dashed")
    for index, panel in enumerate(panels, 1):
        axes = figure.add_subplot(2, 2, index)
        found = [row[panel["field"]] for row in rows]
        bars = axes.barh([row["key"] for row in rows], [value or 0 for value in found], color=BLUE)
        labels = ["n/a" if value is None else brief(value, panel["unit"], 3) for value in found]
        axes.bar_label(bars, labels, padding=3, fontsize=8, bbox={"color": "white", "pad": 0.5})
        axes.axvline(panel["median"], color=MUTED, linestyle="--", linewidth=1, zorder=0.8)
        axes.set_title(panel["title"], fontsize=10)
        axes.invert_yaxis()
        axes.margins(x=0.2)
        axes.grid(False)
        format_axis(axes.xaxis, panel["unit"])
    return {}


def _cash_flow_chart(title: str, flows: pd.DataFrame, currency: str | None) -> None:
    series = [
        Series(name="Free cash flow", mark="bar", values=flows.cash_flow.tolist()),
        Series(name="Present value", mark="bar", colour=1, values=flows.present_value.tolist()),
    ]
    panel = Panel(label=labelled("Cash flow", currency), unit=currency, series=series)
    stills.draw(Chart(title=title, keys=[str(year) for year in flows.index], key_label="Year", panels=[panel]))


def _sensitivity_chart(title: str, grid: pd.DataFrame, price: float | None) -> None:
    against = f"\nBlue is above the price of {price:,.2f}, red below" if price else ""
    axes = new_axes(title, f"Terminal growth{against}", "Discount rate", height=4)
    centre = price or grid.iloc[2, 2]
    reach = 1.3 * (grid - centre).abs().max().max()
    table = grid.rename(index=lambda rate: brief(rate, "fraction"), columns=lambda rate: brief(rate, "fraction"))
    limits = (centre - reach, centre + reach)
    heat_map(axes, table, lambda value: f"{value:,.2f}" if abs(value) < 1e5 else brief(value, digits=4), limits)
    axes.add_patch(plt.Rectangle((1.5, 1.5), 1, 1, fill=False, edgecolor=INK, linewidth=1.5))
