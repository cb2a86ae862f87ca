"""No result rests on a later price."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sandbox.quant import LookAheadError, QuantError, backtest
from sandbox.quant.backtesting.account import Account
from sandbox.quant.backtesting.indicators import INDICATORS
from sandbox.quant.backtesting.orders import Orders
from sandbox.quant.backtesting.panel import Panel
from sandbox.quant.backtesting.settings import Terms
from sandbox.quant.backtesting.signals import USAGE
from sandbox.quant.backtesting.trading import fill_at_once, fill_in_turn
from tests.support.backtests import walks, with_gaps

SIGNALS = {
    **{name: f"close > {name}(8)" for name in ("sma", "ema", "lag")},
    "highest": "close >= highest(8)",
    "lowest": "close > lowest(8)",
    "rsi": "rsi(5) < 50",
    "macd": "macd(3, 8, 3) > 0",
    "macd_signal": "macd_signal(3, 8, 3) > 0",
    "bollinger_upper": "close < bollinger_upper(8, 1)",
    "bollinger_lower": "close > bollinger_lower(8, 1)",
    "momentum": "momentum(8, 2) > 0",
    "volatility": "volatility(8) < 24%",
    "zscore": "zscore(8) < 0",
    "drawdown": "drawdown() > -3%",
    "abs": "abs(momentum(1)) < 1%",
    "min": "close > min(sma(3), sma(8))",
    "max": "close > max(sma(3), sma(8))",
    "rank": "rank(momentum(5)) <= 2",
    "of": "of('B', close > sma(5))",
    "hold": "hold(rsi(5) < 40, rsi(5) > 60)",
    "crosses_above": "crosses_above(close, sma(3))",
    "crosses_below": "not crosses_below(close, sma(3))",
    "a series": "pe < sma(pe, 5)",
}
STRATEGIES = {name: {"signal": text} for name, text in SIGNALS.items()} | {
    "fixed": {"weights": [0.5, 0.4, 0.3, -0.2]},
    "rotation": {"rank_by": "momentum(8)", "top": 1, "bottom": 1},
    "inverse volatility": {"weighting": "inverse_volatility", "volatility_window": 8},
    "long and short": {"signal": "close > sma(5)", "short": "close < sma(8)"},
}
seeds = st.integers(0, 10_000)
accounts = st.fixed_dictionaries(
    {
        "delay": st.integers(0, 2),
        "rebalance": st.sampled_from([None, "never", "daily", "weekly", "monthly"]),
        "band": st.sampled_from([None, 0.01]),
        "contribution": st.sampled_from([0, 300, -300]),
        "cash_rate": st.just(0.03),
    }
)


def quick(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


def test_every_built_in_signal_is_tried_here():
    assert {*INDICATORS, *USAGE} <= set(SIGNALS)


@pytest.mark.parametrize("name", STRATEGIES)
@quick(10)
@given(seed=seeds, cut=st.integers(25, 88), gaps=st.booleans(), account=accounts)
def test_changing_later_prices_changes_nothing_before(name, seed, cut, gaps, account):
    prices = with_gaps(walks(90, seed=seed), seed) if gaps else walks(90, seed=seed)
    changed, random = prices.copy(), np.random.default_rng(seed)
    changed.iloc[cut + 1 :] *= random.uniform(0.8, 1.25, changed.iloc[cut + 1 :].shape)
    changed.iloc[cut + 1 :, 1] = np.nan  # It is delisted, too.
    day = prices.index[cut]
    one, other = (backtest(p, series={"pe": p / 7}, **STRATEGIES[name], **account) for p in (prices, changed))
    assert one["trade_count"]
    pd.testing.assert_frame_equal(one.daily.loc[:day], other.daily.loc[:day], rtol=1e-11, atol=1e-8)
    pd.testing.assert_frame_equal(one.weights.loc[:day], other.weights.loc[:day], rtol=1e-11, atol=1e-12)


@quick(60)
@given(name=st.sampled_from(list(STRATEGIES)), seed=seeds, account=accounts)
def test_every_change_in_value_is_accounted_for(name, seed, account):
    prices = with_gaps(walks(90, seed=seed), seed)
    found = backtest(prices, series={"pe": prices / 7}, **STRATEGIES[name], **account)
    held = found.weights.mul(found.daily["value"], axis=0)
    gains = (held.shift() * prices.ffill().pct_change()).sum().sum()
    expected = gains + found["interest_earned"] - found["costs_paid"] - found["borrow_fees"]
    assert found["profit"] == pytest.approx(expected, abs=1e-6)
    stale = found.trades[
        [
            np.isnan(prices.at[day, symbol])
            for day, symbol in zip(found.trades["date"], found.trades["symbol"], strict=True)
        ]
    ]
    assert set(stale["symbol"]) <= {"D"} and len(stale) <= 1


@quick(40)
@given(seed=seeds, cost=st.sampled_from([0, 5, 400]))
def test_filling_orders_at_once_equals_filling_them_in_turn(seed, cost):
    random = np.random.default_rng(seed)
    account = Account(Panel(walks(60, seed=seed)), Terms(cost_bps=cost, cash_rate=0.04, borrow_rate=0.1))
    rows = np.sort(random.choice(58, 12, replace=False))
    orders = Orders(rows, random.choice([0, 0.25, 0.6, -0.3], (12, 4)), np.zeros(12))
    np.testing.assert_allclose(
        *(account.daily(fill(account, orders))[0] for fill in (fill_at_once, fill_in_turn)), rtol=1e-11
    )


@pytest.mark.parametrize("name", ["sma", "long and short", "rotation"])
def test_working_in_blocks_changes_nothing(name, monkeypatch):
    whole = backtest(walks(), cash_rate=0.03, **STRATEGIES[name])
    monkeypatch.setattr("sandbox.quant.backtesting.panel.BLOCK", 12)
    assert backtest(walks(), cash_rate=0.03, **STRATEGIES[name]) == pytest.approx(whole)


def shares(sizes):
    return sizes.div(sizes.sum(axis=1), axis=0)


def trend(prices):
    return (prices > prices.rolling(20, min_periods=10).mean()) / 4


def set_from_row_30(prices):
    weights = prices * np.nan
    weights.iloc[30] = 0.25
    return weights


def overwriting(prices):
    prices.iloc[:] = 0.25
    return prices


def at_month_ends(prices):
    return trend(prices).groupby(prices.index.to_period("M")).tail(1).reindex(prices.index).ffill()


def spared_the_worst_day(prices):
    return trend(prices).where(prices.pct_change().shift(-1).fillna(0) > -0.035, 0)


DISHONEST = {
    "shift(-1)": lambda p: (p.shift(-1) > p) / 4,
    "shift(-1), as numbers": lambda p: np.sign(p.diff().shift(-1)) / 4,
    "shift(-1) of an honest signal": lambda p: trend(p).shift(-1),
    "a rare peek among honest trades": spared_the_worst_day,
    "a whole-sample mean": lambda p: (p < p.mean()) / 4,
    "a whole-sample deviation": lambda p: shares(p.notna() / p.pct_change().std()),
    "a centred window": lambda p: (p > p.rolling(5, center=True).mean()) / 4,
    "a backward fill of prices": lambda p: shares(p.bfill()),
    "a backward fill of holidays": lambda p: trend(p.bfill(limit_area="inside")),
    "a backward fill of a warm-up": lambda p: shares(p.ffill().rolling(20).mean().bfill()),
    "interpolation": lambda p: shares(p.interpolate()),
    "the last price": lambda p: (p.ffill().iloc[-1] > p) / 4,
    "the month's last price": lambda p: (p.groupby(p.index.to_period("M")).transform("last") > p) / 4,
    "a month labelled by its start": lambda p: (p.resample("MS").last().pct_change() > 0) / 4,
    "only the survivors": lambda p: shares(p.notna() * p.iloc[-15:].notna().any()),
    "a fixed later row": lambda p: (p < p.iloc[150]) / 4,
}
HONEST = {
    "constant": lambda p: pd.DataFrame(0.25, p.index, p.columns),
    "an array": lambda p: np.full(p.shape, 0.25),
    "a trend": trend,
    "lagged": lambda p: trend(p).shift(1),
    "an expanding mean": lambda p: (p < p.expanding().mean()) / 4,
    "an exponential mean": lambda p: (p > p.ewm(span=10).mean()) / 4,
    "a forward fill": lambda p: shares(p.ffill()),
    "ranks": lambda p: (p.pct_change(20).rank(axis=1) > 2) / 2,
    "inverse volatility": lambda p: shares(1 / p.ffill().pct_change().rolling(20).std()),
    "dropped warm-up": lambda p: shares(p[["A", "B"]].ffill().rolling(20).mean().dropna()),
    "resampled to month-ends": lambda p: (p.resample("ME").last().pct_change() > 0) / 4,
    "the last close of each month": at_month_ends,
    "one that fails on few rows": set_from_row_30,
    "one that overwrites its input": overwriting,
    "random": lambda p: np.random.random(p.shape) / 4,
}


@pytest.mark.parametrize("name", DISHONEST)
@quick(4)
@given(seed=seeds)
def test_a_rule_that_uses_the_future_is_refused(name, seed):
    with pytest.raises(LookAheadError, match=r"uses the future.* \d{4}-\d\d-\d\d") as refusal:
        backtest(with_gaps(walks(300, seed=seed), seed), DISHONEST[name])
    assert refusal.value.date in str(refusal.value)


@pytest.mark.parametrize("name", HONEST)
@quick(2)
@given(seed=seeds)
def test_an_honest_rule_is_not(name, seed):
    assert backtest(with_gaps(walks(150, seed=seed), seed), HONEST[name])["trade_count"]


def test_the_refusal_names_the_day_that_peeked():
    prices = walks(300, "A")
    prices.iloc[200:] /= 2
    with pytest.raises(LookAheadError, match=f"weight for A on {prices.index[199]:%Y-%m-%d} is 0, but 1"):
        backtest(prices, lambda p: ~(p.pct_change().shift(-1) < -0.3))


def test_a_rule_cannot_pass_by_ignoring_the_prices_that_it_is_given():
    prices = walks()
    with pytest.raises(LookAheadError, match="variable outside"):
        backtest(prices, lambda _: (prices.shift(-1) > prices) / 4)
    with pytest.raises(QuantError, match="cannot be checked"):
        backtest(prices, (prices.shift(-1) > prices) / 4)


def test_a_rule_that_never_repeats_itself_is_not_accused():
    with pytest.raises(QuantError, match="different weights each time"):
        backtest(walks(), lambda p: np.random.default_rng().random(p.shape) / 4)
