import time

import pytest

from agent.evidence.result import ToolError
from agent.market.errors import NotFound, Unavailable
from agent.market.routing import Market
from tests.support.market import asked, by_key, run
from tests.support.mirror import on_recordings
from tests.support.yahoo import chart, serve_chart

APPLE_2020 = "yahoo/chart-AAPL-2020-08-31-to-2020-11-07.json.gz"
LONDON = {"currency": "GBp", "exchangeTimezoneName": "Europe/London"}


@on_recordings
def test_daily_bars_keep_close_and_adjusted_close_apart():
    result = run("get_price_history", symbol="WSU.DE", start="2023-08-05")
    first = {"key": "2023-08-07", "open": 34.8, "high": 34.8, "low": 34, "close": 34, "adj_close": 32.206234}
    assert result.rows[0] == pytest.approx(first | {"volume": 336})
    assert (len(result.rows), result.units["close"], result.source.as_of) == (2, "EUR", "2023-08-08")


def test_prices_need_only_the_chart_endpoint_and_one_request_for_any_dates(mirror):
    run("get_price_history", symbol="NVDA", start="2024-01-01")
    run("get_price_history", symbol="NVDA", end="2010-01-01")
    run("get_splits", symbol="NVDA")
    assert [address.split("?")[0] for address in asked(mirror)] == ["query2.finance.yahoo.com/v8/finance/chart/NVDA"]


def test_a_chart_that_is_refused_is_asked_again_with_a_crumb(mirror):
    serve_chart(mirror, "WSU.DE", {"2023-08-08": 100})
    mirror.override(r"chart/WSU(?!.*crumb=mirror-crumb)", "Too Many Requests", 429)
    assert run("get_price_history", symbol="WSU.DE").values["last_date"] == "2023-08-08"


def test_once_throttled_yahoo_is_left_alone(mirror):
    mirror.override("yahoo", "Too Many Requests", 429)
    for symbol in ("NVDA", "AAPL"):
        with pytest.raises(Unavailable, match="limiting requests"):
            run("get_price_history", symbol=symbol)
    assert asked(mirror, "AAPL") == []


@on_recordings
def test_london_prices_are_in_pence_and_say_so():
    result = run("get_price_history", symbol="OCDO.L")
    assert (result.rows[0]["close"], result.values["currency"], result.units["close"]) == (1259.5, "GBp", "GBp")
    assert "Prices are in pence (GBp): 100 GBp = 1 GBP." in result.notes


def test_a_slip_from_pence_to_pounds_is_pointed_out(mirror):
    serve_chart(mirror, "OCDO.L", {"2020-01-02": 1259.5, "2020-01-03": 12.6}, **LONDON)
    assert "hundredfold on 2020-01-03" in run("get_price_history", symbol="OCDO.L").notes[0]


def test_empty_bars_are_dropped_and_a_repeated_day_keeps_its_last_price(mirror):
    serve_chart(mirror, "OCDO.L", {1577952000: 10, 1578038400: None, 1578297600: 11, 1578310000: 12}, **LONDON)
    rows = run("get_price_history", symbol="OCDO.L").rows
    assert [(row["key"], row["close"]) for row in rows] == [("2020-01-02", 10), ("2020-01-06", 12)]


@pytest.mark.parametrize(
    ("zone", "stamp", "day"),
    [
        ("Australia/Sydney", 1578265200, "2020-01-06"),  # 23:00 the day before in UTC
        ("America/Sao_Paulo", 1641175200, "2022-01-03"),  # an hour short of local midnight
        ("America/New_York", -252322200, "1962-01-02"),
    ],
)
def test_a_bar_has_the_date_of_its_exchange(mirror, zone, stamp, day):
    serve_chart(mirror, "OCDO.L", {stamp: 10}, exchangeTimezoneName=zone, regularMarketTime=0)
    assert list(by_key(run("get_price_history", symbol="OCDO.L"))) == [day]


def test_a_day_still_trading_is_pointed_out(mirror):
    opened = int(time.time()) - 60
    serve_chart(mirror, "X", {opened: 10}, currentTradingPeriod={"regular": {"start": opened, "end": opened + 9000}})
    assert "not final" in run("get_price_history", symbol="X").notes[0]


def test_quarterly_bars_are_not_passed_off_as_daily(mirror):
    serve_chart(mirror, "VFINX", {"2024-01-01": 100, "2024-04-01": 101}, dataGranularity="3mo")
    with pytest.raises(Unavailable, match="3mo bars"):
        run("get_price_history", symbol="VFINX")


def test_a_share_class_may_be_written_with_a_dot(mirror):
    assert run("get_price_history", symbol="BRK.B").values["last_date"] == "2025-02-14"
    assert asked(mirror, "chart/BRK-B?")


def test_a_symbol_stays_one_segment_of_the_path(mirror):
    with pytest.raises(ToolError):
        Market().ask("price_history", symbol="A/B?range=1d#", start=None, end=None)
    assert asked(mirror)[0].startswith("query2.finance.yahoo.com/v8/finance/chart/A%2FB%3Frange=1d%23?period1=")


def test_as_of_a_date_later_bars_and_splits_are_withheld():
    result = run("get_price_history", as_of="2024-05-26", symbol="NVDA", end="2025-01-01")
    assert (result.values["last_date"], result.values["last_close"]) == ("2024-05-24", pytest.approx(1064.69, rel=1e-3))
    assert list(by_key(run("get_splits", as_of="2024-05-26", symbol="NVDA")))[-1] == "2021-07-20"


@on_recordings
def test_dividends_and_splits_come_from_the_charts_events(mirror):
    mirror.replay("chart/AAPL", APPLE_2020)
    dividends = run("get_dividends", symbol="AAPL")
    assert (dividends.rows, dividends.units) == ([{"key": "2020-11-06", "amount": 0.205}], {"amount": "USD/share"})
    assert run("get_dividends", as_of="2020-11-05", symbol="AAPL").rows == []
    assert run("get_splits", symbol="AAPL").rows == [
        {"key": "2020-08-31", "numerator": 4, "denominator": 1, "ratio": 4}
    ]


def test_as_of_a_date_a_dividend_is_per_share_of_that_day(mirror):
    closes = {"2021-06-09": 100, "2021-07-20": 100}
    serve_chart(mirror, "NVDA", closes, splits={"2021-07-20": (4, 1)}, dividends={"2021-06-09": 0.04})
    assert run("get_dividends", as_of="2021-07-01", symbol="NVDA").rows == [{"key": "2021-06-09", "amount": 0.16}]


@on_recordings
def test_an_exchange_rate_is_the_last_close_on_or_before_the_day():
    result = run("get_fx_rate", base="eur", quote="usd", on="2020-01-05")
    assert result.values == {"base": "EUR", "quote": "USD", "date": "2020-01-03", "rate": pytest.approx(1.11714375)}
    assert run("get_fx_rate", as_of="2020-01-02", base="EUR", quote="USD").values["date"] == "2020-01-02"
    with pytest.raises(NotFound, match="week to 2020-03-01"):
        run("get_fx_rate", base="EUR", quote="USD", on="2020-03-01")


def test_a_penny_is_a_hundredth_of_a_pound_in_any_rate(mirror):
    serve_chart(mirror, "GBPUSD=X", {"2020-01-02": 1.25})
    assert run("get_fx_rate", base="GBp", quote="USD").values["rate"] == 0.0125
    assert run("get_fx_rate", base="GBP", quote="GBX").values["rate"] == 100


def test_half_hours_are_joined_from_quarters_in_exchange_time(mirror):
    summer_morning = 1593586800
    closes = {summer_morning + 900 * quarter: close for quarter, close in enumerate([10, 12, 11])}
    mirror.override("interval=15m", chart(closes, dataGranularity="15m", **LONDON))
    rows = run("get_intraday_prices", symbol="OCDO.L", interval="30m", start="2020-07-01", end="2020-07-01").rows
    assert rows[0] == {"key": "2020-07-01T08:00", "open": 10, "high": 12, "low": 10, "close": 12, "volume": 20}
    assert [row["key"] for row in rows[1:]] == ["2020-07-01T08:30"]


@on_recordings
def test_a_day_without_trading_has_no_intraday_bars(mirror):
    mirror.replay("AAPL", "yahoo/chart-AAPL-2025-02-01-to-2025-02-02-includePrePost-false-interval-1m.json.gz")
    with pytest.raises(NotFound, match="no 1m bars"):
        run("get_intraday_prices", symbol="AAPL", interval="1m", start="2025-02-01", end="2025-02-01")


def test_a_dividend_paid_in_another_currency_than_the_price_keeps_its_own(mirror):
    serve_chart(mirror, "AAPL", {"2023-11-14": 100}, dividends={"2023-11-14": (0.33, "USD")}, **LONDON)
    result = run("get_dividends", symbol="AAPL")
    assert (result.rows[0]["amount"], result.unit("amount", result.rows[0])) == (0.33, "USD/share")


@pytest.mark.parametrize(("code", "note"), [("USX", "100 USX = 1 USD"), ("KWF", "1000 KWF = 1 KWD")])
def test_prices_in_cents_and_fils_say_so(mirror, code, note):
    serve_chart(mirror, "AAPL", {"2024-01-02": 100}, currency=code)
    assert note in " ".join(run("get_price_history", symbol="AAPL").notes)
