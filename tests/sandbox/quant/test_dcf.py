import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandbox.quant import QuantError, value_dcf


@given(st.floats(-0.05, 0.04), st.integers(1, 30), st.floats(0.05, 0.2))
def test_one_growth_rate_throughout_is_the_gordon_formula(growth, years, rate):
    found = value_dcf(100, growth, years, rate, growth, 50, 10)
    assert found["value_per_share"] == pytest.approx((100 * (1 + growth) / (rate - growth) - 50) / 10)


def test_growth_equal_to_the_rate_leaves_each_year_worth_the_base():
    found = value_dcf(100, 0.1, 5, 0.1, 0.0, -200, 10)
    assert [found["present_value_of_cash_flows"], found["present_value_of_terminal"]] == pytest.approx([500, 1000])
    assert found["value_per_share"] == found["sensitivity"].loc[0.1, 0.0] == pytest.approx(170)


def test_the_sensitivity_table_is_blank_where_growth_reaches_the_rate():
    table = value_dcf(100, 0.05, 5, 0.05, 0.03, 0, 10)["sensitivity"]
    assert list(np.isnan(table.loc[0.03])) == [False, False, True, True, True]


@pytest.mark.parametrize(
    ("terms", "message"),
    [((100, 0.05, 5, 0.03, 0.03, 0, 10), "must be above terminal growth"), ((-5, 0, 5, 0.1, 0, 0, 1), "normal year")],
)
def test_assumptions_with_no_finite_value_are_refused(terms, message):
    with pytest.raises(QuantError, match=message):
        value_dcf(*terms)
