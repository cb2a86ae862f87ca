"""The charts of a backtest and of a sweep."""

from __future__ import annotations

import calendar

import numpy as np
import pandas as pd

from sandbox.chart import GREY, Chart, Panel, Series, needs_log_scale
from sandbox.quant.backtesting.results import Backtest
from sandbox.quant.backtesting.sweep import Sweep
from sandbox.quant.routines.drawing import heat_map, new_axes
from sandbox.quant.routines.stills import draw, keys_of

MOST_BARS = 60


def draw_backtest(subject: str, test: Backtest, benchmark: str) -> None:
    """Growth with drawdown, returns by month, then rolling returns and the account's value where there are any."""
    _growth(f"{subject}: growth of 100 and drawdown", test, benchmark)
    _months(f"{subject}: returns by month", test.monthly["return"])
    years = next((n for n in (3, 1) if test.rolling.get(f"return_{n}y", pd.Series()).count() >= 12), None)
    if years:
        rolling = test.rolling.dropna(subset=f"return_{years}y")
        panel = Panel(label="Yearly return", unit="fraction", series=_pair(rolling, f"return_{years}y", benchmark))
        title = f"{subject}: rolling {years}-year returns"
        draw(Chart(title=title, keys=keys_of(rolling.index), dated=True, panels=[panel]))
    if test["contributions"] or test["withdrawals"]:
        daily = test.daily
        paid = test["initial_value"] + daily["contribution"].cumsum()
        lines = [
            Series(name="Value", values=daily["value"].tolist()),
            Series(name="Paid in, less taken out", colour=GREY, values=paid.tolist()),
        ]
        panels = [Panel(label="Amount", series=lines)]
        draw(Chart(title=f"{subject}: the account's value", keys=keys_of(daily.index), dated=True, panels=panels))


def draw_sweep(subject: str, found: Sweep, names: list[str], benchmark: str) -> None:
    _growth(f"{subject}: the walk forward", found.walk_forward, benchmark)
    grid = found.grid.astype({"sharpe": float})
    varied = [name for name in names if grid[name].nunique() > 1] or names[:1]
    best_of = ", the best for each" * (len(varied) > 2)
    if len(varied) == 1:
        ratios = grid.groupby(varied[0])["sharpe"].max()
        bars = Series(name="Sharpe ratio", mark="bar" if len(ratios) <= MOST_BARS else "line", values=ratios.tolist())
        panels = [Panel(label="Sharpe ratio", unit="ratio", series=[bars])]
        title = f"{subject}: Sharpe ratio by {varied[0]}"
        draw(Chart(title=title, keys=list(map(str, ratios.index)), panels=panels, key_label=varied[0]))
        return
    table = grid.pivot_table("sharpe", varied[0], varied[1], "max")
    axes = new_axes(f"{subject}: Sharpe ratio of the variants{best_of}", varied[1], varied[0])
    heat_map(axes, table, lambda value: f"{value:.2f}", (table.min().min(), table.max().max()), "Blues")


def _growth(title: str, test: Backtest, benchmark: str) -> None:
    growth = _pair(100 * test.daily, "growth", benchmark)
    panels = [
        Panel(label="Value", series=growth, rebased=True, log=needs_log_scale(growth), height=2),
        Panel(label="Drawdown", unit="fraction", series=_pair(test.daily, "drawdown", benchmark), height=0.9),
    ]
    draw(Chart(title=title, keys=keys_of(test.daily.index), dated=True, panels=panels))


def _pair(table: pd.DataFrame, column: str, benchmark: str) -> list[Series]:
    lines = [Series(name="Strategy", values=table[column].tolist())]
    if f"benchmark_{column}" in table:
        lines.append(Series(name=f"{benchmark}, held", colour=1, values=table[f"benchmark_{column}"].tolist()))
    return lines


def _months(title: str, returns: pd.Series) -> None:
    table = returns.groupby([returns.index.str[:4], returns.index.str[5:].astype(int)]).first().unstack()
    table.columns = [calendar.month_abbr[month] for month in table.columns]
    axes = new_axes(title, height=float(np.clip(1.5 + 0.22 * len(table), 2.2, 9)))
    reach = max(float(returns.abs().max()), 0.01)
    heat_map(axes, table, lambda value: f"{value:.1%}", (-reach, reach))
