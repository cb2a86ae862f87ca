"""Backtests that cannot see the future. `run.backtest` and `sweep.sweep` are the ways in.

Prices become a `Panel`, a `Strategy` or a Python rule turns it into `Orders`, `trading` fills those, and `Backtest`
measures the result. Arrays have a row for each close and a column for each asset.
"""
