"""What a finished report costs to view, and to keep.

Risk reports on 50 and 200 positions (see `portfolio.py`) are made by the built-in analyst. Their sessions' pages are
then fetched in turn through Django's test client, and the medians of processor time are compared. Calls of the checker
and loads of evidence are counted over all those views.

A review of one company is asked, and then asked again in the same session. What each adds is the bytes of the session's
evidence, reports and files. That answer is then repeated to make a session of 100 questions, whose page is weighed.
"""

from __future__ import annotations

import asyncio
import os
import statistics
import tempfile
import time
from typing import TYPE_CHECKING
from unittest.mock import patch

from django.core.files.storage import default_storage
from django.test import Client

from benchmarks.portfolio import risk_report
from benchmarks.reporting import report
from vquant.startup import migrate, setup_django

if TYPE_CHECKING:
    from agent.models import Run, Session

ROUNDS = 15
QUESTIONS = 100
REVIEW = "Review NVDA: its technicals and a Monte Carlo of the price"


def page_of(client: Client, session: Session) -> bytes:
    response = client.get(session.get_absolute_url())
    assert b"claim-verified" in response.content, response.status_code
    return response.content


def seconds(client: Client, session: Session) -> float:
    started = time.process_time()
    page_of(client, session)
    return time.process_time() - started


def megabytes_kept(session: Session) -> float:
    from agent.models import StoredReport

    tables = [session.evidence.all(), session.data.all(), StoredReport.objects.filter(run__session=session)]
    rows = sum(len(body) for table in tables for body in table.values_list("body", flat=True))
    names = default_storage.listdir(session.folder)[1]
    return (rows + sum(default_storage.size(f"{session.folder}/{name}") for name in names)) / 1e6


def portfolios(client: Client, owner_id: int) -> None:
    from agent.checking.checker import EvidenceChecker
    from agent.evidence.session_store import SessionStore

    sessions = [risk_report(positions, owner_id).session for positions in (50, 200)]
    with (
        patch.object(EvidenceChecker, "check", autospec=True, side_effect=EvidenceChecker.check) as checks,
        patch.object(SessionStore, "get", autospec=True, side_effect=SessionStore.get) as loads,
    ):
        rounds = [[seconds(client, session) for session in sessions] for _ in range(ROUNDS)]
    small, large = map(statistics.median, zip(*rounds, strict=True))
    report("Calls of the checker while viewing", checks.call_count, at_most=0)
    report("Loads of evidence while viewing", loads.call_count, at_most=0)
    report(f"Viewing 200 positions over 50 ({large:.3f} s against {small:.3f} s)", large / small, at_most=5)
    print(f"The session of 200 positions keeps {megabytes_kept(sessions[1]):.1f} MB")


def long_session(client: Client, owner_id: int) -> None:
    from agent import runs
    from agent.runs.rounds import play

    first = runs.ask(REVIEW, owner_id=owner_id)
    asyncio.run(play(first.id))
    session = first.session
    kept, one_answer = megabytes_kept(session), len(page_of(client, session))
    asyncio.run(play(runs.ask(REVIEW, session=session).id))
    added = megabytes_kept(session) - kept
    report(
        f"Kept for a question asked again over the first time ({added:.3f} MB, {kept:.3f} MB)",
        added / kept,
        at_most=0.2,
    )

    for _ in range(QUESTIONS - 2):
        repeat(first)
    size = len(page_of(client, session))
    report(f"The page of {QUESTIONS} questions over that of one ({size / 1e3:,.0f} kB)", size / one_answer, at_most=5)


def repeat(run: Run) -> None:
    from agent.models import Event, StoredReport

    copy = run.session.runs.create(question=run.question, status="done")
    Event.objects.bulk_create(Event(run=copy, **fields) for fields in run.events.values("type", "step", "data"))
    StoredReport.objects.create(run=copy, body=run.stored_report.body)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
            del os.environ[name]
        os.environ.update(VQUANT_HOME=home, VQUANT_PROVIDERS="sample")
        setup_django()
        migrate()
        from django.contrib.auth.models import User

        owner, client = User.objects.create_superuser("owner"), Client(headers={"host": "localhost"})
        client.force_login(owner)
        long_session(client, owner.pk)
        portfolios(client, owner.pk)


if __name__ == "__main__":
    main()
