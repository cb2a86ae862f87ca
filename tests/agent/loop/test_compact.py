import json

import pytest

from agent import runs
from agent.evidence.result import Evidence, Result, Source
from agent.loop.compact import cited
from tests.support.messages import say, use
from tests.support.runs import answer, results

ROWS = [
    {"key": "FY2025", "revenue": 130_497e6, "cost_of_revenue": 32_639e6},
    {"key": "FY2024", "revenue": 60_922e6, "cost_of_revenue": 16_621e6},
]
INCOME = Evidence(
    id="E1",
    tool="get_income_statement",
    arguments={},
    result=Result(rows=ROWS, units={"revenue": "USD", "cost_of_revenue": "USD"}, source=Source(provider="test")),
)


@pytest.fixture
def local(claude, monkeypatch, transactional_db):
    monkeypatch.setenv("VQUANT_PROFILE", "compact")
    return claude


@pytest.mark.parametrize("written", ["$130.5B", "$130.5 billion"])
def test_a_copied_figure_is_linked_to_its_source(written):
    assert (
        cited(f"Sales in 2025 were {written}.", [INCOME]) == f"Sales in 2025 were [{written}](ev:E1.revenue[FY2025])."
    )


@pytest.mark.parametrize(
    "text",
    [
        "Net income in FY2025 was $130.5B.",
        "The cost of revenue in FY2025 was $130.5B.",
        "Revenue in FY2024 was $130.5B.",
        "Revenue was $130.5B.",
        "Revenue in FY2025 was $130.5M.",
        "Revenue in FY2025 was [$130.5B](ev:E1.revenue[FY2025]).",
    ],
)
def test_a_number_under_another_name_year_or_scale_is_not_linked(text):
    assert cited(text, [INCOME]) == text


def test_a_local_models_plain_answer_is_checked_and_shown_once(local):
    local.script = [
        say(use("get_price_history", symbol="NVDA")),
        say("It closed at $138.85 on 2025-02-14, not $99.10."),
    ]
    run = answer()
    assert len(results(local.requests[1])[0]["content"]) < 1_500
    claims = [(claim.text, claim.status) for claim in runs.report_of(run).claims]
    assert claims == [("$138.85", "verified"), ("$99.10", "unsourced")]


def test_a_local_model_that_repeats_itself_loses_its_tools(local):
    local.script = lambda request: say(use("get_quote", symbol="NVDA") if "tools" in request else "Enough.")
    assert (answer().answer, len(local.requests)) == ("Enough.", 5)


def test_a_session_begun_with_the_full_prompt_gets_the_short_one_from_a_local_server(local, monkeypatch):
    local.script = [say("Hello."), say("Again.")]
    monkeypatch.setenv("VQUANT_PROFILE", "full")
    session = answer().session
    monkeypatch.setenv("VQUANT_PROFILE", "compact")
    answer(session=session)
    assert len(json.dumps(local.requests[1])) < 5_000 < len(json.dumps(local.requests[0]))
