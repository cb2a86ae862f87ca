"""All of a user's data as one zip. docs/admin.md lists what is in it."""

from __future__ import annotations

import json
import re
import shutil
import tempfile
import zipfile
from collections.abc import Generator
from typing import Any

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.serializers.json import DjangoJSONEncoder

from agent import runs
from agent.evidence.session_store import SessionStore
from agent.loop.portfolios import saved_imports
from agent.market.files.saved import Position
from agent.models import (
    Alert,
    Attachment,
    Budget,
    Firing,
    InboxEntry,
    Portfolio,
    ReportVersion,
    Run,
    Schedule,
    Session,
    WatchedCompany,
)
from agent.monitoring.portfolios.downloads import csv_of
from agent.monitoring.refreshing import changes_of
from agent.monitoring.schedules import CHOSEN
from agent.web.dashboard import spending
from agent.web.dashboard.downloads import CHUNK_BYTES
from agent.web.dashboard.selection import FIRST_DAY, LAST_DAY, Selection
from reports.models import Share

VERSION = 1
WATCHLIST_FIELDS = ("symbol", "name", "thesis", "thesis_saved_at", "created_at")


def chunks(user: User) -> Generator[bytes]:
    """Built whole before the first byte is sent, so that a failure is an error and never a short file."""
    spool = tempfile.TemporaryFile()  # noqa: SIM115
    with zipfile.ZipFile(spool, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        _add_account(archive, user)
        _add_schedules(archive, user)
        for number, portfolio in enumerate(Portfolio.objects.filter(owner=user), 1):
            _add_portfolio(archive, f"portfolios/{number}-{_plain(portfolio.name)}", portfolio)
        for session in Session.objects.filter(owner=user).defer("system", "tools").order_by("created_at"):
            _add_session(archive, session)
        for share in Share.objects.filter(owner=user).iterator(20):
            _add_share(archive, share)

    def read() -> Generator[bytes]:
        with spool:
            spool.seek(0)
            yield from iter(lambda: spool.read(CHUNK_BYTES), b"")

    return read()


def _add_account(archive: zipfile.ZipFile, user: User) -> None:
    account = {
        "version": VERSION,
        "username": user.username,
        "email": user.email,
        "admin": user.is_staff,
        "joined_at": user.date_joined,
        "last_login_at": user.last_login,
        "monthly_budget_usd": Budget.objects.filter(user=user).values_list("limit_usd", flat=True).first(),
    }
    archive.writestr("account.json", _json(account))
    watched = WatchedCompany.objects.filter(owner=user)
    archive.writestr("watchlist.json", _json(list(watched.values(*WATCHLIST_FIELDS))))
    archive.writestr("alerts.json", _json(list(Alert.objects.filter(owner=user).values())))
    with archive.open("model-calls.csv", "w", force_zip64=True) as file:
        file.writelines(spending.calls(Selection(FIRST_DAY, LAST_DAY, user=user.id)).csv())


def _add_schedules(archive: zipfile.ZipFile, user: User) -> None:
    fired = ("created_at", "symbol", "occasion", "run_id", "outcome", "error", "cost_usd")
    schedules = [
        row | {"firings": list(Firing.objects.filter(schedule_id=row["id"]).order_by("id").values(*fired))}
        for row in Schedule.objects.filter(owner=user).values("id", *CHOSEN, "paused", "pause_reason", "created_at")
    ]
    archive.writestr("schedules.json", _json(schedules))
    entries = InboxEntry.objects.filter(owner=user).values("created_at", "title", "text", "link", "read", "mail")
    archive.writestr("inbox.json", _json(list(entries)))


def _add_portfolio(archive: zipfile.ZipFile, folder: str, portfolio: Portfolio) -> None:
    fields = ("name", "kind", "currency", "benchmark", "targets", "created_at", "updated_at")
    imports = [
        {name: getattr(each, name) for name in ("name", "saved_at", "count", "added", "unread")}
        | {"positions": list(each.positions.values(*Position._fields))}
        for each in saved_imports(portfolio)
    ]
    about = {name: getattr(portfolio, name) for name in fields} | {"imports": imports}
    archive.writestr(f"{folder}/portfolio.json", _json(about))
    archive.writestr(f"{folder}/{portfolio.kind}.csv", csv_of(portfolio))


def _add_session(archive: zipfile.ZipFile, session: Session) -> None:
    folder = f"sessions/{session.created_at:%Y-%m-%d}-{session.id}"
    about = {name: getattr(session, name) for name in ("id", "title", "as_of", "created_at", "updated_at")}
    archive.writestr(f"{folder}/session.json", _json(about))
    for number, run in enumerate(session.runs.all(), 1):
        _add_run(archive, f"{folder}/run-{number}", run)
    store = SessionStore(session.id)
    for evidence in filter(None, map(store.get, session.evidence.values_list("name", flat=True))):
        archive.writestr(f"{folder}/evidence/{evidence.id}.json", evidence.model_dump_json(indent=1))
        for number, artifact in enumerate([*evidence.result.figures, *evidence.result.files], 1):
            archive.writestr(f"{folder}/evidence/{evidence.id}-{number}-{_plain(artifact.name)}", artifact.data)


def _add_run(archive: zipfile.ZipFile, folder: str, run: Run) -> None:
    if not run.active and runs.answer_of(run).markdown:
        _add_report(archive, folder, run)
    fields = ("id", "question", "answer", "status", "model", "error", "outline", "created_at", "finished_at")
    record = {name: getattr(run, name) for name in fields} | {
        "messages": list(run.messages.values("role", "content")),
        "tool_calls": list(run.calls.values("name", "arguments", "evidence_id", "reply", "failed", "seconds")),
        "events": list(run.events.values("type", "step", "data")),
        "proposals": list(run.proposals.values("kind", "terms", "status", "decided_at")),
        "attachments": [attachment.name for attachment in run.attachments.all()],
    }
    archive.writestr(f"{folder}/run.json", _json(record))
    if version := ReportVersion.objects.filter(run=run).values("original", "number", "earlier_questions").first():
        archive.writestr(f"{folder}/version.json", _json(version))
    for number, stored in enumerate(run.refreshes.iterator(20), 1):
        archive.writestr(f"{folder}/refreshes/{number}.json", changes_of(stored).model_dump_json(indent=1))
    for number, attachment in enumerate(run.attachments.all(), 1):
        _add_attachment(archive, f"{folder}/attachments/{number}-{_plain(attachment.name)}", attachment)


def _add_report(archive: zipfile.ZipFile, folder: str, run: Run) -> None:
    report = runs.report_of(run, rows=False)
    archive.writestr(f"{folder}/report.md", report.markdown)
    for figure in report.figures:
        archive.writestr(f"{folder}/figures/{figure.name}", figure.data)


def _add_attachment(archive: zipfile.ZipFile, name: str, attachment: Attachment) -> None:
    try:
        with default_storage.open(attachment.path) as source, archive.open(name, "w") as target:
            shutil.copyfileobj(source, target)
    except FileNotFoundError:
        archive.writestr(f"{name}.missing.txt", "This file is no longer in the site's storage.\n")


def _add_share(archive: zipfile.ZipFile, share: Share) -> None:
    fields = ("id", "title", "session_id", "run_id", "listed", "views", "created_at", "expires_at")
    record = {name: getattr(share, name) for name in fields} | {"snapshot": json.loads(share.snapshot)}
    archive.writestr(f"shares/{share.id}.json", _json(record))


def _plain(name: str) -> str:
    """Users and models name files. No such name may lead out of its folder, on any system."""
    return re.sub(r"[^\w. ()-]", "_", name)[-60:].rstrip(". ")


def _json(value: Any) -> str:
    return json.dumps(value, cls=DjangoJSONEncoder, indent=1)
