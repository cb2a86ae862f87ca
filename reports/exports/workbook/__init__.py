"""The Excel export: the report, its tables with live formulas, the data behind them, and the sources."""
