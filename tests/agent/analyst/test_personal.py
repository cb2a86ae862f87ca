"""The built-in analyst on a user's own work, through the real loop."""

import pytest

from agent import runs
from agent.analyst.understanding.personal import Wish, wish_in
from agent.bundles.replay import replay
from agent.bundles.unpacking import open_bundle
from agent.checking.reading import read
from agent.evidence.result import Evidence
from agent.runs.memory import memory_of
from tests.support.accounts import member
from tests.support.memory import THEN, earlier_report
from tests.support.runs import answer
from tests.support.yahoo import serve_quote

with_database = pytest.mark.django_db(transaction=True)
QUIET = {"mail": False}


@pytest.mark.parametrize(
    ("question", "wish"),
    [
        ("What did I say about NVDA?", Wish("recall", "NVDA")),
        ("what have I written on apple before", Wish("recall", "apple")),
        ("Remind me what I said about tariffs last time.", Wish("recall", "tariffs")),
        ("What’s my thesis on MSFT?", Wish("recall", "MSFT")),
        ("What was my NVDA thesis?", Wish("recall", "NVDA")),
        ("Show my earlier reports", Wish("recall")),
        ("How is my watchlist doing?", Wish("watchlist")),
        ("how are the stocks I watch doing today", Wish("watchlist")),
        ("Please add AMD and Intel to my watch list.", Wish("watch", "AMD and Intel")),
        (
            "My thesis on NVDA: CUDA is the moat.\nSell at $200.",
            Wish("watch", "NVDA", {"thesis": "CUDA is the moat.\nSell at $200."}),
        ),
        ("Remove AMD from my watchlist", Wish("unwatch")),
        ("Save this as Retirement", Wish("portfolio", "", {"name": "Retirement", "holdings": ""})),
        (
            "Save a portfolio called Core: NVDA 1,000, MSFT 5",
            Wish("portfolio", "", {"name": "Core", "holdings": "NVDA 1,000\nMSFT 5"}),
        ),
        (
            "Alert me if NVDA drops below $1,100.50",
            Wish("alert", "NVDA", QUIET | {"kind": "price", "direction": "below", "level": 1100.5}, in_dollars=True),
        ),
        (
            "Email me when Tesla's stock rises to 400",
            Wish("alert", "Tesla", {"mail": True, "kind": "price", "direction": "above", "level": 400}),
        ),
        (
            "Tell me when AMD moves 5% in a day",
            Wish("alert", "AMD", QUIET | {"kind": "move", "direction": "either", "move": 0.05}),
        ),
        ("Notify me when AAPL files", Wish("alert", "AAPL", QUIET | {"kind": "filing"})),
        (
            "Every Friday at 4:30pm, review NVDA",
            Wish(
                "schedule", "", QUIET | {"question": "Review NVDA", "repeat": "weekly", "weekday": 4, "time": "16:30"}
            ),
        ),
        ("Refresh this report every month", Wish("schedule", "", QUIET | {"refresh": "last", "repeat": "monthly"})),
        (
            "When a watched company files, review it",
            Wish("schedule", "", QUIET | {"question": "Review it", "repeat": "filing"}),
        ),
        ("What did NVDA say about China?", None),
        ("What is the revenue of my watchlist?", None),
        ("NVDA's returns every month", None),
        ("Run a backtest of NVDA and MSFT, rebalanced every month", None),
        ("Daily volatility of NVDA", None),
        ("Run a Monte Carlo of NVDA, daily", None),
        ("Tell me when NVDA files its next report and what it will say", None),
    ],
)
def test_what_is_asked_of_memory(question, wish):
    assert wish_in(question) == wish


def report_for(user, question, **options):
    return runs.answer_of(answer(question, owner_id=user.id, **options)).report


@with_database
def test_what_was_said_is_quoted_with_its_date_and_its_flags():
    ann, bob = member("ann"), member("bob")
    earlier_report(ann)
    ann.watchlist.create(symbol="NVDA", thesis="A *wide* moat, worth $212.50 a share", thesis_saved_at=THEN)
    report = report_for(ann, "What did I say about NVDA?")
    assert "Your report of 3 March 2025" in report.text and "A *wide* moat, worth $212.50 a share" in report.text
    statuses = {claim.text: claim.status for claim in report.claims}
    assert statuses == dict.fromkeys(("$130.5B", "114.2%", "$50.00", "$72.9B"), "verified") | {
        **dict.fromkeys(("$57.25", "$61.50"), "unsourced"),
        **dict.fromkeys(("$212.50", "9.25%"), "assumed"),
    }
    assert "you have 1 report and" in report_for(ann, "What did I say about Nvidia?").text
    by_topic = report_for(ann, "What did I write about moat?").text
    assert "NVDA has a moat" in by_topic and "you have 1 report and" in by_topic
    assert "no report or thesis on NVDA" in report_for(bob, "What did I say about NVDA?").text


@with_database
@pytest.mark.slow
@pytest.mark.parametrize("question", ["Review NVDA", "Risk report on NVDA", "DCF of AAPL", "Compare NVDA and AAPL"])
def test_a_whole_report_that_is_quoted_again_gains_no_flag(question, mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sec,sample,yahoo")
    monkeypatch.setenv("VQUANT_CONTACT", "analyst@example.com")
    run = answer(question, owner_id=member("ann").id)
    result = memory_of(run).report(str(run.id))
    evidence = {"E1": Evidence(id="E1", tool="read_report", arguments={}, result=result)}
    then, now = runs.answer_of(run).report, read(result.passages[0].text.replace("ev:ID.", "ev:E1."), evidence.get)
    assert len(then.claims) > 10
    assert [(c.text, c.reason) for c in now.claims if c.reference and c.status not in ("verified", "assumed")] == []
    assert sum(claim.status == "verified" for claim in now.claims) >= 0.9 * sum(
        c.status == "verified" for c in then.claims
    )


@with_database
def test_the_watchlist_is_reviewed_and_its_bundle_replays(mirror, tmp_path):
    ann = member("ann")
    assert "has no company" in report_for(ann, "How is my watchlist doing?").text
    serve_quote(mirror, "AAPL", regularMarketPrice=110.0, regularMarketPreviousClose=100.0)
    for symbol in ("AAPL", "ZZZQ"):
        ann.watchlist.create(symbol=symbol)
    run = answer("How is my watchlist doing?", owner_id=ann.id)
    report = runs.answer_of(run).report
    assert "AAPL was $110.00" in report.text and "up 10.0%" in report.text
    assert "No price\nZZZQ" in report.text
    assert {claim.verdict for claim in report.claims} == {"verified"}
    (tmp_path / "bundle.zip").write_bytes(runs.bundle_of(run))
    assert replay(open_bundle(tmp_path / "bundle.zip")).identical


@with_database
@pytest.mark.parametrize(
    ("currency", "level", "proposed"),
    [("JPY", "$20", False), ("GBp", "$20", False), ("JPY", "20", True), ("USD", "$20", True), ("CAD", "$20", True)],
)
def test_a_level_in_dollars_is_not_proposed_for_a_price_in_another_currency(mirror, currency, level, proposed):
    serve_quote(mirror, "AAPL", currency=currency)
    run = answer(f"Alert me if AAPL falls below {level}", owner_id=member("ann").id)
    assert [each.terms["level"] for each in run.proposals.all()] == [20] * proposed
    assert (f"AAPL is quoted in {currency}." in run.answer) != proposed


@with_database
def test_the_command_line_has_no_watchlist():
    member("ann").watchlist.create(symbol="NVDA")
    text = answer("How is my watchlist doing?").answer
    assert "only in the web app" in text and "NVDA" not in text
