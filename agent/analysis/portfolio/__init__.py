"""A portfolio from its transactions. See "Portfolio returns" in docs/methods.md.

`performance.measure(source, transactions, start=None, end=None, benchmark=None, currency=None)` gives a `Performance`,
and `rebalancing.trades_to(source, performance, targets, cash_added=0, whole_shares=True)` a `Rebalancing`.
Both bring NumPy, so import them where they are used.
"""
