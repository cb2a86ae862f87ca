"""Bring a run to its final state, exactly once."""

from __future__ import annotations

import asyncio
import logging
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from agent.database.lease import db_under_lease
from agent.database.threads import db
from agent.ledger.entries import settle_abandoned
from agent.loop import history
from agent.models import Event, Run, Session
from agent.models.fields import storable
from agent.progress import events, wake
from agent.runs.stored_reports import CheckedAnswer, check, save

logger = logging.getLogger(__name__)


async def finish(run_id: UUID, status: str, error: str) -> None:
    await events.flush()
    run = await db(Run.objects.filter(id=run_id).first)
    if run is None:
        return
    try:
        answer = await asyncio.to_thread(check, run, status)
    except Exception:
        logger.exception("The answer could not be checked; that is tried again when it is first needed")
        answer = None
    await db_under_lease(close, run, status, error, answer)


def close(
    run: Run, status: str, error: str = "", answer: CheckedAnswer | None = None, only_from: tuple[str, ...] = Run.ACTIVE
) -> bool:
    """Of two that race to close a run, one changes the row and stores its answer, and the other does nothing."""
    now = timezone.now()
    with transaction.atomic():
        closed = Run.objects.filter(id=run.id, status__in=only_from).update(
            status=status, error=storable(error), finished_at=now
        )
        if closed:
            if answer:
                save(run, answer)
            history.answer_open_calls(run)
            settle_abandoned(run.id)
            Session.objects.filter(id=run.session_id).update(updated_at=now)
            if error:
                Event.objects.create(run=run, type="error", data={"text": error})
            Event.objects.create(run=run, type="done", data={"status": status})
            transaction.on_commit(lambda: wake.wake([run.id]))
    return bool(closed)
