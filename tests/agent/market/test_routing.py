import socket
import time
from datetime import date

import pytest
from pydantic import ValidationError

from agent.evidence.result import ToolError
from agent.market import fetch, transport
from agent.market.errors import NotFound, Unavailable
from agent.market.routing import Market
from agent.tools.toolbox import offered_tools
from tests.support import yahoo
from tests.support.market import asked, run
from tests.support.mirror import Mirror, on_recordings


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
def test_with_no_network_the_sample_answers_and_says_so(monkeypatch, tool):
    with Mirror() as closed:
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
    live_then_sample.script("chart/NVDA", lambda address: yahoo.NOT_FOUND)
    with pytest.raises(NotFound, match="NVDA was not found at Yahoo"):
        run(tool, symbol="NVDA")


@pytest.mark.parametrize(
    "tool", ["get_quote", "get_price_history", "get_company_profile", "get_income_statement", "get_news", "get_rsi"]
)
def test_an_unknown_symbol_is_not_found_and_no_company_is_guessed(mirror, monkeypatch, tool):
    monkeypatch.delenv("VQUANT_PROVIDERS")
    yahoo.serve_search(mirror, "AAPL")
    with pytest.raises(NotFound, match=r"ZZZQ\.HK.* not found"):
        run(tool, symbol="ZZZQ.HK")


def test_a_stale_copy_is_labelled_and_preferred_to_the_sample(live_then_sample, monkeypatch):
    fresh = run("get_price_history", symbol="NVDA")
    live_then_sample.override("chart", "", 503)
    an_hour_later(monkeypatch)
    stale = run("get_rsi", symbol="NVDA")
    assert (stale.source.stale, stale.source.sample, stale.values["date"]) == (True, False, "2025-02-14")
    assert stale.notes == [f"Stale: yahoo is unavailable; this copy is from {fresh.source.retrieved_at}."]


def test_a_fresh_answer_from_the_next_provider_is_preferred_to_a_stale_one(live_then_sample, monkeypatch):
    yahoo.serve_quote(live_then_sample, "AAPL")
    live_then_sample.override("stable/quote", '[{"symbol": "AAPL", "price": 101}]')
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


@pytest.mark.parametrize("tool", ["get_quote", "get_price_history"])
def test_a_gateway_that_does_not_serve_yahoo_is_unavailable_and_not_a_denial(live_then_sample, tool):
    live_then_sample.override("yahoo", "Not here", 404, "text/plain")
    result = run(tool, symbol="NVDA")
    assert result.source.sample
    assert "Yahoo answered with status 404" in result.notes[0]


def test_a_network_that_drops_packets_is_waited_for_once(monkeypatch):
    from agent.market.yahoo.session import Session

    tried, attempt = [], Session._bounded
    monkeypatch.setattr(Session, "_bounded", lambda *given: tried.append(given[2]) or attempt(*given))
    for name in ("CONNECT_SECONDS", "READ_SECONDS", "SLOW_FAILURE"):
        monkeypatch.setattr(transport, name, 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("VQUANT_DATA_MIRROR", f"http://127.0.0.1:{silent.getsockname()[1]}")
        monkeypatch.delenv("VQUANT_PROVIDERS")
        assert all(run(tool, symbol="NVDA").source.sample for tool in ("get_quote", "get_price_history", "get_rsi"))
    assert len(tried) == 1


@on_recordings
def test_with_no_contact_for_the_sec_the_fundamentals_come_from_yahoo_and_say_why(mirror, monkeypatch):
    monkeypatch.delenv("VQUANT_PROVIDERS")
    mirror.replay("sec.gov", "errors/sec-403-undeclared-tool.json.gz")
    metrics = run("get_key_metrics", symbol="AAPL", period="annual")
    assert (metrics.values["revenue"], metrics.values["pe_ratio"]) == (391_035e6, pytest.approx(244.6 / 6.08))
    assert "set VQUANT_CONTACT" in " ".join(metrics.notes)


@on_recordings
def test_a_profile_has_yahoos_description_and_the_secs_identifiers(mirror):
    profile = run("get_company_profile", symbol="AAPL")
    assert [profile.values[name] for name in ("sector", "employees", "cik")] == ["Technology", 150_000, "0000320193"]
    assert profile.passages[0].text.startswith("Apple Inc. designs")
    assert (profile.source.provider, profile.notes) == ("yahoo", ["From sec: cik, sic, fiscal_year_end."])


def test_the_secs_profile_stands_alone_when_yahoo_is_down(live_then_sample, monkeypatch):
    monkeypatch.delenv("VQUANT_PROVIDERS")
    live_then_sample.override("yahoo", "", 503)
    assert run("get_company_profile", symbol="NVDA").values["name"] == "NVIDIA CORP"


def test_providers_have_a_default_order(monkeypatch):
    monkeypatch.delenv("VQUANT_PROVIDERS")
    assert Market().config.providers == "fmp,sec,yahoo,fred,treasury,french,sample"
