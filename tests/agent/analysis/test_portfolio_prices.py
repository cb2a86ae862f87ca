"""Providers restate prices for splits and dividends, and brokers do not restate trades."""

from datetime import date

import pytest
from pytest import approx

from agent.market.routing import Market
from agent.tools.toolbox import new_context
from sandbox.vocabulary.notes import of_kind
from tests.support.transactions import held, measured
from tests.support.yahoo import serve_chart

DAYS = ["2024-06-05", "2024-06-06", "2024-06-07", "2024-06-10", "2024-06-11"]
ADJUSTED = dict(zip(DAYS, [25, 26, 27, 28, 30], strict=True))
AS_TRADED = dict(zip(DAYS, [100, 104, 108, 28, 30], strict=True))
BOUGHT = "2024-06-05,Buy,SPLT,10,100,-1000"


@pytest.fixture
def yahoo(mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "yahoo")
    serve_chart(mirror, "SPLT", ADJUSTED, splits={"2024-06-10": (4, 1)})
    return mirror


@pytest.mark.parametrize(
    "stated",
    [
        [],
        ["2024-06-10,Split,SPLT,30,,"],
        ["2024-06-07,Split,SPLT,30,,"],
        ["2024-06-11,Split,SPLT,4-for-1,,"],
        ["2024-06-10,Split,SPLT,4,,"],
        ["2024-06-10,Split,SPLT,-10,,", "2024-06-10,Split,SPLT,40,,"],
        ["2024-06-10,Journaled Shares,SPLT,30,,"],
    ],
)
def test_a_split_counts_once_however_the_file_states_it(yahoo, stated):
    found = measured(BOUGHT, *stated)
    assert found.values == approx([1000, 1040, 1080, 1120, 1200])
    assert (held(found)["SPLT"].quantity, found.twr, found.net_deposits) == approx((40, 0.2, 1000))
    assert not of_kind(found.notes, "suspect")


def test_a_sale_after_a_split_is_in_the_new_shares(yahoo):
    found = measured(BOUGHT, "2024-06-10,Sell,SPLT,20,28,560")
    assert (held(found)["SPLT"].quantity, found.realised_gain, found.unrealised_gain) == approx((20, 60, 100))


def test_before_a_split_shares_and_prices_are_as_they_stood(yahoo):
    day = date(2024, 6, 7)
    for found in (measured(BOUGHT, end=day), measured(BOUGHT, context=new_context(Market(day)))):
        assert (held(found)["SPLT"].quantity, held(found)["SPLT"].price, found.value) == approx((10, 108, 1080))


def test_trades_that_are_already_restated_are_not_split_again(yahoo):
    assert measured("2024-06-05,Buy,SPLT,40,25,-1000").value == approx(1200)


def test_a_reverse_split_pays_cash_for_the_fraction(yahoo):
    serve_chart(yahoo, "REV", ADJUSTED, splits={"2024-06-10": (1, 10)})
    lines = ["2024-06-10,Reverse Split,REV,2,,", "2024-06-10,Reverse Split,123456789,-25,,"]
    found = measured(
        "2024-06-05,Deposit,,,,62.5", "2024-06-05,Buy,REV,25,2.5,", *lines, "2024-06-10,Cash In Lieu,REV,,,14"
    )
    assert (held(found)["REV"].quantity, found.value, found.realised_gain) == approx((2, 74, 14 - 12.5))


def test_a_spin_off_that_is_listed_as_a_split_adds_no_shares(yahoo):
    serve_chart(yahoo, "SPIN", dict.fromkeys(DAYS, 100), splits={"2024-06-10": (1196, 1000)})
    serve_chart(yahoo, "NEW", dict.fromkeys(DAYS[3:], 98))
    found = measured("2024-06-05,Buy,SPIN,10,119.6,", "2024-06-10,Spin-off,NEW,2,,")
    assert found.values == approx([1196] * 5) and held(found)["SPIN"].quantity == 10


@pytest.mark.parametrize("prices", [ADJUSTED, AS_TRADED])
@pytest.mark.parametrize("quantity", ["30", "4:1", "4"])
def test_a_price_file_may_be_adjusted_for_the_files_split_or_not(prices, quantity):
    found = measured(BOUGHT, f"2024-06-10,Split,SPLT,{quantity},,", prices={"SPLT": prices})
    assert found.values == approx([1000, 1040, 1080, 1120, 1200]) and not of_kind(found.notes, "suspect")


def test_a_split_that_nothing_lists_shows_in_the_trades_price():
    found = measured(BOUGHT, prices={"SPLT": ADJUSTED})
    assert "SPLT at 100.00 on 2024-06-05, when it closed near 25.00" in of_kind(found.notes, "suspect")[0]


def test_the_samples_prices_meet_trades_as_they_were_made():
    """NVDA closed at 524.54 on 2021-01-04, and split four for one that July and ten for one in 2024."""
    found = measured("2021-01-04,Buy,NVDA,1,524.54,", end=date(2021, 12, 31))
    assert (held(found)["NVDA"].quantity, found.value) == approx((4, 4 * 294.11), rel=1e-4)


def test_a_dividend_counts_once_and_one_that_the_file_lacks_is_named(yahoo):
    def bar(close, adjusted):
        return dict.fromkeys(("open", "high", "low", "close"), close) | {"adj_close": adjusted, "volume": 1}

    serve_chart(yahoo, "DIV", {"2024-01-02": bar(100, 98), "2024-01-03": bar(98, 98), "2024-06-03": bar(98, 98)})
    lines = ["2024-01-02,Deposit,,,,1000", "2024-01-02,Buy,DIV,10,100,"]
    found = measured(*lines, "2024-01-10,Dividend,DIV,,,20", benchmark="DIV")
    assert (found.value, found.twr, found.income, found.benchmark.total_return) == approx((1000, 0, 20, 0))
    assert any("DIV paid dividends" in note for note in measured(*lines).notes)


def test_foreign_holdings_and_cash_are_valued_at_each_days_rate(yahoo):
    serve_chart(yahoo, "SHEL.L", dict.fromkeys(DAYS, 2500), currency="GBp")
    serve_chart(yahoo, "GBPUSD=X", dict(zip(DAYS, [1.2, 1.2, 1.25, 1.3, 1.32], strict=True)))
    funded = "2024-06-05,Deposit,,,,1200,,USD"
    bought = "2024-06-05,Buy,SHEL.L,20,25,-500,,GBP"
    changed = ["2024-06-05,Exchange,,,,-1200,,USD", "2024-06-05,Exchange,,,,1000,,GBP"]
    in_pounds = measured(funded, *changed, bought)
    assert (in_pounds.currency, in_pounds.value, in_pounds.cash, in_pounds.twr) == ("USD", 1320, 660, approx(0.1))
    for purchase in (bought, "2024-06-05,Buy,SHEL.L,20,2500,-50000,,GBp", "2024-06-05,Buy,SHEL.L,20,,-600,,USD"):
        converted = measured(funded, purchase)
        assert (converted.value, converted.cash, converted.unrealised_gain) == approx((1260, 600, 60))
        assert not of_kind(converted.notes, "suspect")


def test_a_missing_exchange_rate_withholds_the_value(yahoo):
    serve_chart(yahoo, "SAP.DE", dict.fromkeys(DAYS, 100), currency="EUR")
    yahoo.override("EURUSD", b"{}", 404)
    found = measured("2024-06-05,Deposit,,,,1200,,USD", "2024-06-05,Buy,SAP.DE,10,,-1100,,USD")
    assert found.value is None and "exchange rate for EUR" in found.unpriced["SAP.DE"]
