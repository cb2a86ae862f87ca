"""From a run to a share link."""

from __future__ import annotations

from typing import Any

from django.db import transaction
from django.utils import timezone

from agent import runs
from agent.config import Config
from agent.models import Run
from reports.models import Share
from reports.sharing.snapshot import Snapshot


def publish(run: Run, *, with_code: bool = False, **terms: Any) -> Share:
    """A report has one link, so publishing it again returns that. `terms` are `listed` and `expires_at`."""
    session = run.session
    snapshot = Snapshot.of(
        runs.report_of(run),
        timezone.localdate(run.created_at),
        author=runs.author_of(run),
        firm=Config().firm,
        as_of=session.as_of,
        with_code=with_code,
    )
    with transaction.atomic():
        # Holding the run orders this against a second click, and against the session's deletion.
        Run.objects.select_for_update(no_key=True).values("id").get(id=run.id)
        return Share.objects.filter(run_id=run.id).first() or Share.objects.publish(
            snapshot, owner_id=session.owner_id, session_id=session.id, run_id=run.id, **terms
        )
