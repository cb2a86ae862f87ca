"""The signal language, and what is said of bad input."""

import numpy as np
import pandas as pd
import pytest

from sandbox.quant import QuantError, backtest
from sandbox.quant.backtesting.levels import rests_on_price_level
from sandbox.quant.backtesting.panel import Panel
from sandbox.quant.backtesting.signals import Signals
from sandbox.quant.backtesting.syntax import parse
from tests.support.backtests import FREE, typed, walks, with_gaps

PRICES = walks(120)
NAN = np.nan


def value(text, prices, **series):
    return Signals(Panel(prices), series).measure(text, {})


@pytest.mark.parametrize(
    ("text", "in_pandas"),
    [
        ("sma(10)", lambda p: p.rolling(10).mean()),
        ("highest(close, 10) - lowest(10)", lambda p: p.rolling(10).max() - p.rolling(10).min()),
        ("momentum(20, 5)", lambda p: p.shift(5) / p.shift(20) - 1),
        ("sma(momentum(1), 2 * 3)", lambda p: p.pct_change().rolling(6).mean()),
        ("zscore(10)", lambda p: (p - p.rolling(10).mean()) / p.rolling(10).std()),
        ("bollinger_upper(10, 1.5)", lambda p: p.rolling(10).mean() + 1.5 * p.rolling(10).std(ddof=0)),
        ("drawdown()", lambda p: p / p.cummax() - 1),
        ("-lag(3) / 2", lambda p: -p.shift(3) / 2),
        ("volatility(10)", lambda p: p.pct_change().rolling(10).std() * np.sqrt(252)),
    ],
)
def test_an_indicator_counts_each_assets_own_closes(text, in_pandas):
    prices = with_gaps(PRICES)
    expected = pd.DataFrame({name: in_pandas(prices[name].dropna()) for name in prices}).reindex(prices.index).ffill()
    np.testing.assert_allclose(value(text, prices), expected, rtol=1e-7)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("not close > lag(1)", [NAN, 0, 0, 1, 1, 0]),
        ("close > 0 or close > lag(1)", [1] * 6),
        ("close > 1 and close > lag(2)", [0, NAN, 1, 0, 0, 1]),
        ("1 < close < 3", [0, 1, 0, 1, 0, 0]),
        ("crosses_above(close, 1.5)", [0, 1, 0, 0, 0, 1]),
        ("crosses_below(close, 2.5)", [NAN, 0, 0, 1, 0, 0]),
        ("hold(close >= 3, close <= 1)", [0, 0, 1, 1, 0, 1]),
        ("1 / (close - 1) > 0", [NAN, 1, 1, 1, NAN, 1]),
    ],
)
def test_conditions_are_unknown_until_they_are_known(text, expected):
    np.testing.assert_array_equal(value(text, typed(A=[1, 2, 3, 2, 1, 4]))[:, 0], expected)


def test_a_series_counts_from_its_date_until_its_next_row():
    prices = typed(A=[1, 2, 3, 4, 5, 6], B=[1, 2, 3, 4, 5, 6])
    pe = {"A": pd.Series([10, NAN, 30], pd.to_datetime(["2024-01-09", "2024-01-11", "2024-01-13"]))}
    np.testing.assert_array_equal(value("P/E", prices, PE=pe).T, [[NAN, 10, 10, NAN, NAN, 30], [NAN] * 6])
    np.testing.assert_array_equal(value("lag(pe, 3)", prices, pe=pe)[:, 0], [NAN] * 4 + [10, 10])
    np.testing.assert_array_equal(value("sma(pe, 2)", prices, pe=pe)[:, 0], [NAN, NAN, 10, NAN, NAN, NAN])


def test_places_that_no_asset_qualifies_for_stay_in_cash():
    prices = typed(A=[1, 2, 3, 4], B=[4, 3, 2, 1], C=[9, 8, 7, 6])
    found = backtest(prices, "momentum(1) > 0", rank_by="momentum(1)", top=2, delay=0, **FREE)
    assert found.weights.iloc[0].tolist() == [0.5, 0, 0]


def test_a_price_that_stops_moving_gets_no_inverse_volatility_weight():
    prices = PRICES.copy()
    prices.iloc[40:, 0] = prices.iloc[40, 0]
    found = backtest(prices, weighting="inverse_volatility", volatility_window=10, rebalance="daily")
    assert found.weights["A"].iloc[-1] == 0


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("Close > SMA(200) AND RSI(14) ≤ 70", "close > sma(200) and rsi(14) <= 70"),
        ("close > sma(5) & rsi() < 70 | close > 1", "close > sma(5) and rsi() < 70 or close > 1"),
        ("momentum(20) > 5% and drawdown() > −7.5 %", "momentum(20) > 0.05 and drawdown() > -0.075"),
        (" close >\n sma(5)", "close > sma(5)"),
    ],
)
def test_usual_spellings_are_read(written, plain):
    assert parse(written) == parse(plain)


@pytest.mark.parametrize(
    "text", ["close > 100", "close - sma(20) > 5", "close / eps < 20", "macd() > 1", "rank(close) < 2"]
)
def test_a_signal_on_the_level_of_an_adjusted_price_is_noted(text):
    assert "level of a price" in " ".join(backtest(PRICES, text, series={"eps": PRICES / 9}).notes)


@pytest.mark.parametrize(
    "text", ["close > 1.02 * sma(n)", "macd() > 0 and rsi(14) < 70", "sma(pe, 5) < 20", "of('A', close / lag(5)) > -1"]
)
def test_a_signal_on_ratios_is_not(text):
    assert not rests_on_price_level(text, {"n": 5})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os').getcwd() > 0", "not allowed"),
        ("open('x') > 0", "no indicator open"),
        ("close.shift(-1) > close", "not allowed"),
        ("close[1] > close", "not allowed"),
        ("9 ** 9 ** 9 > close", "not allowed"),
        ("lag(close, -1) > close", "would use the future"),
        ("momentum(5, -1) > 0", "would use the future"),
        ("close > sma(200", "brackets"),
        ("close above its average", "cannot be read"),
        ("close > smaa(20)", "no indicator smaa. There are: sma"),
        ("pe < 20", "no series pe"),
        ("close > sma", r"Write sma\(…\)"),
        ("close > sma()", r"written sma\(days\)"),
        ("close > sma(20, close)", r"written sma\(days\)"),
        ("close > sma(days=20)", "without names"),
        ("close > sma(2.5)", "whole number"),
        ("close > sma(1 / 0)", "whole number"),
        ("close > sma(99999)", "to 2,520"),
        ("close > sma(200)", "too short"),
        ("sma(20)", "true or false"),
        ("close and rsi() < 5", "works on conditions"),
        ("macd(26, 12) > 0", "must be shorter"),
        ("of('ZZ', close > 1)", "no prices for ZZ"),
        ("hold(close > 1)", "written like"),
        ("close > 'A'", "Quotation marks"),
        ("", "not empty"),
        ("close > " + "1 + " * 200 + "1", "500 characters"),
        ("-" * 400 + "close > 1", "nested"),
    ],
)
def test_a_bad_expression_gets_a_plain_message(text, message):
    with pytest.raises(QuantError, match=message):
        backtest(PRICES, text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [60, 20, 10, 10]}, "60% is 0.6"),
        ({"weights": [0.5] * 4}, "sum to 2"),
        ({"weights": [0.5, 0.5]}, "2 weights for 4 assets"),
        ({"weights": [0] * 4}, "Every weight is zero"),
        ({"weights": [NAN, 0, 0, 1]}, "list of numbers"),
        ({"weights": {"Z": 1}}, "no prices for Z"),
        ({"top": 2}, "needs rank_by"),
        ({"rank_by": "momentum(5)", "top": 3, "bottom": 2}, "5 of 4 assets"),
        ({"rebalance": "hourly"}, "one of never, daily"),
        ({"delay": -1}, "before it is read"),
        ({"cash_rate": 4}, "4% is 0.04"),
        ({"cost_bps": -1}, "cost_bps must be"),
        ({"band": 5}, "0.05"),
        ({"cost": 5}, "no option cost"),
        ({"start": "soon"}, "must be a date"),
        ({"start": "2030-01-01"}, "too short"),
        ({"end": "2001-01-01"}, "too short"),
        ({"start": "2019-05-01", "end": "2019-03-01"}, "too short"),
        ({"rule": lambda p: p}, "divide them by their sum"),
        ({"rule": lambda p: p / 0}, "infinite weight on 2019-01-02"),
        ({"rule": lambda p: 0.25}, "must return a DataFrame"),
        ({"rule": lambda p: p * NAN}, "no weights on any day"),
        ({"rule": lambda p: p.add_suffix("x")}, "no such prices"),
        ({"prices": PRICES.reset_index()}, "indexed by date"),
        ({"prices": PRICES.assign(B="n/a")}, "as numbers"),
        ({"prices": PRICES.assign(B=NAN)}, "B has no prices"),
        ({"prices": PRICES.pct_change()}, "prices above zero"),
        ({"prices": pd.concat([PRICES, PRICES])}, "two rows"),
        ({"prices": {"A": PRICES["A"], "B": PRICES["B"].iloc[::5]}}, "differ in frequency"),
        ({"prices": pd.DataFrame(1.0, PRICES.index, range(1001))}, "up to 1,000 assets"),
    ],
)
def test_bad_input_gets_a_plain_message(options, message):
    with pytest.raises(QuantError, match=message):
        backtest(**{"prices": PRICES} | options)


@pytest.mark.parametrize(
    "saved",
    [
        PRICES.iloc[::-1],
        PRICES.tz_localize("Asia/Tokyo"),
        PRICES.set_axis(PRICES.index.strftime("%Y-%m-%d")),
        PRICES.shift(16, freq="h"),
        PRICES.astype("Float64"),
        PRICES.asfreq("D"),
        dict(PRICES.items()),
    ],
)
def test_the_same_prices_in_another_form_give_the_same_result(saved):
    assert backtest(saved, "close > sma(10)") == pytest.approx(backtest(PRICES, "close > sma(10)"))
