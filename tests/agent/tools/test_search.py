import json
from datetime import date

import pytest

from agent.evidence.digest import digest
from agent.market.routing import Market
from agent.tools.search import search
from agent.tools.toolbox import all_tools, new_context
from benchmarks import tool_search


@pytest.fixture
def every_provider(monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "fmp,sec,yahoo,fred,treasury")
    monkeypatch.setenv("FMP_API_KEY", "unused")


def found(query, as_of=None):
    output = new_context(Market(as_of)).run("find_tools", {"query": query}).result.output
    return [json.loads(line)["name"] for line in output.splitlines()]


@pytest.mark.parametrize(
    ("query", "tool"),
    [
        ("insider buying", "get_insider_trades"),
        ("earnings call transcript", "get_transcript"),
        ("what does SPY hold, ETF holdings", "get_etf_holdings"),
        ("revenue by geography", "get_revenue_by_region"),
        ("WACC", "get_cost_of_capital"),
        ("yield curve", "get_yield_curve"),
        ("analyst upgrades and downgrades", "get_analyst_grades"),
        ("export to Excel", "download"),
        ("senator stock trades", "get_senate_trades"),
        ("13F holdings of a hedge fund", "get_fund_holdings_13f"),
        ("Black-Scholes greeks", "price_option"),
        ("who is the CFO", "get_executives"),
    ],
)
def test_an_analysts_words_find_the_tool(every_provider, query, tool):
    assert tool in found(query)


def test_every_tool_is_found_first_by_its_name():
    tools = all_tools()
    assert all(search(name, tools)[0].name == name for name in list(tools)[::10])


def test_only_tools_that_can_answer_are_found(every_provider, monkeypatch):
    assert "get_price_target" in found("price target")
    assert "get_price_target" not in found("price target", date(2024, 1, 15))
    monkeypatch.delenv("FMP_API_KEY")
    assert "get_price_target" not in found("price target")


@pytest.mark.parametrize("query", ["zzzq", "the", "?"])
def test_a_query_that_matches_nothing_says_so(query):
    assert "No tool" in new_context().run("find_tools", {"query": query}).result.output


def test_the_five_longest_schemas_reach_the_model_whole(every_provider):
    longest = sorted(all_tools().values(), key=lambda tool: -len(json.dumps(tool.input_schema)))[:5]
    evidence = new_context().run("find_tools", {"query": " ".join(tool.name for tool in longest)})
    shown = digest(evidence, all_tools()["find_tools"].digest_limit)
    assert "".join(evidence.result.output.split()) in "".join(shown.split())


def test_nine_in_ten_public_questions_reach_a_needed_tool(every_provider, shared):
    assert tool_search.score(shared, Market()).core_or_found >= 45


def test_core_tools_leave_the_other_places_to_those_that_the_model_lacks(every_provider):
    first, *others = found("income statement revenue, EPS and free cash flow")
    assert all_tools()[first].core
    assert [all_tools()[name].core for name in others] == [False] * 4


def test_a_feed_of_the_whole_market_comes_first_only_when_asked_for(every_provider):
    assert found("press releases of Nike")[-1] == "get_latest_press_releases"
    assert found("latest press releases")[0] == "get_latest_press_releases"
