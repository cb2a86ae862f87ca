import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandbox.vocabulary.periods import Period, is_dated, label_periods, period_key, period_label, period_phrase

YEARS, QUARTERS = st.integers(1900, 2100), st.integers(1, 4)
PERIODS = st.one_of(
    st.builds(Period, YEARS, st.none() | QUARTERS),
    st.builds(Period, YEARS, QUARTERS, trailing=st.just(True)),
    st.builds(Period, YEARS, QUARTERS, to_date=st.just(True)),
)


@given(PERIODS)
def test_a_period_comes_back_from_its_key_and_from_its_label(period):
    assert Period.parse(period.key) == period
    assert period_key(period.label) == period.key
    assert is_dated(period.key)


@given(PERIODS)
def test_a_key_in_a_sentence_is_written_as_its_label(period):
    assert label_periods(f"Based on {period.key}, as filed.") == f"Based on {period.label}, as filed."


@given(PERIODS)
def test_the_period_before_ends_a_quarter_or_a_year_earlier(period):
    assert period.previous() < period
    assert period.quarters_elapsed - period.previous().quarters_elapsed == (1 if period.quarter else 4)


@pytest.mark.parametrize("ticker", ["TTMI", "FYBR", "FYX", "TTM.L", "2018.HK", "1928.T"])
def test_a_ticker_that_begins_like_a_period_is_none(ticker):
    assert (Period.parse(ticker), is_dated(ticker)) == (None, False)
    assert period_label(ticker) == label_periods(ticker) == ticker


@pytest.mark.parametrize(
    ("key", "label", "phrase"),
    [
        ("FY2025", "FY2025", "FY2025"),
        ("FY2025Q4", "Q4 FY2025", "Q4 FY2025"),
        ("TTM2027Q1", "TTM Q1 FY2027", "the twelve months to Q1 FY2027"),
    ],
)
def test_a_period_is_written_for_a_heading_and_for_a_sentence(key, label, phrase):
    assert (period_label(key), period_phrase(key)) == (label, phrase)
