import pytest

from agent.market.errors import NotFound
from tests.support.market import by_key, run
from tests.support.mirror import on_recordings


@on_recordings
def test_short_interest_is_dated_and_its_part_of_the_float_is_a_fraction():
    values = run("get_short_interest", symbol="AAPL").values
    assert (values["date"], values["shares_short"], values["days_to_cover"]) == ("2025-01-31", 124_917_523, 2.12)
    assert values["short_of_float"] == pytest.approx(124_917_523 / 14_998_187_904, abs=1e-4)


@on_recordings
def test_revisions_show_the_consensus_then_and_now():
    result = run("get_estimate_revisions", symbol="AAPL")
    row = by_key(result)["current_quarter"]
    assert [row[name] for name in ("eps", "eps_90_days_ago", "cut_in_30_days")] == [1.60796, 1.68215, 20]
    assert (row["period_end"], result.unit("eps", row), len(result.rows)) == ("2025-03-31", "USD/share", 4)


@on_recordings
def test_governance_risk_is_scored_by_subject():
    values = run("get_governance_risk", symbol="AAPL").values
    assert (values["date"], values["overall_risk"], values["audit_risk"]) == ("2025-02-01", 1, 3)


@on_recordings
@pytest.mark.parametrize("tool", ["get_short_interest", "get_estimate_revisions", "get_governance_risk"])
def test_a_listing_without_the_figures_is_not_found(mirror, tool):
    mirror.replay("quoteSummary", "yahoo/quoteSummary-price-AAPL.json.gz")
    with pytest.raises(NotFound, match="not found at Yahoo"):
        run(tool, symbol="AAPL")
