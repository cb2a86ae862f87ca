"""Making, changing and pausing a schedule."""

from __future__ import annotations

import textwrap
import zoneinfo
from collections.abc import Collection
from datetime import date, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from agent.analyst.recipes import Order
from agent.models import Firing, InboxEntry, Schedule, WatchedCompany
from agent.monitoring import inbox, recurrence
from agent.monitoring.schedule_form import COMPANY, ScheduleForm

Task, Repeat = Schedule.Task, Schedule.Repeat
MOST_SCHEDULES = 100
NEW_YORK = zoneinfo.ZoneInfo("America/New_York")
CHOSEN = (
    *("name", "task", "question", "recipe", "symbols", "report"),
    *("repeat", "time", "weekday", "day", "zone", "mail", "pdf"),
)


class BadSchedule(Exception):
    pass


def checked(owner_id: int, **fields: Any) -> Schedule:
    """An unsaved schedule from the form's fields, as text or as values. BadSchedule names every fault."""
    if isinstance(fields.get("symbols"), list | tuple):
        fields["symbols"] = " ".join(fields["symbols"])
    form = ScheduleForm(owner_id, fields)
    if not form.is_valid():
        raise BadSchedule(" ".join(f"{name}: {' '.join(map(str, faults))}" for name, faults in form.errors.items()))
    return form.schedule()


def create(owner_id: int, **fields: Any) -> Schedule:
    return add(checked(owner_id, **fields))


@transaction.atomic
def add(schedule: Schedule) -> Schedule:
    """Where the owner has the very same schedule, as after a double click, that one is returned."""
    User.objects.select_for_update(no_key=True).get(id=schedule.owner_id)
    schedule.name = schedule.name or default_name(schedule)
    own = list(Schedule.objects.filter(owner_id=schedule.owner_id))
    if same := next((other for other in own if _choices(other) == _choices(schedule)), None):
        return same
    if len(own) >= MOST_SCHEDULES:
        raise BadSchedule(f"You have {MOST_SCHEDULES} schedules, which is the limit. Delete one first.")
    schedule.next_at, schedule.filings_from = recurrence.next_after(schedule, timezone.now()), filing_day()
    schedule.save()
    return schedule


def _choices(schedule: Schedule) -> list[Any]:
    return [schedule.serializable_value(name) for name in CHOSEN]


@transaction.atomic
def change(schedule: Schedule, to: Schedule) -> None:
    """A time that is due, and has not been changed, stays due."""
    row = Schedule.objects.filter(id=schedule.id)
    if (old := row.select_for_update().first()) is None:
        return
    to.name = to.name or default_name(to)
    row.update(**{name: getattr(to, name) for name in CHOSEN})
    if not old.paused and recurrence.in_words(old) != recurrence.in_words(to):
        row.update(next_at=recurrence.next_after(to, timezone.now()), filings_from=filing_day())


def pause(schedule: Schedule, reason: str = "") -> None:
    Schedule.objects.filter(id=schedule.id).update(paused=True, pause_reason=reason, next_at=None)


@transaction.atomic
def pause_and_tell(schedule: Schedule, reason: str, mail: bool = True) -> None:
    if Schedule.objects.select_for_update().filter(id=schedule.id, paused=False).first():
        pause(schedule, reason)
        key, text = f"paused-{schedule.id}-{timezone.now().isoformat()}", f"{reason}\nIt waits until you resume it."
        inbox.deliver(schedule.owner_id, key, f"Paused: {schedule.name}", text, link=reverse("schedules"), mail=mail)


def resume(schedule: Schedule) -> None:
    """What it missed while it was paused is not made up."""
    next_at = recurrence.next_after(schedule, timezone.now())
    Schedule.objects.filter(id=schedule.id, paused=True).update(
        paused=False, pause_reason="", failures=0, next_at=next_at, filings_from=filing_day()
    )


@transaction.atomic
def delete(schedule: Schedule) -> None:
    """Under its lock, so that no firing slips in between its firings' deletion and its own."""
    for locked in Schedule.objects.select_for_update().filter(id=schedule.id):
        locked.delete()


def pause_all_of(user_id: int) -> None:
    """They stay paused if the account comes back, so that nothing is spent before its user has looked."""
    for schedule in Schedule.objects.filter(owner_id=user_id, paused=False):
        pause(schedule, "Your account was deactivated.")


@transaction.atomic
def skip_what_a_backup_missed() -> None:
    """The installation that was backed up may have gone on to fire and to mail all of it."""
    now = timezone.now()
    for schedule in Schedule.objects.filter(next_at__lte=now):
        Schedule.objects.filter(id=schedule.id).update(next_at=recurrence.next_after(schedule, now))
    Schedule.objects.update(filings_from=filing_day() + timedelta(days=1))
    Firing.objects.filter(outcome=Firing.Outcome.OPEN).update(restored=True)
    InboxEntry.objects.filter(mail=InboxEntry.Mail.WAITING).update(mail=InboxEntry.Mail.NONE, mail_at=None)


def filing_day() -> date:
    """Today, as EDGAR dates its filings."""
    return timezone.localdate(timezone=NEW_YORK)


def question_of(schedule: Schedule, symbol: str = "") -> str:
    """`symbol` is the company that filed."""
    if schedule.task == Task.RECIPE:
        return Order(schedule.recipe, (symbol,) if symbol else tuple(schedule.symbols)).question
    return schedule.question.replace(COMPANY, symbol) if symbol else schedule.question


def default_name(schedule: Schedule) -> str:
    return textwrap.wrap(" ".join(task_in_words(schedule)[:400].split()), 100, max_lines=1, placeholder="…")[0]


def name_for(schedule: Schedule, symbol: str) -> str:
    """With the company that filed, where it may be one of several."""
    return f"{schedule.name} · {symbol}" if symbol and schedule.symbols != [symbol] else schedule.name


def task_in_words(schedule: Schedule) -> str:
    if schedule.task == Task.REFRESH:
        return f"Refresh “{schedule.report.session.title}”" if schedule.report else "Refresh a report that was deleted"
    if schedule.repeat != Repeat.FILING:
        return question_of(schedule)
    return question_of(schedule, schedule.symbols[0] if len(schedule.symbols) == 1 else "the company")


def filers_of(schedules: Collection[Schedule] | QuerySet[Schedule]) -> list[str]:
    """The companies whose filings these wait for. A schedule that names none follows its owner's watchlist."""
    watched = WatchedCompany.objects.filter(owner_id__in={each.owner_id for each in schedules if not each.symbols})
    return [*(symbol for each in schedules for symbol in each.symbols), *watched.values_list("symbol", flat=True)]
