"""The factor exposure of a symbol or a portfolio, with its charts."""

from __future__ import annotations

from typing import Any

import pandas as pd

from sandbox.chart import Chart, Panel, Series
from sandbox.quant import QuantError, portfolio_prices
from sandbox.quant.factors import excess_returns, factor_regression, rolling_loadings
from sandbox.quant.routines.histories import History, aligned, calendar_notes
from sandbox.quant.routines.stills import draw, keys_of
from sandbox.quant.series import frequency

# For each frequency: pandas' period, the number in a year, and how many make a rolling window.
SPACINGS = {"daily": ("D", 252, 252), "weekly": ("W-SAT", 52, 104), "monthly": ("M", 12, 36)}
# A share of a yearly excess return smaller than this is mostly noise.
SMALLEST_SHARED = 0.01


def exposure(
    histories: dict[str, History],
    weights: dict[str, float] | None,
    factors: dict[str, dict[str, float | None]],
    monthly: bool,
    window: int | None,
) -> dict[str, Any]:
    common = aligned(histories)
    prices = portfolio_prices(common, weights) if weights else common.iloc[:, 0]
    spacing = own = frequency(prices.index)[0]
    if spacing not in SPACINGS:
        raise QuantError(f"These prices are {spacing}, and a factor regression needs daily, weekly or monthly ones.")
    if monthly:
        spacing = "monthly"
        last = prices.index[-1]
        # Part of a month must not be set against the factors of all of it. Four days allow for a long weekend.
        if own != "monthly" and last.days_in_month - last.day > 3:
            prices = prices[prices.index < last.replace(day=1)]
    period, per_year, usual_window = SPACINGS[spacing]
    table = pd.DataFrame(factors, dtype=float)
    excess, moves = excess_returns(prices, table.set_axis(pd.to_datetime(table.index)).sort_index(), period)
    values = factor_regression(excess, moves, per_year)
    rows, notes = values.pop("factors"), calendar_notes(histories, common.index)
    can_share = values["excess_return"] >= SMALLEST_SHARED
    rows["share_of_return"] = rows["contribution"] / values["excess_return"] if can_share else None
    values["alpha_share_of_return"] = values["alpha"] / values["excess_return"] if can_share else None
    if not can_share:
        notes.append("The excess return is negative or near zero, so it has no shares. The contributions add up to it.")
    _bar_chart(f"{prices.name}: factor loadings", "Loading", "ratio", rows["loading"])
    parts = pd.concat([rows["contribution"], pd.Series({"alpha": values["alpha"]})])
    _bar_chart(f"{prices.name}: where the excess return came from", "Yearly return", "fraction", parts)
    window = window or usual_window
    if len(excess) > window:
        rolling = rolling_loadings(excess, moves, window)
        rows = rows.assign(latest_loading=rolling.iloc[-1], lowest_loading=rolling.min(), highest_loading=rolling.max())
        lines = [Series(name=n.capitalize(), colour=c, values=rolling[n].tolist()) for c, n in enumerate(rolling)]
        title = f"{prices.name}: loadings over the last {window} {spacing} returns"
        draw(Chart(title=title, keys=keys_of(rolling.index), dated=True, panels=[Panel(label="Loading", series=lines)]))
        values["window"] = window
    else:
        notes.append("The history is no longer than one rolling window, so there are no rolling loadings.")
    span = {"start": f"{excess.attrs['start']:%Y-%m-%d}", "end": f"{excess.index[-1]:%Y-%m-%d}"}
    return {
        "values": values | span | {"frequency": spacing, "periods_per_year": per_year},
        "rows": [{"key": name, **row} for name, row in rows.to_dict("index").items()],
        "notes": notes,
    }


def _bar_chart(title: str, label: str, unit: str, heights: pd.Series) -> None:
    panel = Panel(label=label, unit=unit, series=[Series(name=label, mark="bar", values=heights.tolist())])
    draw(Chart(title=title, keys=[name.capitalize() for name in heights.index], panels=[panel]))
