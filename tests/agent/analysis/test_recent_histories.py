"""A large portfolio's prices are fetched for the default window alone, which must change no figure."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from agent.analysis.histories import in_window
from agent.analysis.holdings import MANY_ASSETS, load_holdings
from agent.tools.toolbox import new_context
from tests.support.yahoo import serve_chart

SYMBOLS = [f"H{chr(65 + number)}" for number in range(MANY_ASSETS)]


def serve(mirror, symbol, days_ago):
    days = pd.bdate_range(end=date.today() - timedelta(days_ago), periods=1_600).strftime("%Y-%m-%d")
    serve_chart(mirror, symbol, dict(zip(days, np.linspace(50, 150, len(days)).tolist(), strict=True)))


@pytest.mark.parametrize(("days_ago", "is_cut"), [(0, True), (200, False)])
def test_the_window_is_the_same_even_where_one_holding_stopped_trading(mirror, days_ago, is_cut):
    for symbol in SYMBOLS:
        serve(mirror, symbol, days_ago if symbol == SYMBOLS[-1] else 0)
    recent, whole = (load_holdings(new_context(), SYMBOLS, None, None, recent=each).histories for each in (True, False))
    assert (len(recent[0].prices) < 1_600) == is_cut
    assert [each.prices for each in in_window(recent, None, None)] == [
        each.prices for each in in_window(whole, None, None)
    ]
