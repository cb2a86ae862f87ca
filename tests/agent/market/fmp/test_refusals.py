import time

import pytest

from agent.evidence.result import ToolError
from tests.support import recordings
from tests.support.fmp import KEY, REFUSALS
from tests.support.mirror import on_recordings

GAINERS = [{"symbol": "UP", "price": 10}]


def refusal(fmp, tool, **arguments):
    with pytest.raises(ToolError) as raised:
        fmp.run(tool, **arguments)
    assert KEY not in str(raised.value)
    return str(raised.value)


@on_recordings
def test_fmps_own_refusals_have_the_status_and_the_words_of_ours(fmp):
    recorded = {
        "key": "401-invalid-key",
        "path": "402-restricted-endpoint",
        "period": "402-period",
        "symbol": "402-symbol",
        "limit": "402-limit",
        "legacy": "403-legacy-v3",
        "allowance": "429-limit-reach",
    }
    for kind, (status, words) in REFUSALS.items():
        their_status, _, body = recordings.recording(fmp.mirror.market, f"errors/fmp-{recorded[kind]}.json.gz")
        assert their_status == status
        assert all(part in body[:600].decode() for part in words.split(": ")), kind


def test_a_rejected_key_is_not_used_again_but_a_new_one_is(fmp, monkeypatch):
    fmp.answer("biggest-gainers", GAINERS)
    fmp.refuse("quote", "key")
    assert "Check FMP_API_KEY" in refusal(fmp, "get_quote", symbol="AAPL")
    assert "401" in refusal(fmp, "get_top_gainers")
    assert len(fmp.mirror.requests) == 1
    monkeypatch.setenv("FMP_API_KEY", "another-key-0123456789")
    assert fmp.run("get_top_gainers").rows[0]["key"] == "UP"


def test_a_path_outside_the_plan_is_asked_once_and_others_still_work(fmp):
    fmp.answer("quote", [{"symbol": "AAPL", "price": 100}])
    fmp.refuse("batch-quote", "path")
    for symbol in ("AAPL", "MSFT"):
        assert "does not include batch-quote (402)" in refusal(fmp, "get_watchlist_quotes", symbols=[symbol])
    assert len(fmp.queries("batch-quote")) == 1
    assert fmp.run("get_quote", symbol="AAPL").values["price"] == 100


def test_a_symbol_outside_the_plan_is_asked_once_and_the_path_still_works(fmp):
    fmp.answer("grades-historical", [{"date": "2025-01-01", "analystRatingsBuy": 25}])
    fmp.refuse("symbol=ABNB", "symbol")
    for limit in (3, 4):
        assert "the symbol ABNB" in refusal(fmp, "get_recommendation_history", symbol="ABNB", limit=limit)
    assert len(fmp.mirror.requests) == 1
    assert fmp.run("get_recommendation_history", symbol="AAPL").rows[0]["buy"] == 25


def test_a_limit_outside_the_plan_is_lowered_to_it_and_remembered(fmp):
    fmp.answer("grades-historical", [{"date": f"2025-{month:02}-01"} for month in range(10, 0, -1)])
    fmp.refuse("limit=1000", "limit")
    result = fmp.run("get_recommendation_history", symbol="NKE", limit=1_000)
    fmp.run("get_recommendation_history", symbol="KO", limit=1_000)
    assert [query["limit"] for query in fmp.queries("grades-historical")] == ["1000", "10", "10"]
    assert len(result.rows) == 10 and "at most 10 rows" in result.notes[0]


def test_quarterly_estimates_outside_the_plan_become_annual_ones_and_say_so(fmp):
    fmp.answer("analyst-estimates", [{"date": "2030-09-30", "epsAvg": 10}])
    fmp.refuse("period=quarter", "period")
    result = fmp.run("get_analyst_estimates", symbol="AAPL", period="quarter")
    assert result.values["period"] == "annual" and "ANNUAL" in result.notes[0]


def test_quarterly_statements_outside_the_plan_come_from_the_sec(fmp, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "fmp,sec")
    fmp.refuse("period=quarter", "period")
    result = fmp.run("get_income_statement", symbol="NVDA", period="quarter")
    assert result.source.provider == "sec" and "the period quarter" in result.notes[0]


def test_only_stable_paths_are_used_and_a_403_changes_provider_with_a_label(fmp, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "fmp,sec")
    fmp.refuse("financialmodelingprep", "legacy")
    result = fmp.run("get_income_statement", symbol="NVDA", limit=10)

    asked = [address for address, _ in fmp.mirror.requests if "financialmodelingprep" in address]
    assert asked and all(address.startswith("financialmodelingprep.com/stable/") for address in asked)
    assert result.source.provider == "sec"
    assert "Fell back to sec" in result.notes[0] and "legacy endpoint (403)" in result.notes[0]
    assert next(row for row in result.rows if row["key"] == "FY2025")["revenue"] == 130_497_000_000


def test_a_spent_allowance_pauses_requests_but_not_the_cache(fmp):
    fmp.answer("available-sectors", [{"sector": "Basic Materials"}])
    fmp.run("list_sectors")
    fmp.refuse("quote", "allowance")
    assert "allowance of this key is spent (429)" in refusal(fmp, "get_quote", symbol="AAPL")
    assert "429" in refusal(fmp, "get_top_gainers")
    assert fmp.run("list_sectors").rows[0]["sector"] == "Basic Materials"
    assert len(fmp.mirror.requests) == 2


def test_the_pause_lengthens_while_the_allowance_stays_spent(fmp, monkeypatch):
    fmp.refuse("quote", "allowance")
    assert "for 1 min" in refusal(fmp, "get_quote", symbol="AAPL")
    clock = time.time
    monkeypatch.setattr(time, "time", lambda: clock() + 61)
    assert "for 10 min" in refusal(fmp, "get_quote", symbol="AAPL")


def test_an_error_sent_with_status_200_is_an_error_and_is_not_cached(fmp):
    fmp.answer("biggest-gainers", {"Error Message": f"Try later, {KEY}"})
    assert "with an error: Try later" in refusal(fmp, "get_top_gainers")
    fmp.answer("biggest-gainers", GAINERS)
    assert fmp.run("get_top_gainers").rows[0]["key"] == "UP"


def test_a_bad_key_reported_with_status_200_is_a_bad_key(fmp):
    fmp.answer("quote", {"Error Message": REFUSALS["key"][1]})
    assert "Check FMP_API_KEY" in refusal(fmp, "get_quote", symbol="AAPL")


@pytest.mark.parametrize("body", ["<html>Gateway</html>", '[{"symbol": "A"', "", "[nonsense]"])
def test_a_reply_that_is_not_data_is_named_as_such(fmp, body):
    fmp.mirror.override("biggest-gainers", body)
    assert "not data that can be read" in refusal(fmp, "get_top_gainers")


@pytest.mark.parametrize(
    "tool", ["get_quote", "get_price_history", "get_company_profile", "get_cash_flow", "get_splits"]
)
def test_an_unknown_symbol_is_not_found_and_never_answered_from_sample_data(fmp, monkeypatch, tool):
    monkeypatch.setenv("VQUANT_PROVIDERS", "fmp,sample")
    fmp.mirror.override("financialmodelingprep", "[]")
    assert "Not found" in refusal(fmp, tool, symbol="NVDA")
