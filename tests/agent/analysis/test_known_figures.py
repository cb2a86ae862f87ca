from datetime import date

import pytest

from agent.analysis.known_figures import figures_named, known_figures
from agent.evidence.result import ToolError
from agent.market.routing import Market
from agent.tools.toolbox import new_context
from tests.support import recordings
from tests.support.market import by_key, run
from tests.support.mirror import on_recordings


@pytest.fixture(autouse=True)
def contact(monkeypatch):
    monkeypatch.setenv("VQUANT_CONTACT", "analyst@example.com")


def series(symbol, name, as_of=None):
    return known_figures(new_context(Market(as_of)), [symbol], {name: name}, None).series[name][symbol]


def test_only_names_of_fundamentals_are_taken():
    found = figures_named(["P/E < 20 and of('ROE', close > sma(200))", None, "-roa + volatility(20)"])
    assert found == {"pe": "pe_ratio", "roa": "return_on_assets"}


@on_recordings
def test_figures_are_as_first_filed():
    """Apple's 10-K for 2009 gave 36,537 million and 6.29 a share. It amended them in January 2010."""
    rows = by_key(run("get_figures_as_filed", symbol="AAPL"))
    assert (rows["2009-10-27"]["revenue"], rows["2009-10-27"]["eps_diluted"]) == (36_537e6, 6.29)
    revenue = series("AAPL", "revenue")
    assert revenue["2009-10-27"] != 36_537e6 == revenue["2009-10-28"] == revenue["2010-01-25"]


@on_recordings
def test_a_split_between_filings_does_not_move_the_multiple():
    """NVIDIA filed 11.93 a share on 21 February 2024, and split ten for one on 10 June."""
    closes, ratios = by_key(run("get_price_history", symbol="NVDA")), series("NVDA", "pe_ratio")
    assert ratios["2024-02-22"] == pytest.approx(10 * closes["2024-02-22"]["close"] / 11.93)
    assert ratios["2024-02-21"] > 85
    move = closes["2024-06-10"]["close"] / closes["2024-06-07"]["close"]
    assert ratios["2024-06-10"] / ratios["2024-06-07"] == pytest.approx(move)
    assert ratios["2010-04-01"] is None  # A loss.
    pinned = series("NVDA", "pe_ratio", date(2021, 3, 1))
    assert pinned == pytest.approx({day: ratio for day, ratio in ratios.items() if day <= "2021-03-01"})


@on_recordings
def test_prices_whose_splits_are_not_listed_give_no_multiple(monkeypatch):
    monkeypatch.setattr(recordings, "SPLITS", {})
    monkeypatch.setattr(recordings, "_chart", recordings._chart.__wrapped__)
    with pytest.raises(ToolError, match="shows a split"):
        series("GOOGL", "pe_ratio")
