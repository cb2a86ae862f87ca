"""A large portfolio's prices are fetched for the default window alone, which must change no figure."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from agent.analysis.histories import MANY_ASSETS, in_window
from agent.analysis.holdings import load_holdings
from agent.evidence.result import ToolError
from agent.market.yahoo import Yahoo
from agent.tools.toolbox import new_context
from tests.support.yahoo import serve_chart

SYMBOLS = [f"H{chr(65 + number)}" for number in range(MANY_ASSETS)]


@pytest.fixture(autouse=True)
def no_waiting_for_the_rate_limit(monkeypatch):
    monkeypatch.setattr(Yahoo, "rate", "1000/second")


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


def serve_years(mirror, symbol, first, last, **meta):
    """A price on each Wednesday from `first` years ago until `last` years ago, which are returned."""
    since, until = (date.today() - timedelta(round(365.25 * years)) for years in (first, last))
    days = pd.date_range(since, until, freq="W-WED").strftime("%Y-%m-%d")
    closes = 50 * np.cumprod(1 + np.random.default_rng(list(symbol.encode())).normal(0, 0.02, len(days)))
    serve_chart(mirror, symbol, dict(zip(days, closes.tolist(), strict=True)), **meta)
    return list(days)


@pytest.mark.parametrize("years_ago", [2, 6])
@pytest.mark.parametrize("ends_early", ["SPY", "EURUSD=X"])
def test_the_window_is_five_years_where_a_benchmark_or_an_exchange_rate_ends_early(mirror, ends_early, years_ago):
    for symbol in SYMBOLS:
        serve_years(mirror, symbol, 12, 0, currency="EUR" if symbol == SYMBOLS[-1] else "USD")
    days = {each: serve_years(mirror, each, 12, years_ago * (each == ends_early)) for each in ("SPY", "EURUSD=X")}
    last = days[ends_early][-1]
    first = str(date.fromisoformat(last) - timedelta(weeks=260))
    arguments = {"symbols": SYMBOLS, "weights": [1 / len(SYMBOLS)] * len(SYMBOLS), "benchmark": "SPY"}
    context = new_context()
    found = context.run("risk_metrics", arguments)
    assert (found.result.values["start"], found.result.values["end"]) == (first, last)
    assert found.result.rows == new_context().run("risk_metrics", arguments | {"start": first}).result.rows
    inputs = [context.evidence(each).result for each in found.inputs]
    assert {each.values["symbol"] for each in inputs if each.values["first_date"] <= first} >= set(SYMBOLS)


def test_a_benchmark_that_ends_before_the_holdings_begin_is_refused_with_their_true_first_date(mirror):
    first, *_ = (serve_years(mirror, symbol, 7, 0)[0] for symbol in SYMBOLS)
    last = serve_years(mirror, "SPY", 12, 8)[-1]
    with pytest.raises(ToolError, match=f"HA starts on {first} and SPY ends on {last}"):
        new_context().run("risk_metrics", {"symbols": SYMBOLS, "benchmark": "SPY"})
