"""What the agent proposes happens once its user confirms it, once, and as it was shown."""

import threading
from datetime import time

import pytest
from django.db import connection
from django.urls import reverse

from agent.models import Alert, Portfolio, Proposal, Schedule, WatchedCompany
from agent.monitoring import proposals
from tests.support.accounts import browser_of, member
from tests.support.messages import say, use
from tests.support.runs import answer

pytestmark = pytest.mark.django_db(transaction=True)
TABLES = (WatchedCompany, Portfolio, Schedule, Alert)
POSITIONS = ("held.csv", b"Symbol,Quantity\nNVDA,10\nMSFT,5\n")


@pytest.fixture
def ann():
    return member("ann")


def decide(user, proposal, decision="confirm", **fields):
    url = reverse("decide_proposal", args=[proposal.id])
    return browser_of(user).post(url, {"decision": decision, **fields}, headers={"HX-Request": "true"}).text


def saved():
    return [row for table in TABLES for row in table.objects.all()]


@pytest.mark.parametrize(
    ("question", "shown", "fields"),
    [
        ("Watch NVDA", "Add NVDA to your watchlist", {"symbol": "NVDA", "name": "NVIDIA Corporation"}),
        ("My thesis on NVDA: <b>CUDA</b>", "&lt;b&gt;CUDA&lt;/b&gt;", {"symbol": "NVDA", "thesis": "<b>CUDA</b>"}),
        ("Save a portfolio called Core: NVDA 10, MSFT 5", "NVDA 10\nMSFT 5", {"name": "Core", "kind": "positions"}),
        ("Save this as Core", "held.csv", {"name": "Core", "kind": "positions"}),
        ("Alert me if NVDA falls 7% in a day", "NVDA falls 7% or more", {"direction": "below", "threshold": 0.07}),
        (
            "Every Friday at 4:30pm, review NVDA",
            "Every Friday at 16:30",
            {"question": "Review NVDA", "weekday": 4, "time": time(16, 30), "zone": "Asia/Tokyo"},
        ),
        ("Every Monday at 9 EST review NVDA", "New York", {"question": "Review NVDA", "zone": "America/New_York"}),
        ("Review NVDA every day at 9am London time", "09:00", {"question": "Review NVDA", "zone": "Europe/London"}),
        ("When NVDA files, review it", "When NVDA files a 10-K", {"question": "Review {company}", "symbols": ["NVDA"]}),
    ],
)
def test_nothing_is_saved_until_it_is_confirmed_and_then_once(ann, question, shown, fields):
    run = answer(question, [POSITIONS] * ("this" in question), owner_id=ann.id)
    proposal = run.proposals.get()
    assert shown in browser_of(ann).get(run.session.get_absolute_url()).text.partition('class="proposal')[2]
    assert saved() == []
    for _ in range(2):
        assert "Done." in decide(ann, proposal, zone="Asia/Tokyo")
    (row,) = saved()
    assert {name: getattr(row, name) for name in ("owner", *fields)} == {"owner": ann, **fields}
    row.delete()
    decide(ann, proposal, zone="Asia/Tokyo")
    assert saved() == []


def test_clicks_at_the_same_moment_save_one_portfolio(ann):
    answer("Save a portfolio called Core: NVDA 10", owner_id=ann.id)
    stale = [Proposal.objects.select_related("run__session").get() for _ in range(4)]
    faults = []

    def click(proposal):
        try:
            proposals.confirm(proposal)
        except Exception as fault:
            faults.append(fault)
        connection.close()

    threads = [threading.Thread(target=click, args=[each]) for each in stale]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert (faults, Portfolio.objects.get().imports.count()) == ([], 1)


def test_what_was_dismissed_cannot_be_confirmed(ann):
    proposal = answer("Watch NVDA", owner_id=ann.id).proposals.get()
    decide(ann, proposal, "dismiss")
    assert "Dismissed" in decide(ann, proposal) and saved() == []


def test_a_thesis_that_was_written_since_is_not_overwritten(ann):
    watched = ann.watchlist.create(symbol="NVDA", thesis="The first")
    proposal = answer("My thesis on NVDA: The third", owner_id=ann.id).proposals.get()
    ann.watchlist.update(thesis="The second")
    card = decide(ann, proposal)
    watched.refresh_from_db()
    assert "changed elsewhere" in card and "The first" in card and "Confirm" in card
    assert watched.thesis == "The second"


@pytest.mark.parametrize("zone", ["", "Mars/Olympus"])
def test_a_schedule_needs_a_real_time_zone(ann, zone):
    proposal = answer("Every day, review NVDA", owner_id=ann.id).proposals.get()
    assert "America/New_York" in decide(ann, proposal, zone=zone) and saved() == []


def test_a_refresh_is_of_the_sessions_last_report_and_never_of_another_users(ann, claude, monkeypatch):
    with monkeypatch.context() as keyless:
        keyless.delenv("ANTHROPIC_API_KEY")
        keyless.delenv("ANTHROPIC_BASE_URL")
        report = answer("Price of NVDA", owner_id=ann.id)
        decide(ann, answer("Refresh this report every week", session=report.session).proposals.get(), zone="UTC")
    assert Schedule.objects.get().report == report
    steered = use("call_tool", name="propose_schedule", arguments={"repeat": "daily", "refresh": str(report.id)})
    claude.script = [say(steered), say("Proposed.")]
    bob = member("bob")
    card = decide(bob, answer("Anything", owner_id=bob.id).proposals.get(), zone="UTC")
    assert "cannot be saved" in card and "NVDA" not in card and Schedule.objects.count() == 1
