import json

import pandas as pd
import pytest

from agent.evidence.result import ToolError
from agent.tools.toolbox import new_context
from tests.support.market import by_key, run


@pytest.mark.parametrize(
    ("tool", "field", "reference"),
    [
        ("get_rsi", "rsi", "rsi"),
        ("get_macd", "macd", "macd"),
        ("get_macd", "signal", "signal"),
        ("get_macd", "histogram", "hist"),
    ],
)
def test_readings_match_the_reference_values(shared, tool, field, reference):
    expected = json.loads((shared / "quant/reference-values.json").read_text())["indicators"]["rows"]
    result = run(tool, symbol="^GSPC", start="1999-01-01")
    rows = by_key(result)
    assert [rows[row["date"]][field] for row in expected] == pytest.approx([r[reference] for r in expected], abs=1e-6)
    assert result.values[field] == pytest.approx(expected[-1][reference], abs=1e-6)


def wilder(series):
    return series.ewm(alpha=1 / 14, adjust=False).mean()


def textbook_readings(bars):
    high, low, close, volume = bars.high, bars.low, bars.close, bars.volume
    place = (close - low.rolling(14).min()) / (high.rolling(14).max() - low.rolling(14).min())
    true_range = pd.concat([high, close.shift()], axis=1).max(axis=1) - pd.concat([low, close.shift()], axis=1).min(
        axis=1
    )
    typical = (high + low + close) / 3
    recent = typical.tail(20)
    flow = typical * volume
    up, down = high.diff(), -low.diff()
    rising, falling = wilder(up.where((up > down) & (up > 0), 0)), wilder(down.where((down > up) & (down > 0), 0))
    return {
        ("get_sma", "sma", "USD"): close.rolling(50).mean(),
        ("get_ema", "ema", "USD"): close.ewm(span=20, adjust=False).mean(),
        ("get_bollinger_bands", "upper", "USD"): close.rolling(20).mean() + 2 * close.rolling(20).std(ddof=0),
        ("get_atr", "atr", "USD"): wilder(true_range),
        ("get_adx", "adx", "points"): wilder(100 * (rising - falling).abs() / (rising + falling)),
        ("get_stochastic", "d", "points"): 100 * place.rolling(3).mean().rolling(3).mean(),
        ("get_williams_r", "williams_r", "points"): 100 * (place - 1),
        ("get_cci", "cci", "points"): (recent - recent.mean()) / (0.015 * (recent - recent.mean()).abs().mean()),
        ("get_money_flow_index", "mfi", "points"): 100
        * flow.where(typical.diff() > 0, 0).rolling(14).sum()
        / flow.rolling(14).sum(),
        ("get_on_balance_volume", "obv", "count"): volume.where(close.diff() != 0, 0)
        .mask(close.diff() < 0, -volume)
        .cumsum(),
        ("get_rate_of_change", "rate_of_change", "fraction"): close.pct_change(10),
    }


def test_the_usual_indicators_match_their_textbook_formulas():
    bars = pd.DataFrame(run("get_price_history", symbol="NFLX").rows)
    for (tool, field, unit), expected in textbook_readings(bars).items():
        result = run(tool, symbol="NFLX")
        assert (result.values[field], result.units[field]) == (pytest.approx(expected.iloc[-1], rel=1e-6), unit), tool


def test_the_stop_trails_below_a_rising_price():
    values = run("get_parabolic_sar", symbol="NVDA", end="2024-06-18").values
    assert 0.8 * values["close"] < values["sar"] < values["close"]


def test_a_reading_does_not_depend_on_the_rows_shown():
    default, short = run("get_rsi", symbol="NVDA"), run("get_rsi", symbol="NVDA", start="2025-02-13")
    assert (len(default.rows), short.rows) == (250, default.rows[-2:])


def test_indicators_share_one_stored_price_history_and_inherit_its_label():
    context = new_context()
    rsi, macd = (context.run(tool, {"symbol": "NVDA"}) for tool in ("get_rsi", "get_macd"))
    assert rsi.inputs == macd.inputs == ["E1"]
    assert rsi.result.source.sample


def test_any_indicator_works_on_an_attached_file():
    attachments = {"Mine.csv": b"Date,Close\n2024-01-02,10\n2024-01-03,20\n2024-01-04,40\n"}
    result = run("get_indicator", attachments=attachments, symbol="mine.csv", name="wma", parameters={"timeperiod": 3})
    assert [row["wma"] for row in result.rows] == [None, None, pytest.approx((10 + 2 * 20 + 3 * 40) / 6)]


def test_as_of_a_date_the_last_reading_is_from_before_it():
    assert run("get_macd", as_of="2024-01-15", symbol="NVDA").values["date"] == "2024-01-12"


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("get_rsi", {"end": "1999-01-29"}, "6 days of prices are too few"),
        ("get_rsi", {"start": "2026-01-01"}, "end on 2025-02-14"),
        ("get_macd", {"fast": 30}, "must be shorter"),
        ("get_atr", {"symbol": "^VIX"}, "needs high, low, close"),
        ("get_indicator", {"name": "magic"}, "no indicator MAGIC. There are: .*WMA"),
        ("get_indicator", {"name": "WMA", "parameters": {"days": 5}}, "It takes: timeperiod"),
        ("get_indicator", {"name": "WMA", "parameters": {"timeperiod": 2.5}}, "whole number"),
        ("get_indicator", {"name": "WMA", "parameters": {"timeperiod": -1}}, "cannot be computed"),
        ("get_indicator", {"name": "WMA", "parameters": {"timeperiod": 1e30}}, "cannot be computed"),
    ],
)
def test_a_request_that_cannot_be_met_names_the_cause(tool, arguments, message):
    with pytest.raises(ToolError, match=message):
        run(tool, **{"symbol": "NVDA"} | arguments)
