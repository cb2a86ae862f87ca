from datetime import date

import pandas as pd
import pytest

from agent.analysis.episodes import EPISODES
from agent.evidence.result import ToolError
from agent.market.routing import Market
from agent.tools.toolbox import new_context
from tests.support.market import by_key
from tests.support.prices import as_csv, sp500

INDEX = sp500()
DAILY = INDEX.pct_change().fillna(0)
# It lists in 2012, and moves exactly twice as far as the index each day.
FILES = {
    "index.csv": as_csv(INDEX),
    "old.csv": as_csv(100 * (1 + DAILY / 2).cumprod()),
    "new.csv": as_csv(100 * (1 + 2 * DAILY["2012":]).cumprod()),
}
HELD = {"symbols": ["old.csv", "new.csv"], "weights": [0.6, 0.4], "benchmark": "index.csv"}


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sample")


def test_a_holding_with_no_prices_then_is_estimated_and_named(run):
    result = run("stress_test", FILES, **HELD, portfolio_value=1_000)
    rows, days = by_key(result), DAILY["2007-10-10":"2009-03-09"]
    old, new = (1 + days / 2).prod() - 1, (1 + 2 * days).prod() - 1
    crisis = rows["financial_crisis"]
    assert crisis["benchmark_return"] == pytest.approx(676.53 / 1565.15 - 1, abs=1e-6)
    assert crisis["gain_or_loss"] == pytest.approx(600 * old + 400 * new)
    assert (crisis["estimated_weight"], rows["late_2018"]["estimated"]) == (0.4, None)
    assert [(row["basis"], row["scenario_return"]) for row in result.rows if "financial_crisis:" in row["key"]] == [
        ("estimated", pytest.approx(new)),
        ("actual", pytest.approx(old)),
    ]
    assert f"Financial crisis: estimated for {crisis['estimated']}." in result.notes
    assert rows["covid"]["scenario_return"] is None
    assert any(note.startswith("Covid crash: There are no prices") for note in result.notes)


@pytest.mark.parametrize(
    ("terms", "expected", "estimated"),
    [
        ({"shocks": {"market": -0.2}}, 0.6 * -0.1 + 0.4 * -0.4, 1),
        ({"shocks": {"market": -0.6}}, 0.6 * -0.3 + 0.4 * -1, 1),
        ({"shocks": {"new.csv": -0.2}}, 0.6 * -0.05 + 0.4 * -0.2, 0.6),
        ({"shocks": {"new.csv": -0.2}, "knock_on": False}, 0.4 * -0.2, 0),
    ],
)
def test_typed_shocks(run, terms, expected, estimated):
    shock = run("stress_test", FILES, **HELD, **terms).rows[0]
    assert (shock["scenario_return"], shock["estimated_weight"]) == pytest.approx((expected, estimated))


def test_a_shock_to_rates_follows_the_slope_on_changes_in_the_yield(run, mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "treasury")
    yields = (2 + INDEX["2018-09":] / 2_000).round(2)
    for year in range(2015, 2018):
        mirror.override(rf"rates\.csv/{year}/", "", content_type="text/csv")
    mirror.override(r"rates\.csv/2018/", yields.to_frame("10 Yr").to_csv(index_label="Date"), content_type="text/csv")
    bond = 100 * (1 - 7 * yields.diff().fillna(0) / 100).cumprod()
    shock = run("stress_test", {"bond.csv": as_csv(bond)}, symbol="bond.csv", shocks={"rates": 0.01}).rows[0]
    assert (shock["label"], shock["scenario_return"]) == ("Rates +100 bp", pytest.approx(-0.07))


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"shocks": {"market": -20}}, "Give a fraction"),
        ({"shocks": {"rates": 1}}, "0.01 for one point"),
        ({"start": "2020-01-01"}, "both a start and an end"),
        ({"episodes": ["covid"]}, "No scenario could be worked out"),
        ({"shocks": {"market": -0.1}, "knock_on": False}, "is not held"),
    ],
)
def test_bad_input_gets_a_plain_message(run, terms, message):
    with pytest.raises(ToolError, match=message):
        run("stress_test", FILES, **HELD, **terms)


def test_a_pinned_run_knows_no_later_episode(run):
    context = new_context(Market(date(2010, 1, 1)))
    rows = run("stress_test", context=context, symbol="NVDA").rows
    assert [row["key"] for row in rows if "start" in row] == ["ltcm_1998", "dot_com", "financial_crisis"]


def test_each_episode_runs_from_the_markets_high_to_its_low(shared):
    closes = pd.read_csv(shared / "market/prices/daily-extra/SPY_1993-2026.csv", index_col=0)["Close"].sort_index()
    for _, start, end in EPISODES.values():
        within = closes[start:end]
        assert (within[start], within[end]) == pytest.approx((within.max(), within.min()), rel=0.003)
