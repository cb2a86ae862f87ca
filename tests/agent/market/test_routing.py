import time
from datetime import date

import pytest
from pydantic import ValidationError

from agent.market import fetch
from agent.market.errors import NotFound, Unavailable
from agent.market.routing import Market
from agent.result import ToolError
from agent.tools.registry import offered_tools
from tests.support.market import asked, run
from tests.support.mirror import Mirror


@pytest.fixture
def live_then_sample(mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "yahoo,sample")
    monkeypatch.setattr(fetch, "BACK_OFF", ())
    return mirror


def an_hour_later(monkeypatch):
    clock = time.time
    monkeypatch.setattr(time, "time", lambda: clock() + 3_600)


def test_a_first_choice_that_answers_needs_no_label(live_then_sample):
    result = run("get_price_history", symbol="NVDA")
    assert (result.source.provider, result.source.sample, result.notes) == ("yahoo", False, [])


@pytest.mark.parametrize("tool", ["get_quote", "get_price_history", "get_rsi"])
def test_with_no_network_the_sample_answers_and_says_so(shared, monkeypatch, tool):
    with Mirror(shared) as closed:
        monkeypatch.setenv("VQUANT_DATA_MIRROR", closed.url)
    monkeypatch.delenv("VQUANT_PROVIDERS")
    result = run(tool, symbol="NVDA")
    assert (result.source.sample, result.source.as_of) == (True, "2025-02-14")
    assert result.notes[0] == "Fell back to sample. query2.finance.yahoo.com could not be reached."


@pytest.mark.parametrize("body", ["<html>Will be right back</html>", "[]", '{"chart": {"result": [{"meta": 1}]}}'])
def test_an_unreadable_reply_passes_the_question_on(live_then_sample, body):
    live_then_sample.override("chart/NVDA", body)
    result = run("get_price_history", symbol="NVDA")
    assert result.source.sample
    assert "yahoo" in result.notes[0].lower()


@pytest.mark.parametrize("tool", ["get_quote", "get_price_history"])
def test_a_live_not_found_is_never_answered_from_the_sample(live_then_sample, tool):
    live_then_sample.override("chart/NVDA", "", 404)
    with pytest.raises(NotFound, match="NVDA was not found at Yahoo"):
        run(tool, symbol="NVDA")


@pytest.mark.parametrize(
    "tool", ["get_quote", "get_price_history", "get_company_profile", "get_income_statement", "get_news", "get_rsi"]
)
def test_an_unknown_symbol_is_not_found_and_no_company_is_guessed(mirror, monkeypatch, tool):
    monkeypatch.delenv("VQUANT_PROVIDERS")
    mirror.replay("finance/search", "yahoo/search-AAPL.json.gz")
    with pytest.raises(NotFound, match=r"ZZZQ\.HK.* not found"):
        run(tool, symbol="ZZZQ.HK")


def test_a_stale_copy_is_labelled_and_preferred_to_the_sample(live_then_sample, monkeypatch):
    fresh = run("get_price_history", symbol="NVDA")
    live_then_sample.override("chart", "", 503)
    an_hour_later(monkeypatch)
    stale = run("get_rsi", symbol="NVDA")
    assert (stale.source.stale, stale.source.sample, stale.values["date"]) == (True, False, "2025-10-08")
    assert stale.notes == [f"Stale: yahoo is unavailable; this copy is from {fresh.source.retrieved_at}."]


def test_a_fresh_answer_from_the_next_provider_is_preferred_to_a_stale_one(live_then_sample, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "yahoo,fmp")
    monkeypatch.setenv("FMP_API_KEY", "a-key-for-tests")
    assert run("get_quote", symbol="AAPL").source.provider == "yahoo"
    live_then_sample.override("yahoo", "", 503)
    an_hour_later(monkeypatch)
    result = run("get_quote", symbol="AAPL")
    assert (result.source.provider, result.source.stale) == ("fmp", False)
    assert result.notes[0] == "Fell back to fmp. yahoo is unavailable."


def test_when_all_fail_each_cause_is_named(live_then_sample):
    live_then_sample.override("chart", "Too Many Requests", 429)
    with pytest.raises(Unavailable, match=r"Yahoo is limiting requests.*AAPL was not found in the sample"):
        run("get_price_history", symbol="AAPL")


def test_live_quotes_are_withheld_as_of_a_past_date(live_then_sample):
    with pytest.raises(ToolError, match="2024-01-15, so it is withheld"):
        run("get_quote", as_of="2024-01-15", symbol="NVDA")
    assert asked(live_then_sample) == []


@pytest.mark.parametrize("capability", ["quote", "option_chain", "profile", "peers", "news", "income_statement"])
def test_what_has_no_past_is_withheld_by_the_providers_too(live_then_sample, capability):
    with pytest.raises(ToolError, match="withheld"):
        Market(date(2024, 1, 15)).ask(capability, symbol="NVDA")
    assert asked(live_then_sample) == []


def test_only_tools_that_a_provider_answers_are_offered():
    offered = offered_tools(Market())
    assert {"get_quote", "get_rsi"} <= set(offered)
    assert not {"get_news", "get_yield_curve"} & set(offered)
    with pytest.raises(ToolError, match="No configured provider has news data"):
        run("get_news", symbol="NVDA")


def test_provider_names_may_be_typed_loosely(monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", " Yahoo, SAMPLE,yahoo,")
    assert [provider.name for provider in Market().providers] == ["yahoo", "sample"]


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("VQUANT_PROVIDERS", "sec,yaho", "names yaho, but the providers are fmp, sec, yahoo"),
        ("VQUANT_PROVIDERS", "routing", "names routing"),
        ("VQUANT_DATA_MIRROR", "127.0.0.1:9000", "begins with http"),
    ],
)
def test_a_mistyped_setting_is_named(monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    with pytest.raises(ValidationError, match=message):
        Market()
