"""Assumptions as people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.web.cases import typed
from sandbox.forecast.assumptions import ASSUMPTIONS
from sandbox.forecast.errors import ForecastError


@pytest.mark.parametrize(
    ("name", "texts", "value"),
    [
        ("revenue_growth", ["8", "8%", "8 %", "+8", "8.", "8,0", "８％", "8 percent"], 0.08),
        ("revenue_growth", ["8,5", "8.5%", "8,5\u00a0%", "8,500"], 0.085),
        ("revenue_growth", ["-3", "−3%", "–3", "(3)", "(3%)", "(3)%"], -0.03),
        ("revenue_growth", ["0.5", ".5", "0,5"], 0.005),
        ("net_borrowing", ["1500", "1,500", "$1,500m", "1 500", "1.500,0", "1'500"], 1.5e9),
        ("price", ["$1,234.50", "1234,5", "1.234,50"], 1234.5),
        ("exit_multiple", ["12", "12x", "12×"], 12),
        ("valuation_date", ["2025-06-30"], "2025-06-30"),
    ],
)
def test_each_way_to_write_a_value_reads_the_same(name, texts, value):
    assert {typed.read(ASSUMPTIONS[name], text) for text in texts} == {value}


@pytest.mark.parametrize("text", ["eight", "nan", "inf", "1e2", "8..5", "8-9", "$8", "%", "-", "1" * 500])
def test_what_is_no_rate_is_refused(text):
    with pytest.raises(ForecastError, match="Type a number"):
        typed.read(ASSUMPTIONS["revenue_growth"], text)


def test_a_limit_is_stated_in_the_units_of_the_field():
    with pytest.raises(ForecastError, match=r"^This must be at most 300%\.$"):
        typed.read(ASSUMPTIONS["revenue_growth"], "800")


@given(st.sampled_from(list(ASSUMPTIONS.values())), st.text("0123456789.,-%() x$", max_size=12))
def test_what_was_read_is_written_so_that_it_reads_back(assumption, text):
    try:
        value = typed.read(assumption, text)
    except ForecastError:
        return
    assert typed.read(assumption, typed.written(assumption, value)) == value
