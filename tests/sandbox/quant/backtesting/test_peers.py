"""Against bt, pandas and published values."""

import bt
import numpy as np
import pandas as pd
import pytest
from bt import algos

from sandbox.quant import backtest, deflated_sharpe, risk_metrics
from tests.support.backtests import FREE, walks

PRICES = walks(420)
START = PRICES.index[70]
TWELVE = ["AAPL", "AMD", "AMZN", "BRK-B", "COST", "GOOGL", "JPM", "MMM", "MSFT", "NVDA", "O", "XOM"]


def closes(shared, *symbols):
    folder = shared / "market" / "prices" / "daily"
    return pd.DataFrame(
        {name: pd.read_csv(folder / f"{name}.csv", index_col=0, parse_dates=True)["Close"] for name in symbols}
    )


def at_end(period):
    return period(run_on_end_of_period=True)


def fixed(*weights):
    return algos.WeighSpecified(**dict(zip(PRICES, weights, strict=True)))


def month_ends_then_a_day(weights):
    read = weights.groupby(weights.index.to_period("M")).tail(1).index.union([PRICES.index[69]])
    return algos.WeighTarget(
        weights.shift(1).loc[PRICES.index[PRICES.index.isin(read)[np.arange(-1, 419)]]].loc[START:]
    )


def on_change(weights):
    weights = weights.loc[START:]
    return algos.WeighTarget(weights[weights.diff().ne(0).any(axis=1)])


class Drifted(bt.Algo):
    def __call__(self, target):
        held = {name: child.weight for name, child in target.children.items()}
        return any(abs(held.get(name, 0) - weight) > 0.02 for name, weight in target.temp["weights"].items())


def shares(sizes):
    return sizes.div(sizes.sum(axis=1), axis=0)


ABOVE = PRICES.gt(PRICES.rolling(50).mean())
RANKS = PRICES.pct_change(60).rank(axis=1, ascending=False)
EQUAL = [algos.SelectAll(), algos.WeighEqually()]
STRATEGIES = {
    "buy and hold": (
        {"weights": [0.4, 0.3, 0.2, 0.1], "rebalance": "never"},
        [algos.RunOnce(), fixed(0.4, 0.3, 0.2, 0.1)],
    ),
    "daily": ({"rebalance": "daily"}, EQUAL),
    "weekly": ({"rebalance": "weekly"}, [at_end(algos.RunWeekly), *EQUAL]),
    "monthly": ({}, [at_end(algos.RunMonthly), *EQUAL]),
    "quarterly, with cash": (
        {"weights": [0.3, 0.3, 0.1, 0], "rebalance": "quarterly"},
        [at_end(algos.RunQuarterly), fixed(0.3, 0.3, 0.1, 0)],
    ),
    "yearly, long and short": (
        {"weights": [0.8, 0.5, -0.1, -0.2], "rebalance": "yearly"},
        [at_end(algos.RunYearly), fixed(0.8, 0.5, -0.1, -0.2)],
    ),
    "drift": ({"band": 0.02}, [*EQUAL, Drifted()]),
    "trend": ({"signal": "close > sma(50)"}, [on_change(ABOVE.shift(1, fill_value=False) / 4)]),
    "trend at the same close": (
        {"signal": "close > sma(50)", "delay": 0, "rebalance": "daily"},
        [algos.WeighTarget(ABOVE / 4)],
    ),
    "rotation": ({"rank_by": "momentum(60)", "top": 2}, [month_ends_then_a_day((RANKS <= 2) / 2)]),
    "winners less losers": (
        {"rank_by": "momentum(60)", "top": 1, "bottom": 1},
        [month_ends_then_a_day((RANKS == 1) * 1.0 - (RANKS == 4))],
    ),
    "inverse volatility": (
        {"weighting": "inverse_volatility"},
        [month_ends_then_a_day(shares(1 / PRICES.pct_change().rolling(63).std()))],
    ),
    "a Python rule": (
        {"rule": lambda prices: shares(prices / prices.cummax()), "delay": 2},
        [algos.WeighTarget(shares(PRICES / PRICES.cummax()).shift(2))],
    ),
}


@pytest.mark.parametrize("name", STRATEGIES)
def test_daily_values_equal_bts(name):
    options, steps = STRATEGIES[name]
    theirs = bt.Backtest(bt.Strategy(name, [*steps, algos.Rebalance()]), PRICES.loc[START:], integer_positions=False)
    theirs.run()
    ours = backtest(PRICES, start=START, initial=1e6, **FREE, **options)
    assert ours["trade_count"] >= 4
    np.testing.assert_allclose(ours.daily["value"], theirs.strategy.values.loc[START:], rtol=1e-9)


def test_twelve_stocks_at_equal_weights(shared):
    found = backtest(closes(shared, *TWELVE), start="2005-12-30", end="2024-12-31", cost_bps=0)
    assert found["growth"] == pytest.approx(33.670286676738, rel=1e-12)
    assert found["cagr"] == pytest.approx(0.203, abs=5e-4)


def test_spys_years_and_worst_drawdown(shared):
    found = backtest(closes(shared, "SPY"), start="2005-12-30", end="2024-12-31", cost_bps=0)
    assert found.yearly.loc[["2008", "2013", "2022"], "return"].tolist() == pytest.approx(
        [-0.3679, 0.3231, -0.1818], abs=5e-5
    )
    assert (found["max_drawdown"], found["cagr"]) == pytest.approx((-0.5519, 0.1056), abs=5e-5)


@pytest.mark.parametrize(("delay", "cagr"), [(0, 0.0857), (1, 0.0777)])
def test_spy_above_its_200_day_average(shared, delay, cagr):
    window = {"start": "2006-12-29", "end": "2024-12-31", "cost_bps": 0, "delay": delay}
    for rule in ("close > sma(200)", lambda prices: prices > prices.rolling(200).mean()):
        assert backtest(closes(shared, "SPY"), rule, **window)["cagr"] == pytest.approx(cagr, abs=5e-5)


def test_the_deflated_sharpe_ratio_of_bailey_and_lopez_de_prado():
    found = deflated_sharpe(2.5, trials=100, variance=0.5, observations=1250, skew=-3, kurtosis=10, periods=250)
    assert (found["threshold"], found["deflated_sharpe"]) == pytest.approx((0.1132, 0.9004), abs=5e-5)


def test_figures_are_those_of_risk_metrics():
    found = backtest(PRICES[["A", "B"]], benchmark=PRICES["A"])
    expected = risk_metrics(found.daily["growth"], PRICES["A"])
    del expected["correlation"]
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    for name in ("cagr", "volatility", "sharpe", "max_drawdown"):
        assert found[f"benchmark_{name}"] == pytest.approx(risk_metrics(PRICES["A"])[name])


def test_monthly_and_rolling_returns_are_pandas():
    prices = walks(900, "A")
    found, ends = backtest(prices, **FREE), prices["A"].resample("ME").last()
    np.testing.assert_allclose(found.monthly["return"].iloc[1:], ends.pct_change().iloc[1:])
    assert found.monthly["partial"].tolist() == [True, *[False] * (len(ends) - 2), True]
    np.testing.assert_allclose(
        found.rolling["return_3y"].dropna(), ((ends / ends.shift(36)) ** (1 / 3) - 1).dropna()[:-1]
    )
