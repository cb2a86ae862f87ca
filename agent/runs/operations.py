"""What users do with runs and sessions, from a page or the command line."""

from __future__ import annotations

import contextlib
import textwrap
from collections.abc import Sequence
from datetime import date
from typing import TypedDict

from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.utils import timezone

from agent import disk
from agent.config import Config
from agent.evidence.result import ToolError
from agent.evidence.session_store import SessionStore
from agent.loop.attachments import SessionFiles, Upload, named_apart
from agent.market.files import MAX_FILES
from agent.models import Run, Session
from agent.models.fields import storable
from agent.runs.ending import close
from agent.runs.stored_reports import report_of, stored
from reports.document import Report
from reports.exports import forget
from reports.exports.service import MAX_NAME
from reports.models import Share

LONGEST_QUESTION = 20_000
STILL_ANSWERING = "The last question is still being answered. Wait for it, or stop it."
TOO_MANY_FILES = f"A question can carry at most {MAX_FILES} files."


class BadQuestion(Exception):
    pass


class Credit(TypedDict):
    author: str
    firm: str
    date: date


def ask(
    question: str,
    files: Sequence[tuple[str, bytes]] = (),
    *,
    session: Session | None = None,
    owner_id: int | None = None,
    as_of: date | None = None,
) -> Run:
    """Store a question as a queued run, in a new session unless one is given."""
    question = storable(question).replace("\r\n", "\n").strip()
    if not question:
        raise BadQuestion("The question is empty. Type what you would like to know.")
    if len(question) > LONGEST_QUESTION:
        raise BadQuestion(
            f"The question is too long: {len(question):,} characters, and the limit is {LONGEST_QUESTION:,}. "
            "Attach long text as a file."
        )
    if len(files) > MAX_FILES:
        raise BadQuestion(TOO_MANY_FILES)
    if disk.is_full():
        raise BadQuestion(disk.FULL)
    try:
        uploads = [Upload.checked(name, data) for name, data in files]
    except ToolError as error:
        raise BadQuestion(str(error)) from None
    uploads = list(named_apart(uploads, SessionFiles(session.id) if session else {}))
    try:
        with transaction.atomic():
            session = session or Session(owner_id=owner_id, title=_title(question), as_of=as_of)
            session.updated_at = timezone.now()
            session.save(update_fields=None if session._state.adding else ["updated_at"])
            run = session.runs.create(question=question)
            for upload in uploads:
                upload.save(run)
    except IntegrityError:
        raise BadQuestion(STILL_ANSWERING) from None
    return run


def _title(question: str) -> str:
    return textwrap.wrap(question[:400], 80, max_lines=1, placeholder="…")[0]


def stop(run: Run) -> None:
    Run.objects.filter(id=run.id, status__in=Run.ACTIVE).update(stop_requested=True)
    close(run, Run.Status.CANCELLED, only_from=(Run.Status.QUEUED,))


def credit_of(run: Run) -> Credit:
    """Whose report it is, and of which day. The copy of a share stays its author's."""
    if shared := run.shared_by:
        return Credit(author=shared["author"], firm=shared["firm"], date=date.fromisoformat(shared["date"]))
    owner = run.session.owner
    author = (owner.get_full_name() or owner.get_username())[:MAX_NAME] if owner else ""
    return Credit(author=author, firm=Config().firm, date=timezone.localdate(run.created_at))


def bundle_of(run: Run) -> bytes:
    from agent.bundles.bundle import build

    report = report_of(run, rows=False)
    return build(run.answer, SessionStore(run.session_id).get, run.question, report.as_of, report)


def delete_session(session: Session) -> None:
    """Its ledger entries stay. A run in progress notices that it is gone, and stops."""
    folder, shares = session.folder, Share.objects.filter(session_id=session.id)
    reports = [answer.report for answer in map(stored, session.runs.all()) if answer]
    if disk.is_full():
        # Deleting the rows takes room, so all that can give some goes first.
        disk.release_reserve()
        _delete_files(folder, reports)
    with transaction.atomic():
        session.delete()
        shares.delete()
    _delete_files(folder, reports)
    if disk.warning():
        disk.shrink_database()


def _delete_files(folder: str, reports: list[Report]) -> None:
    for report in reports:
        forget(report)
    with contextlib.suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
        default_storage.delete(folder)
