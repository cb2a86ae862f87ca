"""From a run to a share link."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from agent import runs
from agent.evidence.session_store import SessionStore
from agent.loop.portfolios import SavedPortfolios, portfolios_asked_about
from agent.models import Attachment, Run, Session
from agent.publishing.places import with_places
from reports import editing
from reports.document import Report
from reports.models import Share
from reports.sharing.file_names import FileNames
from reports.snapshot import Snapshot

MEMORY_READERS = ("search_memory", "read_report", "get_watchlist")


@dataclass(frozen=True)
class Contents:
    """What the owner chose to put in a link. An empty `title` keeps the report's own."""

    title: str = ""
    with_code: bool = False
    with_file_names: bool = False
    with_file_figures: bool = False


def publish(run: Run, contents: Contents | None = None, **terms: Any) -> Share:
    """A report has one link, so publishing it again returns that. `terms` are `listed` and `expires_at`."""
    session, snapshot = run.session, snapshot_of(run, runs.report_of(run, rows=False), contents or Contents())
    with transaction.atomic():
        # Holding the run orders this against a second click, and against the session's deletion.
        Run.objects.select_for_update(no_key=True).values("id").get(id=run.id)
        return Share.objects.filter(run_id=run.id).first() or Share.objects.publish(
            snapshot, owner_id=session.owner_id, session_id=session.id, run_id=run.id, **terms
        )


def republish(run: Run, share_id: str, contents: Contents) -> Share:
    """Put this run's report at a link that shows an earlier version. Raises Share.DoesNotExist if that was revoked."""
    snapshot = snapshot_of(run, runs.report_of(run, rows=False), contents)
    with transaction.atomic():
        Run.objects.select_for_update(no_key=True).values("id").get(id=run.id)
        if own := Share.objects.filter(run_id=run.id).first():
            return own
        share = Share.objects.select_for_update().get(id=share_id, owner_id=run.session.owner_id)
        share.replace(snapshot, session_id=run.session_id, run_id=run.id)
        return share


def snapshot_of(run: Run, report: Report, contents: Contents) -> Snapshot:
    """What readers would get of the run's report. Nothing is stored."""
    files, report = file_names_of(run), with_places(report)
    withhold = editing.with_pictures_only if contents.with_file_figures else editing.without_figures
    report = withhold(report, files.figures_at_risk(report))
    snapshot = Snapshot.of(report, **runs.credit_of(run), as_of=run.session.as_of, with_code=contents.with_code)
    if not contents.with_file_names:
        snapshot.report = files.removed_from(snapshot.report)
    if contents.title not in ("", snapshot.report.title):
        snapshot.report = editing.retitled(snapshot.report, contents.title)
    return snapshot


def file_names_of(run: Run) -> FileNames:
    """Those of the whole session: an answer can name a file from an earlier question, or one that it failed to read."""
    attached = Attachment.objects.filter(run__session_id=run.session_id).values_list("name", flat=True)
    files, portfolios = _recalled_names(run.session)
    return FileNames([*attached, *files], [*_portfolios_of(run.session), *portfolios])


def memory_read_in(session: Session) -> list[str]:
    """The ids of its evidence that holds the user's earlier work. An answer can use that without citing it."""
    return list(session.evidence.filter(tool__in=MEMORY_READERS).values_list("name", flat=True))


def _recalled_names(session: Session) -> tuple[list[str], list[str]]:
    """The user's files from other sessions, and their portfolios, that this session met in their earlier work."""
    read = [each.result for each in map(SessionStore(session.id).get, memory_read_in(session)) if each]
    if not read:
        return [], []
    texts = [text for result in read for text in (result.title, *(passage.text for passage in result.passages))]
    met = " ".join([*texts, *(str(row.get("title")) for result in read for row in result.rows)]).replace("\\", "")
    files = Attachment.objects.filter(run__session__owner_id=session.owner_id).values_list("name", flat=True)
    return (
        [name for name in dict.fromkeys(files) if FileNames([name]).occur_in(met)],
        [name for name in SavedPortfolios(session.owner_id) if FileNames([], [name]).occur_in(met)],
    )


def _portfolios_of(session: Session) -> list[str]:
    """Evidence has the name that a portfolio had when it was read, though it has been renamed or deleted since."""
    stored = session.evidence.filter(tool__in=("read_file", "read_transactions")).values_list("name", flat=True)
    files = map(SessionStore(session.id).get, stored)
    read = [name for each in files if each and (name := each.result.values.get("saved_portfolio"))]
    asked = portfolios_asked_about(session, list(session.runs.values_list("question", flat=True)))
    return [*read, *itertools.chain(*asked)]
