"""The versions of one report: the run that first wrote it, and those that updated it."""

from __future__ import annotations

from datetime import date
from itertools import takewhile
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q

from agent import runs
from agent.models import ReportVersion, Run
from reports.models import Share


class Version(NamedTuple):
    number: int
    run: Run

    @property
    def day(self) -> date:
        return day_of(self.run)


def day_of(run: Run) -> date:
    """The day that a report speaks of: the one that it was pinned to, or else the one that it was written on."""
    return run.session.as_of or runs.credit_of(run)["date"]


def original_of(run: Run) -> UUID:
    return ReportVersion.objects.filter(run=run).values_list("original", flat=True).first() or run.id


def has_history(run: Run) -> bool:
    """Whether the report has been refreshed, or is itself a later version."""
    return Run.objects.filter(Q(refreshes__isnull=False) | Q(version__isnull=False), id=run.id).exists()


def versions_of(run: Run) -> list[Version]:
    """All that have not been deleted, oldest first, whatever became of their runs."""
    original = original_of(run)
    found = Run.objects.filter(Q(id=original) | Q(id__in=ReportVersion.objects.filter(original=original).values("run")))
    found = found.select_related("session__owner", "version").defer(
        "session__system", "session__tools", "version__lead"
    )
    versions = (Version(1 if each.id == original else each.version.number, each) for each in found)
    return sorted(versions, key=lambda version: version.number)


def earlier_share(run: Run) -> tuple[Version, Share] | None:
    """The latest earlier version that has a link, which its owner may move on to this one."""
    earlier = list(takewhile(lambda version: version.run != run, versions_of(run)))
    shares = Share.objects.live().filter(run_id__in=[version.run.id for version in earlier]).defer("snapshot")
    by_run = {share.run_id: share for share in shares}
    return next(((each, by_run[each.run.id]) for each in reversed(earlier) if each.run.id in by_run), None)


def latest_of(run: Run) -> Run:
    """The last version that was finished, which is the one that a repeated refresh should start from."""
    return next((each for _, each in reversed(versions_of(run)) if each.status == Run.Status.DONE), run)
