"""The second reader and the mending, through the real SDK. The rules know no German, so it stays unconfirmed."""

import asyncio
import io
import json
import zipfile

import pytest
from django.contrib.auth.models import User

from agent import runs
from agent.bundles.replay import replay
from agent.bundles.unpacking import open_bundle
from agent.loop.review.verdicts import is_open
from agent.models import LedgerEntry, Run
from agent.publishing.sharing import publish
from agent.publishing.slides import outline_for
from agent.runs.rounds import play
from tests.support.messages import error, say, thinking, use
from tests.support.processes import vquant
from tests.support.runs import answer, transcript
from tests.support.second_reader import DRAFT, FIXES, WRONG_WORDS, last_text, marked, mends, reads, writes

pytestmark = pytest.mark.django_db(transaction=True)

AS_WRITTEN = ["mismatch", "verified", "verified", "unsourced"]
AS_READ = ["mismatch", "mismatch", "verified", "unsourced"]


@pytest.fixture(autouse=True)
def review_on(claude, mirror, monkeypatch):
    monkeypatch.delenv("VQUANT_REVIEW")


def claims(run):
    return runs.answer_of(run).report.claims


def statuses(run):
    return [claim.status for claim in claims(run)]


def ledger():
    return list(LedgerEntry.objects.order_by("id").values_list("purpose", "outcome"))[2:]


def assert_whole(run, expected):
    assert (run.status, run.error, run.answer, statuses(run)) == ("done", "", DRAFT, expected)
    assert runs.UNFINISHED not in runs.answer_of(run).report.notices


def test_three_planted_mistakes_do_not_reach_the_reader(claude):
    claude.script = [*writes(), reads(WRONG_WORDS), mends(*FIXES)]
    run = answer()

    mended = DRAFT
    for old, new in FIXES:
        mended = mended.replace(old, new)
    assert (run.status, run.answer, statuses(run)) == ("done", mended, ["verified"] * 4)
    assert (run.claims_verified, run.claims_total) == (4, 4)
    edited, untouched = claims(run)[1:3]
    assert is_open(edited) and (untouched.meaning, untouched.second_reader) == ("confirmed", True)
    assert [edit.now for edit in transcript(run).edits][1] == "Das Betriebsergebnis betrug $81.5B."
    assert ledger() == [("review", "done"), ("mend", "done")]
    assert [request["model"] for request in claude.requests[2:]] == ["claude-haiku-5-5", "claude-opus-5-6"]


def test_the_reader_gets_only_unconfirmed_numbers_and_the_author_only_flagged_passages(claude):
    claude.script = [*writes(), reads(WRONG_WORDS), say("No edits.")]
    answer()

    last_round, reading, mending = claude.requests[1:]
    assert list(marked(reading).values()) == ["$81.5B", "$97.9B"] and "tools" not in reading
    assert "# NVIDIA" in last_text(reading) and "operating" in last_text(reading).lower()
    assert "Bruttoergebnis" not in last_text(mending) and "NVIDIA net income" in last_text(mending)
    # What the last round cached is sent again unchanged, and marked for the cache at its end.
    assert mending["messages"][-1]["content"][0].pop("cache_control")
    mending["messages"][-1]["content"].pop()
    assert all(mending[key] == last_round[key] for key in last_round.keys() - {"max_tokens", "cache_control"})


def test_a_follow_up_is_told_of_the_changes_and_the_history_is_only_added_to(claude):
    claude.script = [*writes(), reads(WRONG_WORDS), mends(*FIXES[:2]), say(thinking("Easy."), "Yes."), say("No.")]
    first = answer()
    answer("Is that good?", session=first.session)
    answer("Is it bad?", session=first.session)

    before, follow_up = claude.requests[1]["messages"], claude.requests[4]["messages"]
    assert follow_up[: len(before)] == before and follow_up[-2]["content"][-1]["text"] == DRAFT
    note = follow_up[-1]["content"][0]["text"]
    assert "<now>NVIDIA's revenue was [$130.5B]" in note and "Still flagged: $72.9B" in note
    assert len(claude.requests) == 6


def test_a_conflict_that_is_not_mended_is_flagged_in_the_report_its_share_and_its_bundle(claude, tmp_path):
    claude.script = [*writes(), reads(WRONG_WORDS), mends(FIXES[0])]
    run = answer(owner_id=User.objects.create_user("analyst").id)

    report = runs.report_of(run)
    for claim in (report.claims[1], publish(run).read().report.claims[1]):
        assert (claim.status, claim.meaning) == ("mismatch", "conflict") and "NVIDIA net income" in claim.reason
    assert "$81.5B **[mismatch" in report.markdown

    bundle = runs.bundle_of(run)
    recorded = json.loads(zipfile.ZipFile(io.BytesIO(bundle)).read("manifest.json"))["claims"]
    assert [claim["meaning"] for claim in recorded[1:3]] == ["conflict", "confirmed"]
    (tmp_path / "bundle.zip").write_bytes(bundle)
    assert replay(open_bundle(tmp_path / "bundle.zip")).identical and len(claude.requests) == 4


def test_slides_that_repeat_a_conflict_flag_it_too(claude):
    slide = "## Gewinn\n\n- Reingewinn von [$81.5B](ev:E1.operating_income[FY2025])"
    claude.script = [*writes(), reads(WRONG_WORDS), say("No edits."), say(slide)]
    run = answer()
    outline, warnings = asyncio.run(outline_for(run, runs.report_of(run)))
    assert (warnings, [claim.status for claim in outline.claims]) == ([], ["mismatch"])


def test_the_reader_cannot_overrule_the_digits(claude):
    approves_all = say("\n".join(f"{number} | right | same" for number in range(1, 9)))
    claude.script = [*writes(), approves_all, say("No edits.")]
    assert_whole(answer(), AS_WRITTEN)


@pytest.mark.parametrize("text", ["I found nothing.", "![Revenue](table:E1?fields=revenue&last=2)", "[9%](ev:assumed)"])
def test_a_report_with_nothing_to_review_makes_no_call(claude, text):
    claude.script = writes(text)
    assert (answer().status, len(claude.requests)) == ("done", 2)


def test_the_setting_turns_both_calls_off(claude, monkeypatch):
    monkeypatch.setenv("VQUANT_REVIEW", "off")
    claude.script = writes()
    assert_whole(answer(), AS_WRITTEN)
    assert len(claude.requests) == 2


FAILURES = {
    "nonsense": say("As an analyst, I like \0 this report | a lot | 2"),
    "empty": say(),
    "refusal": say("2 | x | same", stop="refusal"),
    "tool call": say(use("get_quote", symbol="NVDA")),
    "cut off": say('<edit passage="1"><old>$103.5B</old><new>$130', stop="max_tokens"),
    "dropped": say("2 | x | same\n" * 9, fault=(3, "drop")),
    "silence": say("2 | x | same", fault=(1, "pings")),
    "overloaded": error(529, "overloaded_error", "Overloaded", retry_after=50),
    "no such model": error(404, "not_found_error", "model"),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_a_call_that_fails_is_not_repeated_and_leaves_the_report_as_it_stands(claude, monkeypatch, failure):
    monkeypatch.setattr("agent.loop.review.asking.SILENT_SECONDS", 1.5 if failure == "silence" else 30)
    claude.script = [*writes(), FAILURES[failure], FAILURES[failure]]
    run = answer()

    assert_whole(run, AS_WRITTEN)
    assert all(map(is_open, claims(run)[1:3]))
    assert len(claude.requests) == 4 and "open" not in dict(ledger()).values()
    problem = transcript(run).reviewed["verdicts"]
    assert "no verdict" in problem and ("VQUANT_REVIEW_MODEL" in problem) == (failure == "no such model")


def test_a_model_timeout_that_is_set_holds_for_the_review(claude, monkeypatch):
    monkeypatch.setattr("agent.loop.review.asking.SILENT_SECONDS", 0.5)
    monkeypatch.setenv("VQUANT_MODEL_TIMEOUT", "3")
    claude.script = [*writes(), FAILURES["silence"], FAILURES["empty"]]
    assert "wrote nothing for 3 seconds" in transcript(answer()).reviewed["verdicts"]


def test_a_fault_in_the_review_itself_leaves_the_report(claude, monkeypatch):
    monkeypatch.setattr("agent.loop.review.mending.flagged_passages", lambda *arguments: 1 / 0)
    claude.script = [*writes(), reads(WRONG_WORDS)]
    assert_whole(answer(), AS_READ)


@pytest.mark.parametrize("stage", ["review", "mend"])
def test_stop_skips_the_rest_of_the_review(claude, stage):
    held = [reads(hold_at="same")] if stage == "review" else [reads(WRONG_WORDS), mends(*FIXES, hold_at="<new>")]
    claude.script = [*writes(), *held]
    run = answer(during=lambda run: claude.holding.wait(60) and runs.stop(run))

    assert_whole(run, AS_WRITTEN if stage == "review" else AS_READ)
    assert ledger()[-1] == (stage, "stopped") and len(claude.requests) == 2 + len(held)


def test_an_exhausted_budget_leaves_the_report(claude, monkeypatch):
    monkeypatch.setenv("VQUANT_RUN_BUDGET_USD", "1")
    claude.script = writes(usage={"input_tokens": 250_000})
    run = answer()

    assert_whole(run, AS_WRITTEN)
    assert ledger() == [] and "budget of $1" in transcript(run).reviewed["edits"]


def test_after_a_crash_the_reader_is_not_paid_again_and_edits_are_made_once(claude):
    claude.script = [*writes(), reads(WRONG_WORDS), mends(*FIXES, hold_at="<new>"), mends(*FIXES)]
    run = runs.ask("Review NVDA")

    async def die_while_mending():
        playing = asyncio.create_task(play(run.id))
        await asyncio.to_thread(claude.holding.wait, 60)
        playing.cancel()
        await asyncio.wait([playing])

    asyncio.run(die_while_mending())
    assert Run.objects.get().active
    claude.release.set()
    assert asyncio.run(play(run.id)) == "done"

    run.refresh_from_db()
    assert statuses(run) == ["verified"] * 4 and len(transcript(run).edits) == 3
    assert [purpose for purpose, _ in ledger()] == ["review", "mend", "mend"]


@pytest.mark.parametrize(
    ("settings", "models"),
    [
        ({"VQUANT_MODEL": "anthropic/claude-opus-5.6"}, ["anthropic/claude-haiku-5.5", "anthropic/claude-opus-5.6"]),
        ({"VQUANT_MODEL": "house-model"}, ["house-model"] * 2),
        ({"VQUANT_REVIEW_MODEL": "claude-sonnet-5-6"}, ["claude-sonnet-5-6", "claude-opus-5-6"]),
        ({"VQUANT_PROFILE": "compact"}, []),
        ({"VQUANT_PROFILE": "compact", "VQUANT_REVIEW_MODEL": "qwen"}, ["qwen"]),
    ],
)
def test_who_reviews_behind_a_gateway_and_on_a_local_server(claude, monkeypatch, settings, models):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    claude.script = [say(use("get_income_statement", symbol="NVDA")), say(DRAFT), reads(), say("No edits.")]
    assert answer().status == "done"
    assert [request["model"] for request in claude.requests[2:]] == models


def test_the_command_line_reviews_too(claude, tmp_path):
    claude.script = [*writes(), reads(WRONG_WORDS), mends(*FIXES)]
    done = vquant("ask", "Review NVDA", "--json", "--out", tmp_path)

    assert [claim["status"] for claim in json.loads(done.stdout)["claims"]] == ["verified"] * 4
    assert "Mending 3 flagged numbers" in done.stderr and "$130.5B" in (tmp_path / "report.md").read_text()
