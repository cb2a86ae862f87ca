"""Costs, interest, fees, cash flows and gaps, on cases worked by hand."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from sandbox.quant import backtest
from tests.support.backtests import FREE, typed, walks

MONTH_ENDS = ["2024-01-31", "2024-02-29", "2024-03-31", "2024-04-30"]
YEAR_ENDS = ["2020-12-31", "2021-12-31", "2022-12-31"]
NAN = np.nan


def said(result):
    return " ".join(result.notes)


def test_costs_are_on_by_default_and_the_first_purchase_pays_them():
    found = backtest(typed(A=[100, 110, 121]))
    assert found["growth"] == approx(1.21 / 1.0005)
    assert found["costs_paid"] == approx(10_000 - 10_000 / 1.0005)


def test_a_rebalance_pays_on_both_sides_and_lands_on_its_targets():
    # 1,010 buys 500 of each. A doubles; selling 1,000 - x and buying x - 500 costs 5, so each is left at 747.50.
    found = backtest(typed(A=[10, 20, 20], B=[10, 10, 10]), rebalance="daily", cost_bps=100, initial=1010)
    assert found.daily["value"].tolist() == approx([1000, 1495, 1495])
    assert found.trades["amount"].tolist() == approx([500, 500, 252.5, 247.5])
    assert found.trades["side"].tolist() == ["buy", "buy", "sell", "buy"]
    assert found.trades["quantity"].tolist() == approx([50, 50, 12.625, 24.75])
    assert found["costs_paid"] == approx(15)
    assert found["turnover"] == approx(250 / 1495 / (2 / 366))


def test_a_signal_is_traded_a_close_later_and_a_round_trip_pays_twice():
    found = backtest(typed(A=[10, 11, 12, 9, 6, 5]), "close > lag(1)", cost_bps=100, initial=101)
    assert found["start"] == "2024-01-10"
    assert found.daily["value"].tolist() == approx([100, 75, 49.5, 49.5])


def test_contributions_earn_nothing_on_their_day_and_are_no_gain():
    found = backtest(typed(MONTH_ENDS, A=[100, 110, 55, 110]), initial=1000, contribution=100, **FREE)
    assert found.daily["value"].tolist() == approx([1000, 1200, 700, 1500])
    assert (found["growth"], found["contributions"], found["profit"]) == approx((1.1, 300, 200))


def test_a_contribution_buys_the_target_weights_and_pays_costs():
    prices = typed(MONTH_ENDS[:3], A=[10, 20, 40], B=[10, 10, 10])
    found = backtest(prices, rebalance="never", initial=1010, contribution=101, cost_bps=100)
    assert found.daily["value"].tolist() == approx([1000, 1050 + 550, 2150 + 600])
    assert found["growth"] == approx((1600 - 101) / 1010 * (2750 - 101) / 1600)


def test_a_contribution_on_a_rebalancing_day_is_netted_with_it():
    # 600 and 500 with 404 more: both are bought, for 400 in all, at a cost of 4.
    prices = typed(MONTH_ENDS[:3], A=[10, 12, 12], B=[10, 10, 10])
    found = backtest(prices, initial=1010, contribution=404, cost_bps=100)
    assert found.trades["amount"][2:4].tolist() == approx([150, 250])


def test_a_withdrawal_sells_each_holding_in_proportion():
    prices = typed(MONTH_ENDS[:3], A=[10, 30, 30], B=[10, 10, 10])
    found = backtest(prices, rebalance="never", initial=1010, contribution=-198, cost_bps=100)
    assert found.trades["amount"][2:4].tolist() == approx([150, 50])
    assert found.daily["value"].tolist() == approx([1000, 1800, 1600])


def test_a_full_withdrawal_is_not_a_loss():
    found = backtest(typed(MONTH_ENDS, A=[100, 110, 121, 50]), initial=1000, contribution=-600, **FREE)
    assert (found["growth"], found["withdrawals"], found["final_value"], found["max_drawdown"]) == approx(
        (1.21, 1150, 0, 0)
    )
    assert found["end"] == "2024-03-31"
    assert "used up the account on 2024-03-31" in said(found)


def test_a_year_of_daily_prices_has_twelve_contributions():
    prices = walks(600).loc["2019-12-31":"2020-12-31"]
    assert backtest(prices, contribution=10)["contributions"] == 120
    assert backtest(prices, contribution=10, end="2020-12-30")["contributions"] == 110


def test_cash_earns_interest_by_the_calendar():
    found = backtest(
        typed(YEAR_ENDS, A=[10, 10, 10]), weights=[0.5], rebalance="never", cash_rate=0.1, initial=200, **FREE
    )
    assert found.daily["value"].tolist() == approx([200, 210, 221])
    assert found["interest_earned"] == approx(21)


def test_a_cash_rate_applies_only_after_its_date():
    rates = pd.Series([0.1, 0.5], pd.to_datetime(["2020-06-30", "2021-12-31"]))
    found = backtest(
        typed(YEAR_ENDS, A=[10, 10, 10]), weights=[0.5], rebalance="never", cash_rate=rates, initial=200, **FREE
    )
    assert found.daily["cash"].tolist() == approx([100, 110, 165])


def test_a_short_pays_to_borrow_on_its_value_and_its_proceeds_earn_interest():
    terms = {"rebalance": "never", "initial": 100, "cost_bps": 0, "borrow_rate": 0.02, "cash_rate": 0.1}
    found = backtest(typed(YEAR_ENDS, A=[10, 5, 8]), weights=[-1], **terms)
    assert found.daily["value"].tolist() == approx([100, 220 - 2 - 50, 218 * 1.1 - 1 - 80])
    assert found["borrow_fees"] == approx(3)


def test_borrowed_cash_pays_the_cash_rate_and_the_fee():
    terms = {"initial": 100, "cost_bps": 0, "borrow_rate": 0.02, "cash_rate": 0.03, "allow_borrowing": True}
    found = backtest(typed(YEAR_ENDS, A=[10, 11, 11]), weights=[2], **terms)
    assert found.daily["value"].tolist() == approx([100, 115, 115 * 0.95])
    assert "borrows up to 100%" in said(found)


@pytest.mark.parametrize(
    "options", [{"rebalance": "never"}, {"rebalance": "daily"}, {"band": 0.1}, {"contribution": 1}]
)
def test_losing_everything_ends_the_test(options):
    found = backtest(typed(A=[10, 11, 40, 5, 5]), weights=[-1], **options)
    assert (found["end"], found["growth"], found["cagr"], found["max_drawdown"]) == ("2024-01-10", 0, -1, -1)
    assert "Everything was lost on 2024-01-10" in said(found)
    assert found.trades["date"].max() < pd.Timestamp("2024-01-10")


def test_an_asset_that_starts_late_is_not_held_before_and_is_no_gain():
    prices = typed(A=[10, 20, 20, 20], B=[NAN, NAN, 50, 100])
    equal, fixed = (backtest(prices, weights=weights, rebalance="daily", **FREE) for weights in (None, [0.5, 0.5]))
    assert equal.daily["growth"].tolist() == approx([1, 2, 2, 3])
    assert fixed.daily["growth"].tolist() == approx([1, 1.5, 1.5, 2.25])
    assert "B on 2024-01-10" in said(equal)


def test_an_asset_that_ends_is_sold_at_its_last_price_once_that_is_known():
    found = backtest(typed(A=[10] * 14 + [20], B=[10, 6] + [NAN] * 13), rebalance="never", **FREE)
    assert found["growth"] == approx(1.3)
    assert found.trades.iloc[2:][["date", "symbol", "price"]].to_numpy().tolist() == [
        [pd.Timestamp("2024-01-22"), "B", 6]
    ]
    assert "end before the test does: B on 2024-01-09" in said(found)


def test_a_trade_waits_for_a_closed_market_and_so_does_the_money_in_it():
    prices = typed(A=[10, 10, NAN, 20, 20], B=[10, 10, 10, 5, 10])
    switch = pd.DataFrame({"A": [1, 0], "B": [0, 1]}, prices.index[[0, 2]])
    found = backtest(
        prices,
        series={"wanted": switch},
        signal="wanted > 0",
        rank_by="wanted",
        top=1,
        rebalance="never",
        delay=0,
        **FREE,
    )
    assert found.daily["growth"].tolist() == approx([1, 1, 1, 2, 4])
    assert found.daily["cash"].min() == 0
    assert "no price for A on 1 day" in said(found)


def test_a_contribution_waits_in_cash_for_a_closed_market():
    prices = typed(["2024-03-27", "2024-03-28", "2024-03-29", "2024-04-01"], A=[10, 10, NAN, 20], B=[10] * 4)
    found = backtest(prices, rebalance="never", initial=100, contribution=100, **FREE)
    assert found.daily["cash"].tolist() == approx([0, 0, 50, 0])
    assert found["final_value"] == approx(250)


def test_month_ends_that_differ_by_exchange_are_not_taken_for_delistings():
    prices = walks(24, "AB", frequency="ME")
    apart = {"A": prices["A"], "B": prices["B"].rename(lambda day: day - pd.Timedelta(days=2 * (day.month == 3)))}
    expected = (prices.iloc[-1] / prices.iloc[0]).mean()
    assert backtest(apart, rebalance="never", **FREE)["growth"] == approx(expected)


@pytest.mark.parametrize("cut", [slice(50, None), slice(None, -50), slice(0, 0), slice(None, None, 5)])
def test_a_benchmark_that_does_not_cover_the_test_gives_a_note(cut):
    found = backtest(walks(), benchmark=walks()["A"].iloc[cut])
    assert "benchmark_cagr" not in found
    assert "no comparison" in said(found)


def test_drawdowns_are_listed_deepest_first():
    found = backtest(typed(A=[10, 9, 12, 6, 9]), **FREE).drawdowns
    assert found["depth"].tolist() == approx([-0.5, -0.1])
    assert found.iloc[1].tolist()[1:] == ["2024-01-08", "2024-01-09", "2024-01-10", 2]
    assert pd.isna(found["recovery"][0])
