import json
import re
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandbox.citable import make_citable
from sandbox.inside.plain import to_plain


def citable(returned):
    return make_citable(json.loads(json.dumps(to_plain(returned), allow_nan=False)))


@pytest.mark.parametrize(
    ("returned", "values"),
    [
        (None, {}),
        (np.float64(1.5), {"result": 1.5}),
        (np.array([1, 2]), {"result": [1, 2]}),
        ({"a": float("nan"), "b": np.inf, "c": pd.NA, "d": pd.NaT}, dict.fromkeys("abcd")),
        ({"on": pd.Timestamp("2025-02-14"), "by": date(2025, 1, 2)}, {"on": "2025-02-14", "by": "2025-01-02"}),
        ({"n": np.int64(3), "ok": np.True_, "d": Decimal("0.1")}, {"n": 3, "ok": True, "d": 0.1}),
        ({"NVDA": 1, "Sharpe Ratio": 2, "95% VaR": 3}, {"NVDA": 1, "sharpe_ratio": 2, "value_95_pct_var": 3}),
        ({"weights": pd.Series({"NVDA": 0.6, "BRK.B": 0.4})}, {"weights_nvda": 0.6, "weights_brk_b": 0.4}),
        ({"shock": {"-10%": 90, "+10%": 110}}, {"shock_minus_10_pct": 90, "shock_10_pct": 110}),
        ({"a": {"b": 1}, "a_b": 2}, {"a_b": 1, "a_b_2": 2}),
        ({"units": 500}, {"units": 500}),
    ],
)
def test_what_main_returns_becomes_named_values(returned, values):
    assert citable(returned).values == values


@pytest.mark.parametrize(
    ("returned", "rows"),
    [
        (pd.DataFrame({"Adj Close": [1.5]}, pd.to_datetime(["2025-02-14"])), [{"key": "2025-02-14", "adj_close": 1.5}]),
        (pd.Series([1.5], pd.to_datetime(["2025-02-14"]), name="close"), [{"key": "2025-02-14", "close": 1.5}]),
        (pd.DataFrame({"x": [np.nan]}, [2024]), [{"key": "2024", "x": None}]),
        (pd.DataFrame({"symbol": ["NVDA"], "x": [1]}), [{"key": "NVDA", "symbol": "NVDA", "x": 1}]),
        (pd.DataFrame({"year": [2024], "x": [1]}), [{"key": "2024", "year": 2024, "x": 1}]),
        (pd.DataFrame({"x": [7, 8]}).tail(1), [{"key": "1", "x": 8}]),
        (pd.DataFrame([[1, 2]], ["A"], [("p", "min")] * 2), [{"key": "A", "p_min": 1, "p_min_2": 2}]),
        ([{"x": 1}, {"x": 2}], [{"key": "0", "x": 1}, {"key": "1", "x": 2}]),
        ([{"key": "A", "x": 1}, {"key": "A", "x": 2}], [{"key": "A", "x": 1}, {"key": "A_2", "x": 2}]),
    ],
)
def test_a_table_becomes_rows_with_distinct_keys(returned, rows):
    assert citable(returned).rows == rows


def test_the_longest_table_becomes_the_rows_and_others_are_flattened():
    result = citable({"short": pd.DataFrame({"x": [1]}, ["A"]), "long": pd.DataFrame({"y": [2, 3]}, ["B", "C"])})
    assert (result.values, [row["y"] for row in result.rows]) == ({"short_a_x": 1}, [2, 3])


def test_units_follow_the_flattened_names():
    units = {"weights": "fraction", "price": "USD/share", "Cash Flow": "USD", "absent": "USD"}
    result = citable({"weights": {"A": 1}, "bull": {"price": 2}, "rows": [{"Cash Flow": 3}], "units": units})
    assert result.units == {"weights_a": "fraction", "bull_price": "USD/share", "cash_flow": "USD"}


names = st.text("aA_ 1-%é", max_size=3)


@given(st.dictionaries(names, st.integers() | st.dictionaries(names, st.integers(), min_size=1)))
def test_flattening_loses_no_number_and_every_name_can_be_cited(returned):
    numbers = [n for value in returned.values() for n in (value.values() if isinstance(value, dict) else [value])]
    values = citable(returned).values
    assert list(values.values()) == numbers
    assert all(re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) for name in values)
