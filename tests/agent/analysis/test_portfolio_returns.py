"""The reference returns are those of Portfolio Performance's manual. The others follow from their few prices."""

import math
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import brentq

from agent.evidence.result import ToolError
from sandbox.vocabulary.notes import of_kind
from tests.support.transactions import held, measured

DAYS = [str(date(2024, 1, 1) + timedelta(n)) for n in range(12)]
A = dict(zip(DAYS, [100, 110, 121, 110, 100, 90, 99, 110, 120, 125, 130, 140], strict=True))
B = dict(zip(DAYS, [50, 49, 52, 55, 54, 50, 48, 47, 51, 53, 56, 60], strict=True))
PRICES = {"A": A, "B": B}
OPENING = ["2024-01-01,Deposit,,,,1000", "2024-01-01,Buy,A,10,100,-1000"]


def account(flows, values):
    """Money goes in and out of one fund, whose prices give the account these values before each day's flow."""
    lines, prices, units, price = [], {}, 0, 10.0
    for day in sorted({*flows, *values}):
        price = prices[day] = values[day] / units if day in values else price
        if flow := flows.get(day):
            lines.append(f"{day},{'Deposit' if flow > 0 else 'Withdrawal'},,,,{flow}")
            lines.append(f"{day},{'Buy' if flow > 0 else 'Sell'},F,{abs(flow) / price},{price},{-flow}")
            units += flow / price
    return lines, {"F": prices}


def test_the_reference_time_weighted_return():
    flows = {"2021-06-12": 177.94, "2022-01-14": 84, "2022-09-30": 67}
    lines, prices = account(flows, {"2022-01-14": 160.26, "2022-09-30": 264.57, "2023-06-12": 426.82})
    found = measured(*lines, prices=prices)
    assert (found.value, found.twr, found.irr) == approx((426.82, 0.2558, 0.1763), abs=5e-5)


@pytest.mark.parametrize(
    ("flows", "final", "irr"),
    [
        ({"2021-01-15": 155, "2022-01-14": 84, "2022-09-30": 67}, 426.82, 0.2028),
        ({"2022-09-30": 66}, 111.76, 1.1253),
        ({"2021-01-15": 153, "2022-01-14": 83, "2022-12-15": -30, "2023-04-12": -107}, 190.06, 0.1800),
    ],
)
@pytest.mark.parametrize("lists_cash", [True, False])
def test_the_reference_money_weighted_returns(flows, final, irr, lists_cash):
    lines, prices = account(flows, {"2023-06-12": final})
    assert measured(*(lines if lists_cash else lines[1::2]), prices=prices).irr == approx(irr, abs=5e-5)


def test_the_reference_return_from_an_opening_value():
    flows = {"2021-01-15": 155, "2022-01-14": 84, "2022-09-30": 67}
    lines, prices = account(flows, {"2021-06-12": 177.94, "2023-06-12": 426.82})
    found = measured(*lines, prices=prices, start=date(2021, 6, 12))
    assert (found.opening_value, found.net_deposits, found.irr) == approx((177.94, 151, 0.1763), abs=5e-5)


@pytest.mark.parametrize("end", [None, date(2024, 1, 12)])
def test_a_full_withdrawal_is_no_loss(end):
    found = measured(
        *OPENING, "2024-01-03,Sell,A,10,121,1210", "2024-01-04,Withdrawal,,,,-1210", prices=PRICES, end=end
    )
    assert (found.value, found.twr, found.gain, found.max_drawdown) == approx((0, 0.21, 210, 0))
    assert found.irr == approx(1.21 ** (365 / 3) - 1)


def test_a_late_dividend_on_an_emptied_account_is_a_gain_but_no_rate_on_the_cents_left():
    sold = ["2024-01-03,Sell,A,10,121,1210", "2024-01-03,Withdrawal,,,,-1209.99", "2024-01-08,Dividend,A,,,5"]
    found = measured(*OPENING, *sold, prices=PRICES)
    assert (found.twr, found.gain) == approx((0.21, 215))


def test_returns_link_across_a_time_with_nothing_held():
    again = ["2024-01-02,Sell,A,10,110,1100", "2024-01-06,Buy,A,100,90,-9000"]
    assert measured(OPENING[1], *again, prices=PRICES).twr == approx(1.1 * 140 / 90 - 1)


def test_a_large_purchase_below_the_close_is_no_return_on_the_little_that_was_there():
    found = measured(*OPENING, "2024-01-02,Deposit,,,,1089000", "2024-01-02,Buy,A,10000,108.9,-1089000", prices=PRICES)
    assert found.growth[1] == approx(1 + 0.1 + 1.1 / 108.9)


def test_an_account_that_joins_later_is_no_gain():
    found = measured(*OPENING, "2024-01-06,Transfer in,A,1000,20,", prices=PRICES)
    assert (found.twr, found.net_deposits, found.gain) == approx((0.4, 91_000, 400 + 50_000))
    assert held(found)["A"].cost_basis == 21_000


def test_shares_transferred_out_are_no_loss_and_realise_nothing():
    found = measured(*OPENING, "2024-01-03,Transfer out,A,4,,", prices=PRICES)
    assert (found.twr, found.realised_gain, found.unrealised_gain) == approx((0.4, 0, 240))


def test_a_sale_of_shares_that_were_never_bought_is_no_gain_and_is_named():
    found = measured(*OPENING, "2024-01-12,Sell,B,100,60,6000", "2024-01-12,Dividend,KO,,,50", prices=PRICES)
    assert (found.twr, found.gain, found.value, found.income) == approx((0.4, 400, 7450, 0))
    assert "B, KO" in of_kind(found.notes, "suspect")[0]


def test_gains_are_first_in_first_out_and_fees_and_income_count_once():
    found = measured(
        "2024-01-01,Deposit,,,,3000",
        "2024-01-01,Buy,A,10,100,-1005,5",
        "2024-01-03,Buy,A,10,121,-1210",
        "2024-01-05,Dividend,A,,,20",
        "2024-01-05,Tax,A,,,-3",
        "2024-01-06,Interest,,,,1",
        "2024-01-07,Fee,,,,-2",
        "2024-01-09,Sell,A,15,120,1796,4",
        prices=PRICES,
    )
    assert (found.realised_gain, found.unrealised_gain) == approx((1796 - 1005 - 605, 700 - 605))
    assert (found.income, found.fees, found.taxes, found.cash) == approx((21, 11, 3, 2597))
    assert found.gain == approx(3297 - 3000) == approx(held(found)["A"].gain + 1 - 2)


def test_a_short_position_gains_as_the_price_falls():
    lines = ["2024-01-03,Deposit,,,,2000", "2024-01-03,Short,A,10,121,1210", "2024-01-06,Buy,A,4,90,-360"]
    found = measured(*lines, prices=PRICES)
    assert (found.realised_gain, found.unrealised_gain, found.value) == approx((124, -114, 2010))


def test_a_merger_is_no_money_in_or_out():
    merger = ["2024-01-05,Corporate action,A,-10,,", "2024-01-05,Corporate action,B,20,,"]
    found = measured(*OPENING, *merger, prices=PRICES)
    assert (found.net_deposits, found.twr, found.realised_gain, found.unrealised_gain) == approx((1000, 0.2, 80, 120))


def test_a_deposit_that_settles_a_purchase_is_not_counted_twice():
    found = measured(OPENING[1], "2024-01-03,Deposit,,,,1000", prices=PRICES)
    assert (found.value, found.net_deposits, found.twr) == approx((1400, 1000, 0.4))


def test_an_overdraft_is_a_loan_unless_no_broker_would_lend_it():
    on_margin = measured("2024-01-01,Deposit,,,,800", OPENING[1], prices=PRICES)
    assert (on_margin.value, on_margin.twr) == approx((1200, 0.5))
    assert "overdrawn by 200.00" in of_kind(on_margin.notes, "suspect")[0]
    incomplete = measured("2024-01-01,Deposit,,,,10", OPENING[1], prices=PRICES)
    assert (incomplete.value, incomplete.twr) == approx((1400, 0.4))
    assert "990.00 are taken as missing" in of_kind(incomplete.notes, "suspect")[0]


def test_a_missing_price_withholds_what_needs_it_and_is_named():
    lines = [*OPENING, "2024-01-02,Deposit,,,,500", "2024-01-02,Buy,NOPE,5,100,-500"]
    found = measured(*lines, prices=PRICES)
    assert (found.value, found.twr, found.irr, found.gain, found.unrealised_gain) == (None,) * 5
    assert list(found.unpriced) == ["NOPE"] and "NOPE" in found.notes[0]
    assert held(found)["A"].value == 1400
    rest = measured(*lines, prices=PRICES, leave_out=["nope"])
    assert (rest.value, rest.twr, rest.net_deposits) == approx((1400, 0.4, 1000))


def test_a_holding_that_was_sold_needs_no_price_for_the_value_or_a_later_span():
    lines = [*OPENING, "2024-01-02,Buy,NOPE,1,100,-100", "2024-01-04,Sell,NOPE,1,150,150"]
    found = measured(*lines, prices=PRICES)
    assert (found.value, found.gain, found.realised_gain, found.twr) == (1450, 450, 50, None)
    assert measured(*lines, prices=PRICES, start=date(2024, 1, 5)).twr == approx(1450 / 1050 - 1)


def test_prices_that_stop_are_not_carried_on_for_ever():
    prices = {"A": A | {"2024-06-03": 150}, "B": B}
    lines = [*OPENING, "2024-01-01,Transfer in,B,1,,"]
    assert measured(*lines, prices=prices).end == date(2024, 1, 12)
    later = measured(*lines, prices=prices, end=date(2024, 6, 3))
    assert later.value is None and list(later.unpriced) == ["B"]


def test_the_benchmark_gets_the_same_money_and_one_without_prices_gives_a_note():
    lines = [*OPENING, "2024-01-06,Deposit,,,,500"]
    other = measured(*lines, prices=PRICES, benchmark="B.csv").benchmark
    assert (other.total_return, other.value) == approx((0.2, 1200 + 600))
    without = measured(*lines, prices=PRICES, benchmark="NOPE")
    assert without.benchmark is None and without.twr and "NOPE" in of_kind(without.notes, "missing")[0]


@pytest.mark.parametrize("terms", [{"end": date(2023, 1, 1)}, {"start": date(2025, 1, 1)}])
def test_dates_outside_the_portfolios_life_are_refused(terms):
    with pytest.raises(ToolError, match=r"no transactions|after the last day"):
        measured(*OPENING, prices=PRICES, **terms)


@st.composite
def histories(draw):
    """Any lines at all: with or without deposits, sales of more than is held, and trades away from the close."""
    lines = ["2024-01-01,Buy,A,10,100,-1000"]
    for _ in range(draw(st.integers(0, 10))):
        day, symbol, size = draw(st.sampled_from(DAYS)), draw(st.sampled_from("AB")), draw(st.integers(1, 30))
        price = PRICES[symbol][day] + draw(st.integers(-2, 2))
        choices = [f"{kind},{symbol},{size},{price},,1" for kind in ("Buy", "Sell")]
        choices += [f"Transfer {way},{symbol},{size},," for way in ("in", "out")]
        choices += [f"Deposit,,,,{size * 100}", f"Withdrawal,,,,-{size}", f"Dividend,A,,,{size}", "Fee,,,,-1"]
        lines.append(f"{day},{draw(st.sampled_from(choices))}")
    return lines


@settings(max_examples=80, deadline=None, derandomize=True)
@given(histories(), st.sampled_from(DAYS), st.integers(1, 10**7))
def test_a_deposit_never_changes_the_time_weighted_return_up_to_that_days_close(lines, day, amount):
    end = date.fromisoformat(day)
    without = measured(*lines, prices=PRICES, end=end)
    assert measured(*lines, f"{day},Deposit,,,,{amount}", prices=PRICES, end=end).twr == approx(without.twr, abs=1e-7)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(histories(), st.sampled_from(DAYS[1:]))
def test_the_parts_add_up_and_spans_link(lines, day):
    middle, end = date.fromisoformat(day), date(2024, 1, 12)
    whole = measured(*lines, prices=PRICES, end=end)
    first, second = measured(*lines, prices=PRICES, end=middle), measured(*lines, prices=PRICES, start=middle, end=end)
    assert whole.gain == approx(first.gain + second.gain, abs=1e-6)
    account_fees = sum(",Fee," in line for line in lines)
    assert whole.gain == approx(sum(each.gain for each in whole.holdings) - account_fees, abs=1e-6)
    if whole.twr is not None:
        assert 1 + whole.twr == approx((1 + first.twr) * (1 + second.twr))
        assert account_fees or whole.other_contribution == approx(0, abs=1e-8)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 5_000), min_size=1, max_size=8), st.floats(0.05, 8))
def test_the_money_weighted_return_agrees_with_scipy(deposits, multiple):
    days, end = [date(2015, 1, 1) + timedelta(200 * n) for n in range(len(deposits))], date(2021, 1, 1)
    final = sum(deposits) * multiple
    lines, prices = account(dict(zip(map(str, days), deposits, strict=True)), {str(end): final})

    def shortfall(rate):
        return (
            sum(paid * math.exp(rate * (end - day).days / 365) for day, paid in zip(days, deposits, strict=True))
            - final
        )

    assert measured(*lines, prices=prices).irr == approx(math.expm1(brentq(shortfall, -5, 5)), abs=1e-7)
