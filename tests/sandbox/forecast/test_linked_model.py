import json
import math
from datetime import date

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from sandbox.forecast.assumptions import ASSUMPTIONS, SCENARIOS
from sandbox.forecast.cases import scenarios, sensitivity
from sandbox.forecast.checks import warnings
from sandbox.forecast.doubts import doubts
from sandbox.forecast.errors import ForecastError
from sandbox.forecast.expressions import parse
from sandbox.forecast.model import Model
from sandbox.forecast.reverse import implied
from tests.support.forecast import basis

BY_HAND = {
    "years": 2,
    "revenue_growth": 0.1,
    "gross_margin": 0.4,
    "operating_margin": 0.2,
    "tax_rate": 0.25,
    "capex_ratio": 0.08,
    "depreciation_ratio": 0.05,
    "stock_pay_ratio": 0.01,
    "net_borrowing": [-100, 0],
    "interest_rate": 0.05,
    "cash_yield": 0.04,
    "payout_ratio": 0.5,
    "buyback_ratio": 0.25,
    "discount_rate": 0.1,
    "terminal_growth": 0.02,
}
# Working capital is 4% of revenue. 220 × 0.75 − 33 − 4 = 128, and 242 × 0.75 − 36.3 − 4.4 = 140.8.
FLOWS = 128, 140.8
AFTER = 145.2 * 1.02 - 48.4 * 0.02


def test_the_statements_are_as_worked_by_hand():
    first = Model(basis(), BY_HAND).rows[2]
    expected = {
        "revenue": 1_100,
        "operating_expenses": 220,
        "interest_expense": 20,
        "interest_income": 4,
        "income_tax": 51,
        "net_income": 153,
        "operating_cash_flow": 153 + 55 + 11 - 4,
        "financing_cash_flow": -100 - 76.5 - 38.25,
        "cash": 100 + 215 - 88 - 214.75,
        "property_plant_equipment": 533,
        "total_assets": 12.25 + 110 + 66 + 533 + 240,
        "total_liabilities": 132 + 300 + 80,
        "total_equity": 400 + 153 + 11 - 114.75,
    }
    assert (first["key"], first["forecast"]) == ("FY2025", True)
    assert {name: first[name] for name in expected} == pytest.approx(expected)


def test_the_value_is_as_worked_by_hand():
    enterprise = FLOWS[0] / 1.1**0.5 + (FLOWS[1] + AFTER / 0.08) / 1.1**1.5
    assert Model(basis(), BY_HAND)["value_per_share"] == pytest.approx((enterprise - 300) / 100, rel=1e-12)


def test_an_exit_multiple_is_discounted_from_the_years_end_and_implies_the_growth_that_gives_the_same_value():
    model = Model(basis(), BY_HAND | {"exit_multiple": 8})
    assert model["enterprise_value"] == pytest.approx(FLOWS[0] / 1.1**0.5 + FLOWS[1] / 1.1**1.5 + 8 * 302.5 / 1.21)
    by_growth = model.revised({"exit_multiple": None, "terminal_growth": model["implied_terminal_growth"]})
    assert by_growth["value_per_share"] == pytest.approx(model["value_per_share"])
    assert by_growth["implied_exit_multiple"] == pytest.approx(8)


def test_cash_that_a_later_balance_sheet_holds_is_not_counted_again():
    later = basis()
    later.latest.end = later.today = date(2025, 10, 19)  # 73 days, a fifth of the year, are left.
    enterprise = 0.2 * FLOWS[0] / 1.1**0.1 + (FLOWS[1] + AFTER / 0.08) / 1.1**0.7
    assert Model(later, BY_HAND)["enterprise_value"] == pytest.approx(enterprise)


def test_the_cost_of_capital_weighs_debt_and_equity_at_market_value():
    model = Model(basis(price=16, risk_free_rate=0.04, beta=1.2), {"tax_rate": 0.2})
    assert model["discount_rate"] == pytest.approx(0.8 * 0.10 + 0.2 * 0.055 * 0.8)


def test_the_past_adds_up_to_its_filed_totals_through_other_lines():
    past = Model(basis()).rows[1]
    names = "other_income", "other_net_income", "other_assets", "other_liabilities", "other_equity"
    assert [past[name] for name in names] == [5, -2, 240, 80, 20]
    assert past["investing_cash_flow"] is past["other_investing_cash_flow"] is None


def test_defaults_fade_from_the_history_and_say_so():
    growth = Model(basis()).settings["revenue_growth"]
    assert growth.value == pytest.approx([0.205, 0.16, 0.115, 0.07, 0.025])
    assert "25.0%" in growth.origin and "2.5%" in growth.origin and not growth.given


def test_segments_grow_apart_and_eliminations_keep_their_share():
    model = Model(basis(segments={"cars": 0.7, "loans": 0.4}), {"revenue_growth": 0, "segment_growth": {"cars": 0.5}})
    assert model.rows[2]["revenue"] == pytest.approx((1_050 + 400) / 1.1)


def test_a_revision_keeps_the_rest_and_survives_storing():
    model = Model(basis(), BY_HAND | {"valuation_date": date(2025, 3, 1)}).revised({"revenue_growth": {"FY2026": 0}})
    restored = Model.restored({"model": json.loads(json.dumps(model.stored))})
    assert [row["revenue"] for row in restored.rows[2:]] == pytest.approx([1_100, 1_100])
    assert (restored["discount_rate"], restored["valuation_date"]) == (0.1, date(2025, 3, 1))


def test_each_scenario_and_sensitivity_is_the_model_with_those_inputs():
    model = Model(basis(), BY_HAND)

    def value(**changes):
        return pytest.approx(Model(basis(), BY_HAND | changes)["value_per_share"])

    assert scenarios(model)["bear"]["value_per_share"] == value(revenue_growth=0.07, operating_margin=0.18)
    assert sensitivity(model, "terminal_growth").values[0][4] == value(discount_rate=0.08, terminal_growth=0.03)
    assert sensitivity(model, "operations").values[2][0] == value(revenue_growth=0.12, operating_margin=0.18)


@pytest.mark.parametrize("name", ["revenue_growth", "operating_margin"])
@given(price=st.floats(5, 60), scenario=st.sampled_from(SCENARIOS), by_segment=st.booleans())
def test_the_reverse_dcf_fed_back_gives_the_price(name, price, scenario, by_segment):
    segments = {"cars": 0.7, "loans": 0.3} if by_segment else None
    model = Model(basis(segments=segments, price=price, risk_free_rate=0.04), {"scenario": scenario})
    assert model.revised({name: implied(model, name)})["value_per_share"] == pytest.approx(price, rel=1e-9)


def test_nothing_is_implied_by_no_price_or_one_out_of_reach():
    assert implied(Model(basis()), "revenue_growth") is None
    assert implied(Model(basis(price=5_000)), "operating_margin") is None


def _values(assumption):
    most = 0.6 if assumption.name == "revenue_growth" else min(assumption.most, 1e10)
    one = st.floats(max(assumption.least, -1e10), most, allow_subnormal=False)
    return one | st.lists(one, min_size=1, max_size=3) if assumption.by_year else one


NOT_DRAWN = ("operating_expense_ratio", "gross_margin", "scenario", "valuation_date")
DRIVERS = st.fixed_dictionaries(
    {"years": st.integers(3, 10), "scenario": st.sampled_from(SCENARIOS)},
    optional={name: _values(assumption) for name, assumption in ASSUMPTIONS.items() if name not in NOT_DRAWN},
)
OPTIONAL_LINES = ("inventory", "total_debt", "operating_income", "income_tax", "capital_expenditure", "gross_profit")


@given(drivers=DRIVERS, without=st.sets(st.sampled_from(OPTIONAL_LINES)), by_segment=st.booleans())
def test_any_drivers_balance_to_a_dollar_and_give_finite_numbers(drivers, without, by_segment):
    segments = {"cars": 0.7, "loans": 0.4} if by_segment else None
    try:
        model = Model(basis(without, segments, scale=1e7, risk_free_rate=0.04), drivers)
    except ForecastError as error:
        assume(error.assumption not in ("terminal_growth", "discount_rate"))
        raise
    for before, row in zip(model.rows[1:], model.rows[2:], strict=False):
        assert abs(row["total_assets"] - row["total_liabilities"] - row["total_equity"]) < 1
        flows = row["operating_cash_flow"] + row["investing_cash_flow"] + row["financing_cash_flow"]
        assert abs(row["cash"] - before["cash"] - flows) < 1
        assert row["total_debt"] >= 0
    numbers = [model.values[cell] for cell in model.grid.cells()]
    assert all(math.isfinite(number) for number in numbers if isinstance(number, float))
    assert isinstance(model["value_per_share"], float)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"discount_rate": 0.02}, "must exceed terminal growth, 2.00%"),
        ({"discount_rate": 9}, "As a fraction, 9% is 0.09"),
        ({"revenue_growth": [0.1] * 3}, "3 values for 2 years"),
        ({"revenue_growth": {"FY2031": 0.1}}, "FY2025 to FY2026"),
        ({"tax_rate": math.nan}, "must be a number"),
        ({"tax_rate": "high"}, "must be a number"),
        ({"shares": 0}, "must be from 1 to"),
        ({"years": 0}, "1 to 15 whole years"),
        ({"valuation_date": "2040-01-01"}, "within the forecast"),
        ({"scenario": "worst"}, "bear, base, bull"),
        ({"segment_growth": {"cars": 0.1}}, "no segment cars"),
        ({"segment_growth": 0.1}, "a map from"),
        ({"operating_expense_ratio": 0.1}, "each fixes the other"),
        ({"growth": 0.1}, "no assumption named growth"),
    ],
)
def test_a_bad_assumption_is_explained(changes, message):
    with pytest.raises(ForecastError, match=message):
        Model(basis(), BY_HAND | changes)


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"payout_ratio": 2}, "FY2025: Cash goes negative"),
        ({"terminal_growth": 0.09}, "within two points"),
        ({}, "over 75%"),
        ({"operating_margin": -0.1}, "worth nothing"),
    ],
)
def test_warnings(changes, warning):
    assert any(warning in each for each in warnings(Model(basis(), BY_HAND | changes)))


def test_with_no_share_count_the_business_is_valued_and_the_share_is_not():
    uncounted = basis(price=20)
    del uncounted.observed["shares"]
    model = Model(uncounted, BY_HAND)
    assert model["equity_value"] == Model(basis(), BY_HAND)["equity_value"]
    assert model["value_per_share"] is model["upside"] is implied(model, "revenue_growth") is None
    assert "There is no value per share unless shares are given." in warnings(model)


def test_a_sound_model_has_no_warning():
    assert warnings(Model(basis(), BY_HAND | {"years": 10})) == []


def test_a_doubt_follows_a_default_into_the_value_until_that_driver_is_given():
    doubted = basis(doubts={2023: {"capital_expenditure": "it exceeds investing"}})
    assert "FY2023: it exceeds investing" in doubts(Model(doubted))["value_per_share", None]
    assert ("revenue", 2) not in doubts(Model(doubted))
    assert ("value_per_share", None) not in doubts(Model(doubted, BY_HAND))


def test_a_formula_keeps_its_order_of_operations_in_excel():
    formula = parse("a - (b - c) / (1 + a) ** 2 * b if a > 0 and known(c) else None")
    assert formula.excel(lambda reference: reference.name) == 'IF(AND(a>0,ISNUMBER(c)),a-(b-c)/(1+a)^2*b,"n/a")'
    assert formula.compute(lambda reference: {"a": 1, "b": 6, "c": 2}[reference.name]) == -5
