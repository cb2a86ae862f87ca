from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.market.prices import as_known_on

DAYS = [date(2024, 1, 1) + timedelta(days=n) for n in range(12)]


@given(
    traded=st.lists(st.floats(0.01, 5_000), min_size=12, max_size=12),
    splits=st.dictionaries(st.sampled_from(DAYS), st.sampled_from([0.1, 1.5, 2, 10]), max_size=3),
    as_of=st.sampled_from(DAYS),
)
def test_the_last_close_as_of_a_date_is_the_price_that_traded_then(traded, splits, as_of):
    rewritten = list(traded)
    for day, ratio in splits.items():
        rewritten[: DAYS.index(day)] = [price / ratio for price in rewritten[: DAYS.index(day)]]
    bars = [{"key": str(day), "close": p, "adj_close": p * 0.9} for day, p in zip(DAYS, rewritten, strict=True)]
    rows, _ = as_known_on(bars, {str(day): ratio for day, ratio in splits.items()}, as_of)
    price = pytest.approx(traded[DAYS.index(as_of)])
    assert rows[-1] == {"key": str(as_of), "close": price, "adj_close": price}
