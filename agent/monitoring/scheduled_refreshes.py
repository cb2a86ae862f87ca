"""The firings that refresh a report. Fetching can be repeated; what it found is stored with the firing's end."""

from __future__ import annotations

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agent.bundles.refresh import wording
from agent.bundles.refresh.changes import Refresh
from agent.database.threads import db_blocking
from agent.market import allowance
from agent.models import Firing, Run, Schedule
from agent.monitoring import periodic, refreshing, results, schedules
from agent.monitoring.versions import latest_of

logger = logging.getLogger(__name__)
Outcome = Firing.Outcome
HOLD = timedelta(minutes=10)
MOST_ATTEMPTS = 3
MOST_LINES = 8
DELETED = "The report that it refreshes has been deleted."


def due() -> QuerySet[Firing]:
    return Firing.objects.filter(outcome=Outcome.OPEN, refreshes=True, held_until__lte=timezone.now())


def run_due() -> None:
    while not periodic.stopping.is_set() and (firing := db_blocking(_claim)):
        if (report := db_blocking(_report_for, firing)) is None:
            continue
        try:
            with allowance.in_background():
                found = refreshing.check(report)
            db_blocking(_close, firing, report, found)
        except refreshing.CannotRefresh as refusal:
            db_blocking(results.close, firing, Outcome.FAILED, str(refusal))
        except Exception as crash:
            logger.exception("The refresh for schedule %s crashed", firing.schedule_id)
            cause = f"The refresh failed with an internal error ({type(crash).__name__})."
            db_blocking(results.close, firing, Outcome.FAILED, cause)


def _claim() -> Firing | None:
    while firing := due().select_related("schedule__report", "schedule__owner").order_by("id").first():
        firing.attempts += 1
        if due().filter(id=firing.id).update(attempts=firing.attempts, held_until=timezone.now() + HOLD):
            return firing
    return None


@transaction.atomic
def _report_for(firing: Firing) -> Run | None:
    """The report's latest version. Where there is nothing to refresh, the firing is closed."""
    schedule = firing.schedule
    if not schedule.owner.is_active or schedule.task != Schedule.Task.REFRESH:
        results.close(firing, Outcome.STOPPED)
    elif schedule.report is None:
        results.close(firing, Outcome.STOPPED)
        schedules.pause_and_tell(schedule, DELETED, mail=not firing.restored)
    elif firing.attempts > MOST_ATTEMPTS:
        results.close(firing, Outcome.FAILED, f"The refresh was interrupted {MOST_ATTEMPTS} times.")
    else:
        latest = latest_of(schedule.report)
        # It follows the versions, so that deleting an old one does not end it.
        Schedule.objects.filter(id=schedule.id, report=schedule.report).update(report=latest)
        return latest
    return None


@transaction.atomic
def _close(firing: Firing, report: Run, found: Refresh) -> None:
    if not Run.objects.filter(id=report.id).exists():
        results.close(firing, Outcome.STOPPED)
    elif results.close(firing, Outcome.DONE if found.compared else Outcome.FAILED, _in_words(found), about=report):
        refreshing.keep(report, found)


def _in_words(found: Refresh) -> str:
    changes = [*wording.arrivals(found.changes), *map(wording.line_of_cited, wording.cited_changes(found))]
    lines = [
        f"Since the report of {found.since}: {wording.summary(found)}",
        *found.notices,
        *dict.fromkeys(each.reason for each in found.unchecked[:MOST_LINES]),
        *(f"• {change}" for change in changes[:MOST_LINES]),
    ]
    if len(changes) > MOST_LINES:
        lines.append("The rest stand under the report.")
    return "\n".join(lines)
