"""Refreshing a finished run's report, and starting its next version. Pages, schedules and alerts all call these."""

from __future__ import annotations

import zlib
from collections.abc import Collection
from datetime import date

from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.db.models import Max
from django.utils import timezone

from agent import runs
from agent.bundles.refresh import differences
from agent.bundles.refresh.changes import Refresh
from agent.database.threads import db_blocking
from agent.evidence.result import Evidence
from agent.evidence.session_store import SessionStore, reserve_ids
from agent.loop import history
from agent.market.routing import Market
from agent.models import Attachment, ReportVersion, Run, StoredRefresh
from agent.monitoring import next_version
from agent.monitoring.versions import day_of, original_of
from agent.runs import engine

MOST_STORED_CHANGES = 5_000


class CannotRefresh(Exception):
    """The message is written for the user."""


def check(run: Run, as_of: date | None = None, *, claims: Collection[int] | None = None) -> Refresh:
    """Fetch the report's data again, as of a day or else now, and say what changed. Calls no model, stores nothing.

    A provider's failure raises nothing: its evidence is in `unchecked`, and the numbers that cite it say so. With the
    ids of some `claims`, only what those rest on is fetched.
    """
    recorded = _recorded(run) if claims is None else _recorded(run).behind(claims)
    if as_of and as_of < recorded.day:
        raise CannotRefresh(f"The report is of {recorded.day}. Choose that day or a later one.")
    if as_of and as_of > timezone.localdate():
        raise CannotRefresh("That date lies in the future.")
    return differences.refresh(recorded, Market(as_of), str(run.session.owner_id))


def refresh(run: Run, as_of: date | None = None) -> StoredRefresh:
    """Check the report and keep the outcome, which then shows under it. `changes_of` reads it."""
    return keep(run, check(run, as_of))


def keep(run: Run, found: Refresh) -> StoredRefresh:
    # Of a series' new days, only the last is ever shown.
    days = [change for change in found.changes if change.kind == "new" and change.row == "day"]
    last = {change.evidence: change.key for change in sorted(days, key=lambda change: change.key)}
    kept = [c for c in found.changes if c.kind != "new" or c.row != "day" or c.key == last[c.evidence]]
    found.changes = kept[:MOST_STORED_CHANGES]
    try:
        return run.refreshes.create(body=zlib.compress(found.model_dump_json().encode()))
    except IntegrityError:
        raise CannotRefresh("The report has been deleted.") from None


def changes_of(stored: StoredRefresh) -> Refresh:
    return Refresh.model_validate_json(zlib.decompress(stored.body))


def compare(earlier: Run, later: Run) -> Refresh:
    """What changed in the data from one version to a later one."""
    evidence = _evidence_of(later).values()
    return differences.compare(_recorded(earlier), evidence, day_of(later), Market(later.session.as_of))


def update(stored: StoredRefresh, *, enqueue: bool = True) -> Run:
    """Ask for the refreshed report's next version, in a session of its own. One refresh gives one run, however often.

    Call it outside any transaction. A caller that plays the run itself declines `enqueue`.
    """
    try:
        # On a database thread, the evidence is stored in the same transaction as the run.
        run = db_blocking(_ask_for_next_version, stored)
    except IntegrityError:
        raise CannotRefresh("Another version of this report has just been started.") from None
    if enqueue and run.active:
        engine.enqueue(run)
    return run


def _ask_for_next_version(stored: StoredRefresh) -> Run:
    earlier, found = stored.run, changes_of(stored)
    if earlier.shared_by:
        raise CannotRefresh("This report was shared with you, so there is no question to ask again. Ask your own.")
    inherited = ReportVersion.objects.filter(run__session_id=earlier.session_id).first()
    before = earlier.session.runs.filter(created_at__lt=earlier.created_at)
    questions = [*(inherited.earlier_questions if inherited else []), *before.values_list("question", flat=True)]
    turns = {run.id: turn for turn, run in enumerate([*before, earlier], len(questions) - len(before))}
    attachments = Attachment.objects.filter(run_id__in=turns)
    as_of = found.as_of if found.pinned else None
    # The sweeper would start a queued run at once, so it must not be seen before it has all that it needs.
    with transaction.atomic():
        # Holding the refresh orders this against a second click.
        StoredRefresh.objects.select_for_update().values("id").get(id=stored.id)
        if version := ReportVersion.objects.filter(refresh=stored).first():
            return version.run
        try:
            run = runs.ask(earlier.question, owner_id=earlier.session.owner_id, as_of=as_of)
        except runs.BadQuestion as error:
            raise CannotRefresh(str(error)) from None
        _copy_attachments(list(attachments), run)
        original = original_of(earlier)
        number = 1 + (ReportVersion.objects.filter(original=original).aggregate(last=Max("number"))["last"] or 1)
        run.session.title = next_version.title(earlier.session.title, number)
        run.session.save(update_fields=["title"])
        lead, evidence = next_version.lead(found, reserve_ids(run.session_id, 2))
        for each in evidence:
            SessionStore(run.session_id).put(each)
        ReportVersion.objects.create(
            run=run,
            original=original,
            number=number,
            refresh=stored,
            lead=lead,
            earlier_questions=questions,
            attached_at={each.name: turns[each.run_id] for each in attachments if not each.image_type}
            | (inherited.attached_at if inherited else {}),
        )
        brief = next_version.brief(runs.answer_of(earlier).report, found, [*questions, run.question], lead, evidence)
        history.append_text(run, "earlier", "user", brief)
    return run


def _copy_attachments(attachments: list[Attachment], run: Run) -> None:
    for each in attachments:
        try:
            with default_storage.open(each.path) as file:
                path = default_storage.save(f"{run.session.folder}/upload-{each.id}", file)
        except FileNotFoundError:
            raise CannotRefresh(f"The file {each.name} is no longer in the site's storage.") from None
        run.attachments.create(name=each.name, path=path, image_type=each.image_type, summary=each.summary)


def _recorded(run: Run) -> differences.Recorded:
    if run.active:
        raise CannotRefresh("The report is still being written.")
    claims = [(claim.id, claim, claim.about) for claim in runs.answer_of(run).on_page.claims]
    return differences.Recorded(_evidence_of(run), claims, day_of(run))


def _evidence_of(run: Run) -> dict[str, Evidence]:
    names = (dataset.id for dataset in runs.answer_of(run).on_page.datasets)
    return {evidence.id: evidence for evidence in map(SessionStore(run.session_id).get, names) if evidence}
