"""Continue, Retry and Mend, and what is left of an answer that was cut off."""

import pytest

from agent import runs
from agent.checking.reading import read
from agent.evidence.session_store import SessionStore
from agent.progress.transcript import Part
from agent.runs import engine
from tests.support.accounts import browser_of, member, research
from tests.support.messages import say
from tests.support.runs import answer, transcript
from tests.support.site import wait_until

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def owner(monkeypatch):
    monkeypatch.setattr(engine, "enqueue", lambda run: None)
    return member("owner")


def page_of(run):
    return browser_of(run.session.owner).get(run.session.get_absolute_url()).text


@pytest.mark.parametrize("end", ["[$130", "[$130,497 million](ev:E1.rev", "$130,4"])
def test_a_stopped_run_can_be_continued_and_keeps_no_half_of_a_number(claude, owner, end):
    claude.script = [say(f"Revenue was {end}¶", hold_at="¶", piece=1)]

    def stop_when_written(run):
        wait_until(lambda: transcript(run).markdown(remarks=True).endswith(end))
        runs.stop(run)

    run = answer(during=stop_when_written, owner_id=owner.id)
    assert (run.answer, run.claims_total) == ("Revenue was", 0)
    page = page_of(run)
    assert ">Continue<" in page and "Mend" not in page and "$130" not in page


def test_so_can_an_answer_that_met_the_length_limit(claude, owner):
    claude.script = [say("Revenue was [$130", stop="max_tokens")]
    run = answer(owner_id=owner.id)
    assert run.answer.startswith("Revenue was\n\n*The answer was cut short")
    assert ">Continue<" in page_of(run)


def test_a_finished_answer_keeps_the_number_that_ends_it(claude):
    claude.script = [say("The year was 2024.")]
    assert answer().answer == "The year was 2024."


def test_wherever_a_sourced_answer_is_cut_no_number_is_flagged(owner):
    lookup = SessionStore(research(owner).session_id).get
    whole = (
        "It is **[$50.00](ev:E1.price)** in 2025.\n\n| A | B |\n|---|---|\n| Price | [$50.00](ev:E1.price) |\n\nEnd."
    )
    for length in range(len(whole) + 1):
        report = read(Part(whole[:length]).readable(interrupted=True), lookup)
        assert {claim.status for claim in report.claims} <= {"verified"}, whole[:length]
        assert "[" not in report.html
    assert len(report.claims) == 2


@pytest.mark.parametrize("button", ["continue", "retry", "mend"])
def test_a_button_works_once(claude, owner, button):
    run, client = research(owner), browser_of(owner)
    assert client.post(f"/runs/{run.id}/{button}/").status_code == 302
    runs.stop(run.session.runs.last())
    again = client.post(f"/runs/{run.id}/{button}/")
    assert (again.status_code, run.session.runs.count()) == (422, 2)
    assert "has gone on" in again.text


def test_continuing_a_question_that_the_model_never_saw_asks_it(claude, owner):
    run = runs.ask("What is it worth?", [("notes.txt", b"Some notes")], owner_id=owner.id)
    runs.stop(run)
    browser_of(owner).post(f"/runs/{run.id}/continue/")
    again = run.session.runs.get(status="queued")
    assert (again.question, again.attachments.get().name) == ("What is it worth?", "notes.txt")


def test_the_built_in_analyst_continues_by_starting_again(owner):
    run = research(owner, status="cancelled")
    browser_of(owner).post(f"/runs/{run.id}/continue/")
    assert run.session.runs.get(status="queued").question == run.question
