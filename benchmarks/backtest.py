"""The backtest engine against bt and vectorbt, on seeded random walks of 19 years of business days.

Times are this process's CPU time, the best of a few runs, with ours and the baseline taking turns.

- One test: 12 assets at equal weights, rebalanced monthly, from a frame of prices to the headline figures and the
  daily values. bt is timed from building its Backtest to the end of `bt.run`. Neither pays costs.
- Sweep: 1,000 moving-average crossovers on one asset, with costs. vectorbt is warm, and computes the averages, the
  portfolios, their total returns and their Sharpe ratios. Ours also gives drawdowns, turnover, the walk forward and the
  deflated ratio. Memory is the peak resident size of a fresh process that runs only our sweep, imports included.
- Assets: the time for 500 over the time for 50, with costs, for four kinds of strategy.

Answers are checked against the baseline's before anything is timed.
"""

import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.reporting import report
from sandbox import quant

DAYS = 19 * 252
GRID = {"fast": range(4, 104, 4), "slow": range(110, 310, 5)}


def random_prices(assets: int) -> pd.DataFrame:
    steps = np.random.default_rng(0).normal(0.0003, 0.015, (DAYS, assets))
    names = [f"A{number}" for number in range(assets)]
    return pd.DataFrame(100 * np.exp(steps.cumsum(axis=0)), pd.bdate_range("2006-01-02", periods=DAYS), names)


def our_sweep(prices: pd.DataFrame, cost_bps: float = 5) -> pd.DataFrame:
    return quant.sweep(prices, "sma(fast) > sma(slow)", GRID, delay=0, cost_bps=cost_bps).grid


def against_bt() -> None:
    import bt

    from benchmarks.quant import best_times

    prices = random_prices(12)

    def ours() -> pd.Series:
        return quant.backtest(prices, rebalance="monthly", cost_bps=0).daily["growth"]

    def theirs() -> pd.Series:
        when = bt.algos.RunMonthly(run_on_end_of_period=True)
        strategy = bt.Strategy("equal", [when, bt.algos.SelectAll(), bt.algos.WeighEqually(), bt.algos.Rebalance()])
        return bt.run(bt.Backtest(strategy, prices, integer_positions=False)).prices["equal"].iloc[1:] / 100

    np.testing.assert_allclose(ours(), theirs(), rtol=1e-9)
    mine, baseline = best_times(ours, theirs)
    report(f"12 assets, times faster than bt ({mine * 1000:.1f} ms, {baseline:.2f} s)", baseline / mine, at_least=100)


def against_vectorbt() -> None:
    import vectorbt

    from benchmarks.quant import best_times

    prices = random_prices(1)
    close, first = prices["A0"], max(GRID["slow"]) - 1
    fast, slow = zip(*((fast, slow) for fast in GRID["fast"] for slow in GRID["slow"]), strict=True)

    def theirs(fees: float = 0.0005) -> tuple[pd.Series, pd.Series]:
        quick, steady = (
            vectorbt.MA.run(close, list(days), short_name=name) for name, days in (("f", fast), ("s", slow))
        )
        above = quick.ma_above(steady).iloc[first:]
        portfolio = vectorbt.Portfolio.from_signals(close.iloc[first:], above, ~above, fees=fees, freq="1D")
        return portfolio.total_return(), portfolio.sharpe_ratio()

    np.testing.assert_allclose(our_sweep(prices)["growth"], 1 + theirs()[0], rtol=1e-9)
    mine, baseline = best_times(partial(our_sweep, prices), theirs)
    report(f"1,000 variants, times faster than vectorbt ({mine:.2f} s, {baseline:.2f} s)", baseline / mine, at_least=1)


def sweep_memory() -> None:
    # A child's ru_maxrss starts from its parent's, so on Linux the child reads its own high-water mark.
    code = (
        "import pathlib, re, resource, sys; from benchmarks import backtest as b; b.our_sweep(b.random_prices(1)); "
        "print(re.search(r'VmHWM:\\s*(\\d+)', pathlib.Path('/proc/self/status').read_text())[1] "
        "if sys.platform == 'linux' else resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)"
    )
    kilobytes = float(subprocess.check_output([sys.executable, "-c", code]))
    report("1,000 variants, MB for the whole process", kilobytes / 1024, at_most=300)


def growth_with_assets() -> None:
    from benchmarks.quant import best_times

    strategies = {
        "fixed weights": {},
        "daily rebalancing": {"rebalance": "daily"},
        "a signal": {"signal": "close > sma(200)"},
        "long and short": {"rank_by": "momentum(252, 21)", "top": 10, "bottom": 10},
    }
    for name, options in strategies.items():
        few, many = best_times(*(partial(quant.backtest, random_prices(n), **options) for n in (50, 500)), rounds=5)
        report(f"500 assets over 50, {name} ({many * 1000:.0f} ms, {few * 1000:.1f} ms)", many / few, at_most=12)


if __name__ == "__main__":
    against_bt()
    growth_with_assets()
    sweep_memory()
    against_vectorbt()
