"""A schedule fires: at its time, on a filing, or by hand. The firing and its run are stored in one transaction."""

from __future__ import annotations

import logging
from datetime import date, datetime
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agent import runs
from agent.models import Firing, Schedule
from agent.monitoring import periodic, recurrence
from agent.monitoring.schedules import filers_of, name_for, question_of
from agent.runs import engine

logger = logging.getLogger(__name__)
LATE_SECONDS = 15 * 60


def live() -> QuerySet[Schedule]:
    return Schedule.objects.filter(paused=False, owner__is_active=True)


def on_filings() -> QuerySet[Schedule]:
    return live().filter(repeat=Schedule.Repeat.FILING)


def fire_due(now: datetime | None = None) -> int:
    """However many times a schedule missed, it fires once, and is next due after `now`."""
    now, fired = now or timezone.now(), 0
    for schedule_id in list(live().filter(next_at__lte=now).order_by("next_at").values_list("id", flat=True)):
        try:
            fired += _fire_if_due(schedule_id, now)
        except Exception:
            logger.exception("Schedule %s could not fire, and is tried again at the next tick", schedule_id)
    return fired


@transaction.atomic
def _fire_if_due(schedule_id: UUID, now: datetime) -> bool:
    schedule = _locked(live().filter(id=schedule_id, next_at__lte=now)).first()
    if schedule is None or (due := schedule.next_at) is None:
        return False
    Schedule.objects.filter(id=schedule.id).update(next_at=recurrence.next_after(schedule, now))
    late = f"It was due on {due.astimezone(ZoneInfo(schedule.zone)):%Y-%m-%d at %H:%M}, and ran late."
    return _fire(schedule, due.isoformat(), occasion=late if (now - due).total_seconds() > LATE_SECONDS else "")


@transaction.atomic
def fire_for_filing(user_id: int, symbol: str, *, accession: str, form: str, filed: date) -> int:
    """Fire the user's schedules that wait for this company, and count them. Repeating the call fires nothing.

    The caller passes only a new 10-K, 10-Q or earnings 8-K. Two share classes of a company fire once between them.
    """
    waiting = on_filings().filter(owner_id=user_id, filings_from__lte=filed)
    occasion = f"{symbol} filed {'an' if form.startswith('8') else 'a'} {form} on {filed}."
    return sum(
        _fire(schedule, accession, symbol, occasion) for schedule in _locked(waiting) if symbol in filers_of([schedule])
    )


@transaction.atomic
def fire_now(schedule: Schedule, symbol: str = "") -> bool:
    """False while its last firing is open, so a double click buys one report."""
    locked = _locked(Schedule.objects.filter(id=schedule.id)).first()
    if locked is None or locked.firings.filter(outcome=Firing.Outcome.OPEN).exists():
        return False
    return _fire(locked, f"by-hand-{timezone.now().isoformat()}", symbol)


def _locked(schedules: QuerySet[Schedule]) -> QuerySet[Schedule]:
    return schedules.select_for_update(of=["self"])


def _fire(schedule: Schedule, key: str, symbol: str = "", occasion: str = "") -> bool:
    refreshes = schedule.task == Schedule.Task.REFRESH
    firing, made = schedule.firings.get_or_create(
        key=key, defaults={"symbol": symbol, "occasion": occasion, "refreshes": refreshes}
    )
    if not made:
        return False
    if not refreshes:
        _ask(schedule, firing)
    periodic.run_soon(periodic.REFRESHES if refreshes else periodic.SCHEDULES)
    return True


def _ask(schedule: Schedule, firing: Firing) -> None:
    try:
        firing.run = run = runs.ask(question_of(schedule, firing.symbol), owner_id=schedule.owner_id)
    except runs.BadQuestion as refusal:
        firing.error = str(refusal)
    else:
        day = firing.created_at.astimezone(ZoneInfo(schedule.zone)).date()
        run.session.title = f"{name_for(schedule, firing.symbol)} · {day}"
        run.session.save(update_fields=["title"])
        transaction.on_commit(lambda: engine.enqueue(run))
    firing.save()
