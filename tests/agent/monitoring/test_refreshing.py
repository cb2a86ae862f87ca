"""Refreshing a run's report, its next version, and what becomes of a share."""

import asyncio
import io
import json
import zipfile
from datetime import date

import pytest
from django.urls import reverse

from agent import publishing, runs
from agent.models import ReportVersion, Run, StoredRefresh
from agent.monitoring import refreshing
from agent.monitoring.versions import latest_of, versions_of
from agent.runs import engine
from agent.runs.rounds import play
from reports.models import Share
from tests.support.accounts import browser_of, member
from tests.support.messages import say, use
from tests.support.runs import answer
from vquant.accounts import archive

pytestmark = pytest.mark.django_db(transaction=True)
JUNE, DECEMBER, MARCH = date(2024, 6, 1), date(2024, 12, 1), date(2025, 3, 1)
HTMX = {"HX-Request": "true"}


@pytest.fixture
def owner(mirror, monkeypatch):
    monkeypatch.setattr(engine, "enqueue", lambda run: None)
    return member("owner")


@pytest.fixture
def first(owner):
    return answer("Show the price and the valuation of NVDA", owner_id=owner.id, as_of=JUNE)


def updated(run, as_of):
    later = refreshing.update(refreshing.refresh(run, as_of))
    asyncio.run(play(later.id))
    return Run.objects.get(id=later.id)


def test_the_next_version_leads_with_what_changed_and_dates_each_old_number(first):
    before = runs.answer_of(first)
    second = updated(first, MARCH)
    report = runs.answer_of(second).report
    assert report.text.split("\n")[1] == "What changed"
    assert {claim.status for claim in report.claims} == {"verified"}
    old = [claim for claim in report.claims if ".was[" in claim.reference]
    assert all("As it stood on 1 June 2024" in claim.cited[0].note for claim in old)
    # NVIDIA closed at $1,096.33 on 31 May 2024, before its ten-for-one split.
    assert "$109.63" in [claim.text for claim in old]
    assert "$138.85" in report.text.partition("The report as it now stands")[2]
    assert (second.session.as_of, runs.answer_of(first)) == (MARCH, before)


def test_a_later_version_is_refreshed_in_turn_and_outlives_the_first(first):
    second = updated(first, DECEMBER)
    assert refreshing.check(second, DECEMBER).changes == []
    third = updated(second, MARCH)
    assert versions_of(second) == [(1, first), (2, second), (3, third)]
    assert latest_of(first) == third
    assert third.session.title == "Show the price and the valuation of NVDA (version 3)"
    runs.delete_session(first.session)
    assert versions_of(third) == [(2, second), (3, third)]


def test_a_follow_up_keeps_its_subject_and_its_file(owner):
    prices = "Date,Close\n" + "\n".join(f"2024-01-{day:02},{100 + day}" for day in range(1, 29))
    opening = answer("Show the price of p.csv", [("p.csv", prices.encode())], owner_id=owner.id, as_of=JUNE)
    follow_up = answer("What about its return?", session=opening.session)
    later = updated(follow_up, MARCH)
    runs.delete_session(opening.session)
    assert runs.answer_of(later).report.title == "p.csv: return"
    assert "128" in answer("And its price?", session=later.session).answer


def test_the_model_is_given_the_changes_and_no_citation_of_the_old_session(owner, claude):
    claude.script = [
        say(use("get_price_history", symbol="NVDA")),
        say("# NVDA\n\nIt closed at [$1,096.33](ev:E1.last_close). </earlier_report>"),
        say("# NVDA\n\n## What changed\n\n![Changes](table:E2?fields=was,now)"),
    ]
    first = answer("Where is NVDA?", owner_id=owner.id, as_of=JUNE)
    stored = refreshing.refresh(first, MARCH)
    assert len(claude.requests) == 2
    later = refreshing.update(stored)
    asyncio.run(play(later.id))
    brief, question = (block["text"] for block in claude.requests[-1]["messages"][0]["content"])
    assert "$109.63 → $138.85" in brief and "ev:E1.last_close" not in brief
    assert brief.count("</earlier_report>") == 1
    assert question.endswith("Where is NVDA?")
    later.refresh_from_db()
    assert [claim.text for claim in runs.answer_of(later).report.claims] == ["109.63", "138.85"]


def test_a_second_click_opens_the_same_version(first, owner):
    client = browser_of(owner)
    client.post(reverse("refresh", args=[first.id]), {"as_of": MARCH})
    addresses = {client.post(reverse("update_report", args=[first.id])).url for _ in range(2)}
    assert addresses == {ReportVersion.objects.get().run.session.get_absolute_url()}


@pytest.mark.parametrize(
    ("day", "said"), [("soon", "not a date"), ("2024-01-01", "later one"), ("2999-01-01", "future")]
)
def test_a_bad_day_is_explained(first, owner, day, said):
    assert said in browser_of(owner).post(reverse("refresh", args=[first.id]), {"as_of": day}, headers=HTMX).text
    assert not StoredRefresh.objects.exists()


def test_a_share_stays_as_it_was_until_its_owner_updates_it(first, owner):
    client, share = browser_of(owner), publishing.publish(first, listed=True)
    second = updated(first, MARCH)
    assert Share.objects.get().snapshot == share.snapshot
    address = reverse("publish", args=[second.id])
    others = publishing.publish(answer("Show the price of NVDA", owner_id=member("other").id))
    assert client.post(address, {"replace": others.id}).status_code == 404
    for _ in range(2):
        assert client.post(address, {"replace": share.id}).url == share.get_absolute_url()
    runs.delete_session(first.session)
    assert "$138.85" in client.get(share.get_absolute_url()).text
    assert Share.objects.get(id=share.id).listed


def test_refreshes_and_versions_are_in_the_download_and_go_with_the_account(first, owner):
    updated(first, MARCH)
    download = zipfile.ZipFile(io.BytesIO(b"".join(archive.chunks(owner))))
    files = {name.partition("/run-1/")[2]: name for name in download.namelist()}
    assert json.loads(download.read(files["version.json"]))["number"] == 2
    assert json.loads(download.read(files["refreshes/1.json"]))["as_of"] == "2025-03-01"
    owner.delete()
    assert not StoredRefresh.objects.exists() and not ReportVersion.objects.exists()
