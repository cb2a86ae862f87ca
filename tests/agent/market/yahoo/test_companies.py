import pytest

from agent.market.errors import NotFound
from tests.support.market import by_key, run
from tests.support.mirror import on_recordings


@on_recordings
def test_a_profile_keeps_its_description_as_a_passage():
    profile = run("get_company_profile", symbol="AAPL")
    assert [profile.values[f] for f in ("sector", "employees", "is_adr")] == ["Technology", 150_000, False]
    assert profile.passages[0].text.startswith("Apple Inc. designs")


@on_recordings
def test_a_foreign_company_priced_in_dollars_is_not_declared_an_ordinary_share(edit):
    edit("quoteSummary", "quoteSummary-all-AAPL", lambda summary: summary["assetProfile"].update(country="Taiwan"))
    assert run("get_company_profile", symbol="AAPL").values["is_adr"] is None


@on_recordings
def test_a_missing_profile_is_not_found(mirror):
    mirror.replay("quoteSummary/ADH", "yahoo/quoteSummary-assetProfile-ADH.json.gz")
    with pytest.raises(NotFound, match="profile of ADH"):
        run("get_company_profile", symbol="ADH")


@on_recordings
def test_peers_are_named_and_not_passed_off_as_competitors(mirror):
    mirror.replay("symbols=AMZN", "yahoo/2025-10_quote_v7_AAPL-MSFT.json.gz")
    peers = run("get_peers", symbol="AAPL")
    assert list(by_key(peers)) == ["AMZN", "TSLA", "GOOG", "META", "MSFT"]
    assert peers.rows[-1]["name"] == "Microsoft Corporation"
    assert "need not be its competitors" in peers.notes[0]


@on_recordings
def test_news_is_newest_first_and_leaves_out_other_companies():
    rows = run("get_news", symbol="AAPL").rows
    assert [row["publisher"] for row in rows] == ["GuruFocus.com", "Bloomberg", "Yahoo Finance Video"]
    assert rows[-1]["published"] == "2025-02-25T00:20:00+00:00"


@on_recordings
def test_a_search_lists_securities_but_not_option_contracts():
    assert list(by_key(run("search_symbols", query="AAPL"))) == ["AAPL", "AAPU"]
