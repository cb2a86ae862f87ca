import asyncio
import time
from decimal import Decimal

import pytest

from agent import runs
from agent.models import Budget, LedgerEntry, Run
from agent.publishing.slides import outline_for
from reports.blocks import plain
from tests.support.exports import text_of
from tests.support.messages import error, say
from tests.support.sharing import finished, visitor

pytestmark = pytest.mark.django_db(transaction=True)
OUTLINE = (
    "## Sales doubled\n\n- Revenue was **[$130.5B](ev:E1.revenue[FY2025])**\n- Not [$99.9B](ev:E1.revenue[FY2024])"
)
USAGE = {"input_tokens": 1_000, "output_tokens": 500}


def outlines(run, at_once=1):
    report = runs.report_of(run)

    async def together():
        return await asyncio.gather(*(outline_for(run, report) for _ in range(at_once)))

    return asyncio.run(together())


@pytest.mark.parametrize(("model", "cost"), [("claude-opus-5-6", "0.014"), ("claude-opus-4-8", "0.0175")])
def test_slides_come_from_the_slides_model_checked_and_in_the_ledger(claude, monkeypatch, model, cost):
    monkeypatch.setenv("VQUANT_MODEL", "claude-haiku-4-5")
    monkeypatch.setenv("VQUANT_SLIDES_MODEL", model)
    claude.script = [say(OUTLINE, usage=USAGE)]
    run, owner = finished(), visitor("owner")
    deck, _ = (owner.post(f"/runs/{run.id}/export/{format}/") for format in ("pptx", "tex"))
    text = text_of(deck.content, "pptx")
    assert "Sales doubled" in text
    assert "source: $60.9B" in text
    assert [request["model"] for request in claude.requests] == [model]
    entry = LedgerEntry.objects.get()
    assert (entry.purpose, entry.model, entry.cost_usd, entry.user) == (
        "slides",
        model,
        Decimal(cost),
        run.session.owner,
    )


def test_requests_at_once_pay_once_even_when_the_call_outlasts_a_claim(claude, monkeypatch):
    monkeypatch.setattr("agent.publishing.slides.CLAIM_SECONDS", 2.0)
    claude.script = [say(OUTLINE, pace=0.7)]
    found = outlines(finished(), at_once=4)
    assert [plain(outline.slides[0].title) for outline, _ in found] == ["Sales doubled"] * 4
    assert LedgerEntry.objects.count() == 1


def test_an_outline_is_kept_when_its_request_is_abandoned(claude):
    claude.script = [say(OUTLINE, hold_at="Revenue")]
    run = finished()
    report = runs.report_of(run)

    async def leave_and_return():
        first = asyncio.create_task(outline_for(run, report))
        await asyncio.to_thread(claude.holding.wait, 60)
        first.cancel()
        claude.release.set()
        return await outline_for(run, report)

    assert plain(asyncio.run(leave_and_return())[0].slides[0].title) == "Sales doubled"
    assert LedgerEntry.objects.get().outcome == "done"


def test_a_report_that_the_model_declined_is_not_sent_again(claude):
    claude.script = [say(stop="refusal")]
    run = finished()
    assert ["declined" in outlines(run)[0][1][0] for _ in range(2)] == [True, True]
    assert len(claude.requests) == 1


def test_a_stalled_call_gives_way_to_the_reports_own_structure(claude, monkeypatch):
    monkeypatch.setenv("VQUANT_MODEL_TIMEOUT", "0.5")
    claude.script = [say(OUTLINE, fault=(1, "pings"))]
    ((outline, (warning,)),) = outlines(finished())
    assert outline is None and "wrote nothing" in warning


def test_a_model_that_cannot_be_used_names_the_slides_own_setting(claude):
    claude.script = [error(404, "not_found_error", "model: claude-opus-5-6")]
    assert "VQUANT_SLIDES_MODEL" in outlines(finished())[0][1][0]


def test_the_claim_of_a_process_that_died_is_taken_over(claude):
    claude.script = [say(OUTLINE)]
    run = finished()
    Run.objects.update(outline=f"writing:{time.time() + 0.5} dead")
    assert plain(outlines(run)[0][0].slides[0].title) == "Sales doubled"


def test_a_failed_call_is_shared_by_those_waiting_and_tried_again_later(claude):
    claude.script = [error(401, "authentication_error", "invalid x-api-key"), say(OUTLINE)]
    run = finished()
    for outline, [warning] in outlines(run, at_once=3):
        assert outline is None
        assert "the report's own structure" in warning
    assert len(claude.requests) == 1
    assert outlines(run)[0][0] is not None


def test_a_reply_that_is_no_outline_is_not_paid_for_again(claude):
    claude.script = [say("I would rather not.")]
    run = finished()
    assert outlines(run) == outlines(run)
    assert "no slide" in outlines(run)[0][1][0]
    assert LedgerEntry.objects.count() == 1


@pytest.mark.parametrize("scope", ["run", "user", "site"])
def test_with_no_budget_left_the_slides_follow_the_report_and_say_why(claude, scope):
    Budget.objects.create(scope=scope, limit_usd=0)
    deck = visitor("owner").post(f"/runs/{finished().id}/export/pptx/")
    assert "budget" in deck["Export-Warnings"]
    assert "Halvern" in text_of(deck.content, "pptx")
    assert claude.requests == []


def test_only_the_owners_post_for_a_deck_calls_the_model(claude):
    run = finished()
    path = f"/runs/{run.id}/export/pptx/"
    assert visitor("owner").get(path).status_code == 405
    assert visitor("owner", enforce_csrf_checks=True).post(path).status_code == 403
    assert visitor("other").post(path).status_code == 404
    assert visitor().post(path).status_code == 302
    assert visitor("owner").post(f"/runs/{run.id}/export/html/").status_code == 200
    assert claude.requests == []
