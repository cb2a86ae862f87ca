"""Bring a run to its final state, exactly once."""

from __future__ import annotations

import asyncio
import logging
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from agent.config import Config
from agent.database.lease import Superseded, db_under_lease
from agent.database.threads import db
from agent.ledger.entries import settle_abandoned
from agent.loop import history
from agent.loop.review.mending import flagged_claims
from agent.loop.review.verdicts import is_open
from agent.models import Event, Run, Session
from agent.models.fields import storable
from agent.progress import events, wake
from agent.runs.stored_reports import CheckedAnswer, check, save
from reports.document import Report

logger = logging.getLogger(__name__)


async def finish(run_id: UUID, status: str, error: str, stop: asyncio.Event) -> None:
    """The review is part of this step, so a run has the same steps whichever release began it."""
    await events.flush()
    run = await db(Run.objects.select_related("session").filter(id=run_id).first)
    if run is None:
        return
    answer, config = await _checked(run, status), Config()
    if answer and status == Run.Status.DONE and config.has_model and config.review and _has_doubts(answer.report):
        await _review(run, stop)
        answer = await _checked(run, status)
    await db_under_lease(close, run, status, error, answer)


async def _checked(run: Run, status: str) -> CheckedAnswer | None:
    try:
        return await asyncio.to_thread(check, run, status)
    except Exception:
        logger.exception("The answer could not be checked; that is tried again when it is first needed")
        return None


def _has_doubts(report: Report) -> bool:
    return any(map(is_open, report.claims)) or bool(flagged_claims(report))


async def _review(run: Run, stop: asyncio.Event) -> None:
    # The SDK is slow to load, and an installation with no model never needs it.
    from agent.runs.reviewing import Review

    try:
        await Review(run, stop).play()
    except Superseded:
        raise
    except Exception:
        logger.exception("The review crashed; the answer is delivered as it stands")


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
            transaction.on_commit(lambda: wake.wake([run.id], ended=True))
    return bool(closed)
