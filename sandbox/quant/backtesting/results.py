"""A finished backtest: its figures, and tables that are made when first asked for."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sandbox.quant.backtesting import tables
from sandbox.quant.backtesting.notes import notes_on
from sandbox.quant.backtesting.outcome import Outcome, measures, yearly_deviation
from sandbox.quant.backtesting.panel import LONGEST_CLOSURE, dated
from sandbox.quant.backtesting.trials import Trial, counted, deflation
from sandbox.quant.errors import Array
from sandbox.quant.performance import drawdowns, ratio
from sandbox.quant.series import checked_prices, years_between
from sandbox.vocabulary.notes import Note


class Backtest(dict[str, Any]):
    """A dict of the figures, such as `result["cagr"]`. One that is undefined is None.

    Its tables are `daily`, `weights`, `trades`, `yearly`, `monthly`, `rolling` and `drawdowns`. `notes` says how gaps
    and borrowing were treated, `trials` lists the variants that it tried, and `settings` what it ran with.
    """

    def __init__(self, outcome: Outcome, benchmark: pd.Series | None = None) -> None:
        self._outcome = outcome
        self._dates = outcome.account.panel.dates[outcome.rows]
        self._years = years_between(self._dates[0], self._dates[-1])
        self._periods = outcome.account.panel.periods_a_year
        self.notes: list[Note] = notes_on(outcome)
        self.trials: list[Trial] = []
        self.settings: dict[str, Any] = {}
        self._benchmark = None if benchmark is None else self._benchmark_growth(benchmark)
        super().__init__(start=f"{self._dates[0]:%Y-%m-%d}", end=f"{self._dates[-1]:%Y-%m-%d}")
        self.update(self._performance() | self._money() | self._against_benchmark())

    def count_trials(self, made: list[Trial], earlier: Iterable[Trial]) -> None:
        self.trials = made
        self.update(deflation(self._outcome.excess, self["sharpe"], self._periods, counted(made, earlier)))

    @cached_property
    def daily(self) -> pd.DataFrame:
        """value, growth, drawdown, cash and contribution at each close, and the benchmark's growth and drawdown."""
        outcome = self._outcome
        growth = pd.Series(outcome.growth, self._dates)
        columns = {"value": outcome.value, "growth": growth, "drawdown": drawdowns(growth), "cash": outcome.cash}
        table = pd.DataFrame(columns | {"contribution": outcome.flows})
        if self._benchmark is not None:
            table["benchmark_growth"] = self._benchmark
            table["benchmark_drawdown"] = drawdowns(table["benchmark_growth"])
        return table

    @cached_property
    def weights(self) -> pd.DataFrame:
        """Each asset's share of the account at each close, after that day's trades."""
        return tables.weights(self._outcome)

    @cached_property
    def trades(self) -> pd.DataFrame:
        """date, symbol, side, quantity, price, amount, cost, and the weight afterwards. Sizes have no sign."""
        return tables.trades(self._outcome)

    @cached_property
    def yearly(self) -> pd.DataFrame:
        """return and benchmark_return by calendar year. `partial` marks one that the test covers in part."""
        return tables.by_period(self._curves, self._outcome, "yearly")

    @cached_property
    def monthly(self) -> pd.DataFrame:
        return tables.by_period(self._curves, self._outcome, "monthly")

    @cached_property
    def rolling(self) -> pd.DataFrame:
        """The yearly rate of return over the 1, 3 and 5 years to each month's end, such as return_3y."""
        return tables.rolling(self._curves, self._outcome)

    @cached_property
    def drawdowns(self) -> pd.DataFrame:
        """The ten deepest falls: depth, peak, trough, recovery and days."""
        return pd.DataFrame(tables.falls(self._outcome.growth, self._dates, 10), columns=tables.FALL_COLUMNS)

    @property
    def _curves(self) -> dict[str, Array]:
        benchmark = {} if self._benchmark is None else {"benchmark_return": self._benchmark}
        return {"return": self._outcome.growth} | benchmark

    def _performance(self) -> dict[str, Any]:
        outcome, periods = self._outcome, self._periods
        found = measures(outcome.growth, outcome.returns, outcome.excess, self._years, periods)
        downside = float(np.sqrt((np.minimum(outcome.excess, 0) ** 2).mean() * periods))
        worst = next(iter(tables.falls(outcome.growth, self._dates, 1)), {})
        return found | {
            "total_return": found["growth"] - 1,
            "sortino": None if found["sharpe"] is None else ratio(outcome.excess.mean() * periods, downside),
            "calmar": ratio(found["cagr"], -found["max_drawdown"]),
            **{f"drawdown_{name}": worst.get(name) for name in ("peak", "trough", "recovery")},
        }

    def _money(self) -> dict[str, Any]:
        outcome, book, account = self._outcome, self._outcome.book, self._outcome.account
        fees = 0.0
        if account.borrows(book.units, book.cash):
            fees = tables.borrow_fees(outcome)
        return {
            "initial_value": float(account.terms.initial),
            "final_value": float(outcome.value[-1]),
            "contributions": float(book.flows[book.flows > 0].sum()),
            "withdrawals": float(np.abs(book.flows[book.flows < 0]).sum()),
            "profit": float(outcome.value[-1] - account.terms.initial - book.flows.sum()),
            "costs_paid": float(account.cost * book.volume.sum()),
            "borrow_fees": fees,
            "interest_earned": float(outcome.cash[:-1] @ account.cash_returns[outcome.first : book.last]),
            "turnover": outcome.turnover(self._years),
            "trade_count": int(np.count_nonzero(book.traded)),
            "time_invested": float(
                np.diff(book.rows, append=book.last) @ book.units.any(axis=1) / len(outcome.returns)
            ),
        }

    def _benchmark_growth(self, benchmark: pd.Series) -> Array | None:
        if isinstance(benchmark, pd.DataFrame) and benchmark.shape[1] == 1:
            benchmark = benchmark.iloc[:, 0]
        prices = dated(benchmark, "the benchmark").dropna()
        if len(prices) > 1 and prices.min() == prices.max():
            self.notes.append(Note("The benchmark's price never moves, so there is no comparison.", "caveat"))
            return None
        if len(prices) > 1:
            prices = checked_prices(prices)
            known = prices.reindex(self._dates, method="ffill", tolerance=pd.Timedelta(days=LONGEST_CLOSURE)).to_numpy()
            is_sparse = len(prices.loc[self._dates[0] : self._dates[-1]]) < len(self._dates) / 2
            if not np.isnan(known).any() and not is_sparse:
                return known / known[0]
        covered = (
            f"run from {prices.index[0]:%Y-%m-%d} to {prices.index[-1]:%Y-%m-%d}" if len(prices) else "are missing"
        )
        text = f"The benchmark's prices {covered} and do not cover every part of the test, so there is no comparison."
        self.notes.append(Note(text, "caveat"))
        return None

    def _against_benchmark(self) -> dict[str, Any]:
        if self._benchmark is None:
            return {}
        outcome, periods = self._outcome, self._periods
        returns = self._benchmark[1:] / self._benchmark[:-1] - 1
        excess = returns - (outcome.returns - outcome.excess)
        own = measures(self._benchmark, returns, excess, self._years, periods)
        found = {f"benchmark_{name}": value for name, value in own.items()}
        found["excess_cagr"] = float(outcome.growth[-1] ** (1 / self._years) - 1 - own["cagr"])
        if own["sharpe"] is None:
            return found | dict.fromkeys(("beta", "alpha", "tracking_error"))
        beta = float(np.cov(outcome.excess, excess)[0, 1] / excess.var(ddof=1))
        alpha = float((outcome.excess.mean() - beta * excess.mean()) * periods)
        return found | {
            "beta": beta,
            "alpha": alpha,
            "tracking_error": yearly_deviation(outcome.returns - returns, periods),
        }
