"""Sharing a report that drew on its author's watchlist or earlier reports."""

import pytest
from django.urls import reverse

from agent import publishing, runs
from tests.support.accounts import browser_of, member
from tests.support.memory import ANSWER, THEN, earlier_report
from tests.support.messages import say, use
from tests.support.runs import answer, results

pytestmark = pytest.mark.django_db(transaction=True)
WARNING = "your earlier reports, theses"


def written(claude, owner, tool, text, **arguments):
    claude.script = [say(use("call_tool", name=tool, arguments=arguments)), say(text)]
    return answer("Go on", owner_id=owner.id)


def form(owner, run):
    return browser_of(owner).get(reverse("publish", args=[run.id])).text


def test_it_warns_though_nothing_that_was_read_is_cited(claude):
    ann = member("ann")
    assert WARNING in form(ann, written(claude, ann, "get_watchlist", "You like it."))
    assert WARNING not in form(ann, written(claude, ann, "get_quote", "It is listed.", symbol="NVDA"))


def test_a_share_names_no_watched_company_that_its_report_does_not(claude):
    ann = member("ann")
    ann.watchlist.create(symbol="NVDA")
    ann.watchlist.create(symbol="NFLX", name="Netflix", thesis="Takeover", thesis_saved_at=THEN)
    ann.watchlist.create(symbol="ZZZQ")
    run = written(claude, ann, "review_watchlist", "NVDA is at [](ev:E1.price[NVDA]).")
    assert "NFLX" in runs.answer_of(run).report.model_dump_json()
    share = publishing.publish(run, publishing.sharing.Contents(with_code=True, with_file_names=True))
    assert not [word for word in ("NFLX", "Netflix", "Takeover", "ZZZQ") if word in share.snapshot]
    assert "sample data" in browser_of(member("bob")).get(share.get_absolute_url()).text


def test_a_share_holds_the_recalled_number_and_nothing_else_of_its_report(claude):
    ann, bob = member("ann"), member("bob")
    earlier = earlier_report(ann, ANSWER + "\nFrom smith_4471.csv.")
    earlier.attachments.create(name="smith_4471.csv", path="none")
    text = "In smith_4471.csv, NVDA's revenue was [$130.5B](ev:E1.revenue_1) in FY2025."
    share = publishing.publish(written(claude, ann, "read_report", text, id=str(earlier.id)))
    assert "(as of 2025-03-03)" in share.snapshot
    hidden = ("moat", "57.25", "smith", str(earlier.id), str(earlier.session_id))
    assert not [word for word in hidden if word in share.snapshot]

    # The reader's copy keeps the date, and leads no further.
    session = publishing.continue_from(share, bob.id)
    asking = use("call_tool", name="read_report", arguments={"id": str(earlier.id)})
    claude.script = [say(asking), say("Revenue was [$130.5B](ev:E1.revenue_1).")]
    report = runs.answer_of(answer("And?", session=session)).report
    assert results(claude.requests[-1])[0]["is_error"]
    assert report.text == "Revenue was $130.5B (as of 2025-03-03)."
