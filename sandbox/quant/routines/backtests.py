"""A backtest or a sweep for the tool: its figures, one of its tables, its charts and its files."""

from __future__ import annotations

from typing import Any

import pandas as pd

from sandbox.quant import backtest, sweep
from sandbox.quant.backtesting.results import Backtest
from sandbox.quant.backtesting.sweep import Sweep
from sandbox.quant.backtesting.trials import Trial
from sandbox.quant.routines import backtest_charts
from sandbox.quant.routines.histories import History
from sandbox.vocabulary.csv_cells import as_text

MOST_TRADES = 20_000
SAVED = ("daily", "months", "trades", "grid")


def run_backtest(
    histories: dict[str, History],
    benchmark: dict[str, History],
    series: dict[str, dict[str, dict[str, float | None]]],
    options: dict[str, Any],
    grid: dict[str, list[Any]] | None,
    all_listed: str | None,
    earlier_trials: list[Trial],
    table: str | None,
    subject: str,
) -> dict[str, Any]:
    """With no `start` among the options, the test begins no earlier than `all_listed`.

    Asking for a `table` by name gives it alone, with no charts or files.
    """
    prices = {name: _dated(history) for name, history in histories.items()}
    options = options | {
        "benchmark": next((_dated(history).rename(name) for name, history in benchmark.items()), None),
        "series": {name: {symbol: _dated(own) for symbol, own in each.items()} for name, each in series.items()},
        "earlier_trials": earlier_trials,
    }
    if isinstance(options["cash_rate"], dict):
        options["cash_rate"] = _dated(options["cash_rate"])

    def run(**changes: Any) -> Any:
        return sweep(prices, None, grid, **options | changes) if grid else backtest(prices, **options | changes)

    found = run()
    if waited := bool(all_listed and found["start"] < all_listed):
        found = run(start=all_listed)
    test: Backtest = found.best if grid else found
    tables = _tables(test) | (_sweep_tables(found) if grid else {})
    notes = list(found.notes)
    if test["trade_count"] > MOST_TRADES and table in (None, "trades"):
        notes.append(f"Only the last {MOST_TRADES:,} trades are listed.")
    if table is None:
        market = next(iter(benchmark), "")
        backtest_charts.draw_backtest(f"{subject}, best variant" if grid else subject, test, market)
        if grid:
            backtest_charts.draw_sweep(subject, found, list(grid), market)
        for name in (each for each in SAVED if each in tables):
            _save(name, tables[name])
    rows = tables[table or ("grid" if grid else "years")]
    values = _sweep_values(found) if grid else dict(test)
    return {
        "values": values | {name: test.settings[name] for name in ("rebalance", "delay")},
        "rows": [{"key": str(key), **row} for key, row in rows.to_dict("index").items()],
        "notes": [[note, getattr(note, "kind", "remark")] for note in notes],
        "trials": found.trials,
        "waited": waited,
    }


def _dated(values: dict[str, Any]) -> pd.Series:
    return pd.Series(list(values.values()), pd.to_datetime(list(values), format="ISO8601"), dtype=float)


def _tables(test: Backtest) -> dict[str, pd.DataFrame]:
    trades = test.trades.tail(MOST_TRADES)
    return {
        "years": _by_period(test, test.yearly),
        "months": _by_period(test, test.monthly),
        "rolling": _by_day(test.rolling),
        "drawdowns": _numbered(test.drawdowns, "fall"),
        "trades": _numbered(trades.assign(date=trades["date"].dt.strftime("%Y-%m-%d")), "trade"),
        "daily": _by_day(test.daily),
    }


def _by_period(test: Backtest, table: pd.DataFrame) -> pd.DataFrame:
    """Each year or month with the closes that it runs between."""
    days = pd.Series(test.daily.index.strftime("%Y-%m-%d"))
    ends = days.groupby(days.str[: len(table.index[0])]).last()[table.index]
    spans = {"period_start": ends.shift(fill_value=test["start"]), "period_end": ends}
    return table.rename(columns={"return": "total_return"}).assign(**spans)


def _by_day(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_axis(table.index.strftime("%Y-%m-%d")).rename_axis("date")


def _numbered(table: pd.DataFrame, word: str) -> pd.DataFrame:
    return table.set_axis([f"{word}_{number + 1}" for number in table.index]).rename_axis(word)


def _sweep_tables(found: Sweep) -> dict[str, pd.DataFrame]:
    ranked = found.grid.sort_values("sharpe", ascending=False, kind="stable", ignore_index=True)
    folds = found.folds.rename(columns={"return": "total_return", "start": "period_start", "end": "period_end"})
    return {"grid": _numbered(ranked, "rank"), "folds": _numbered(folds, "fold")}


def _sweep_values(found: Sweep) -> dict[str, Any]:
    """The benchmark over all the dates, and over those of the walk forward."""
    compared = {name: value for name, value in found.best.items() if name.startswith("benchmark_")}
    walked = {f"walk_forward_{name}": found.walk_forward.get(name) for name in ("benchmark_cagr", "benchmark_sharpe")}
    return dict(found) | compared | (walked if compared else {})


def _save(name: str, table: pd.DataFrame) -> None:
    """As CSV, since a workbook of daily values takes longer than the backtest. A symbol must not open as a formula."""
    texts = table.select_dtypes(exclude=["number", "bool"]).map(
        lambda cell: as_text(cell) if isinstance(cell, str) else cell
    )
    table.assign(**texts).to_csv(f"backtest-{name}.csv", float_format="%.12g")
