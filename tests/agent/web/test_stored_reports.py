"""A report is checked when its run ends, and all that follows starts from that copy."""

import io
import json
import zipfile

import pytest
from django.core.files.storage import default_storage

from agent import runs
from agent.checking.checker import EvidenceChecker
from agent.evidence.session_store import SessionStore
from agent.models import Session, StoredData, StoredReport
from agent.publishing import publish
from tests.releases.make import CITES_TOO_EARLY, OPTION
from tests.support.evidence import EVIDENCE
from tests.support.messages import say, use
from tests.support.runs import answer
from tests.support.sharing import REPORT, cached_exports, finished, person, visitor

pytestmark = pytest.mark.django_db(transaction=True)


def statuses(report):
    return [claim.status for claim in report.claims]


@pytest.fixture
def too_early(claude):
    """A report that cites E2, in a session where the next question will make E2."""
    claude.script = [say(use("price_option", **OPTION)), say(CITES_TOO_EARLY)]
    claude.script += [say(use("price_option", **OPTION)), say("Now it is [10.45](ev:E2.price).")]
    return answer(owner_id=person("owner").pk)


def test_a_follow_up_changes_no_verdict_and_deletion_empties_the_export_cache(too_early, home):
    owner = visitor("owner")
    exported = owner.post(f"/runs/{too_early.id}/export/html/").content
    assert statuses(runs.report_of(answer("Again", session=too_early.session))) == ["verified"]

    assert statuses(runs.report_of(too_early)) == ["verified", "unsourced"]
    assert statuses(publish(too_early).read().report) == ["verified", "unsourced"]
    bundle = zipfile.ZipFile(io.BytesIO(runs.bundle_of(too_early)))
    assert [claim["status"] for claim in json.loads(bundle.read("manifest.json"))["claims"]][1] == "unsourced"
    assert "claim-unsourced" in owner.get(f"/runs/{too_early.id}/").text
    assert owner.post(f"/runs/{too_early.id}/export/html/").content == exported

    assert cached_exports(home) == 1
    runs.delete_session(too_early.session)
    assert cached_exports(home) == 0


def test_a_run_that_ended_with_no_stored_report_is_read_without_later_evidence(too_early):
    answer("Again", session=too_early.session)
    StoredReport.objects.all().delete()
    assert statuses(runs.report_of(too_early)) == ["verified", "unsourced"]


@pytest.fixture
def stricter_checker(monkeypatch):
    """Call it to install a checker that doubts every 10.45."""
    check, meaning = EvidenceChecker.check, [None]

    def stricter(self, block):
        marks = check(self, block)
        for mark in marks:
            if block.text[mark.start : mark.end] == "10.45":
                mark.claim.status, mark.claim.meaning = "mismatch", meaning[0]
        return marks

    def install(because=None):
        meaning[0] = because
        monkeypatch.setattr(EvidenceChecker, "check", stricter)

    return install


@pytest.mark.parametrize(
    ("more", "record", "expected", "notice"),
    [
        (" Not $3bn.", "report", ["verified", "unsourced"], None),
        (" Not $3bn.", "share", ["verified", "unsourced"], "A later check disagrees about 10.45."),
        ("", "counts", ["verified"], "A later check disagrees about 10.45."),
        (" Not $3bn.", "counts", ["mismatch", "unsourced"], "1 of its 2 numbers were verified."),
    ],
)
def test_a_later_checker_changes_no_verdict_that_was_recorded(claude, stricter_checker, more, record, expected, notice):
    claude.script = [say(use("price_option", **OPTION)), say(f"It is [10.45](ev:E1.price).{more}")]
    run = answer(owner_id=person("owner").pk)
    if record == "share":
        publish(run)
    if record != "report":
        StoredReport.objects.all().delete()
    stricter_checker()
    report = runs.report_of(run)
    assert statuses(report) == expected
    assert [each.endswith(notice) for each in report.notices] == ([True] if notice else [])


@pytest.mark.parametrize("shared", [False, True])
def test_a_run_of_the_first_release_gets_no_verdict_of_meaning(claude, stricter_checker, shared):
    text = "It is [10.45](ev:E1.price), or [10.5](ev:E1.price). Not $3bn, nor [11](ev:E1.price)."
    claude.script = [say(use("price_option", **OPTION)), say(text)]
    run = answer(owner_id=person("owner").pk)
    if shared:
        publish(run)
    StoredReport.objects.all().delete()
    stricter_checker("conflict")
    report = runs.report_of(run)
    assert statuses(report) == ["verified", "verified", "unsourced", "mismatch"]
    assert {(claim.meaning, claim.about) for claim in report.claims} == {(None, "")}
    assert "Numbers: 2 verified, 1 mismatch, 1 unsourced." in report.markdown


def test_nothing_that_is_done_with_a_finished_report_checks_it_again(too_early, monkeypatch):
    monkeypatch.delattr(EvidenceChecker, "check")
    owner, address = visitor("owner"), f"/runs/{too_early.id}"
    assert "10.45" in owner.get(too_early.session.get_absolute_url()).text
    assert "10.45" in owner.get(f"{address}/source-cards/").text
    assert "10.45" in owner.post(f"{address}/export/html/").text
    assert "10.45" in owner.get(publish(too_early).get_absolute_url()).text
    assert str(too_early.session_id) in owner.get("/sessions/", {"q": "later"}).text
    assert owner.get(f"{address}/bundle.zip").status_code == 200


def test_a_page_loads_no_evidence(too_early, monkeypatch):
    monkeypatch.setattr(SessionStore, "get", None)
    assert "claim-verified" in visitor("owner").get(too_early.session.get_absolute_url()).text


def test_asking_for_the_report_of_a_run_in_progress_does_not_freeze_it():
    run = runs.ask("What is it worth?")
    assert runs.report_of(run).claims == []
    assert not StoredReport.objects.exists()


def test_a_hundred_questions_make_a_page_less_than_three_times_that_of_three():
    session, owner = finished().session, visitor("owner")

    def page_after(more):
        for _ in range(more):
            session.runs.create(question="And then?", answer=REPORT, status="done")
        for run in session.runs.all():
            run.events.get_or_create(type="done", defaults={"data": {"status": "done"}})
        return owner.get(session.get_absolute_url()).text

    short, long = page_after(2), page_after(97)
    assert short.count("report-body") == long.count("report-body") == 3
    assert long.count("And then?") == 99
    assert len(long) < 3 * len(short)


def test_identical_data_and_figures_are_kept_once_in_each_session():
    sessions, original = [Session.objects.create(), Session.objects.create()], EVIDENCE["E7"]
    for session in sessions:
        for name in ("E1", "E2"):
            SessionStore(session.id).put(original.model_copy(update={"id": name}))
    assert StoredData.objects.count() == 2

    runs.delete_session(sessions[0])
    assert len(default_storage.listdir(sessions[1].folder)[1]) == len(original.result.figures) == 1
    assert SessionStore(sessions[1].id).get("E2").result == original.result
