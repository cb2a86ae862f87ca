"""Calls that stall or are cut off: they end, the wait shows, and what streamed is charged for."""

from datetime import timedelta
from decimal import Decimal

import pytest

from agent.ledger.entries import settle_abandoned
from agent.models import LedgerEntry
from tests.support.messages import say, thinking, use
from tests.support.runs import answer, transcript
from tests.support.site import wait_until

pytestmark = pytest.mark.django_db(transaction=True)
# 12,000 characters, or 3,000 tokens at four characters each.
THIRTY_PARAGRAPHS = ("a" * 398 + "\n\n") * 30


@pytest.mark.parametrize("fault", [(0, "silence"), (0, "pings"), (3, "silence"), (3, "pings")])
def test_a_stalled_call_fails_once_and_names_the_setting(claude, monkeypatch, fault):
    monkeypatch.setenv("VQUANT_MODEL_TIMEOUT", "0.5")
    claude.script = [say("It is worth rather more than it was.", fault=fault)]
    run = answer()
    assert (run.status, LedgerEntry.objects.get().outcome) == ("failed", "failed")
    assert "wrote nothing for 0.5 seconds" in run.error and "VQUANT_MODEL_TIMEOUT" in run.error


def test_a_call_that_writes_for_ever_is_ended(claude, monkeypatch):
    monkeypatch.setenv("VQUANT_MODEL_TIMEOUT", "1.5")
    monkeypatch.setattr("agent.loop.deadline.LONGEST_CALL", timedelta(seconds=2))
    claude.script = [say("It is worth more, and ", fault=(3, "drip"))]
    assert "had not finished" in answer().error


def test_a_stalled_summary_fails_too(claude, act, monkeypatch):
    monkeypatch.setenv("VQUANT_MODEL_TIMEOUT", "2")
    claude.script = [say(use("act"), usage={"input_tokens": 900_000}), say("In sum.", fault=(1, "pings"))]
    monkeypatch.setenv("VQUANT_RUN_BUDGET_USD", "50")
    assert "wrote nothing" in answer().error
    assert LedgerEntry.objects.get(outcome="failed").purpose == "summary"


def test_a_silence_shows_until_the_model_writes_again(claude, monkeypatch):
    monkeypatch.setattr("agent.loop.deadline.NOTICE_SECONDS", 0.2)
    claude.script = [say(thinking("Hm."), "It is worth more.", hold_at="more", piece=4)]

    def release_once_shown(run):
        claude.holding.wait(30)
        wait_until(lambda: transcript(run).status.startswith("Waiting for the model"))
        claude.release.set()

    run = answer(during=release_once_shown)
    assert (run.answer, transcript(run).status) == ("It is worth more.", "Writing")


def test_a_call_whose_process_dies_is_charged_for_what_had_streamed(claude):
    claude.script = [say(THIRTY_PARAGRAPHS + "The end.", hold_at="The end", piece=100)]

    def settle_as_the_next_process_would(run):
        wait_until(lambda: LedgerEntry.objects.filter(output_tokens__gt=2_750).exists())
        settle_abandoned(run.id)
        settled.append(LedgerEntry.objects.get())
        claude.release.set()

    settled = []
    answer(during=settle_as_the_next_process_would)
    (entry,) = settled
    assert (entry.output_tokens, entry.estimated) == (3_000, True)
    assert entry.counted_usd == entry.input_tokens * Decimal("0.000004") + Decimal("0.06")


def test_output_that_a_gateway_does_not_count_is_estimated(claude):
    claude.script = [say(THIRTY_PARAGRAPHS, piece=400, usage={"output_tokens": 0})]
    assert answer().status == "done"
    assert LedgerEntry.objects.values_list("output_tokens", "estimated").get() == (3_000, True)
