"""The round of checks: each subject that is due is read once, for everybody who watches it. No model is used."""

from __future__ import annotations

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import timedelta
from typing import ClassVar, Generic, TypeVar

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agent.evidence.result import Source, ToolError
from agent.market import allowance
from agent.market.config import MarketConfig
from agent.models import Alert, MarketCheck
from agent.models.fields import storable
from agent.monitoring import periodic
from reports.sharing.downloads import release_database
from reports.summary import provider_name

logger = logging.getLogger(__name__)
Reading = TypeVar("Reading")

ONLY_SAMPLE = "This site has only sample data for it, and sample data never fires an alert."


def live_alerts(*kinds: str) -> QuerySet[Alert]:
    return Alert.objects.filter(kind__in=kinds, owner__is_active=True)


def require_fresh(source: Source) -> None:
    if source.sample:
        raise ToolError(ONLY_SAMPLE)
    if source.stale:
        when = source.retrieved_at[:16].replace("T", " ")
        raise ToolError(f"{provider_name(source.provider)} is unavailable, and its copy from {when} UTC is stale.")


class Checks(ABC, Generic[Reading]):
    """One kind of check. `spacing` is the time between two checks of a subject, in units of `check_seconds`.

    A worker holds a check for at most `hold_seconds`. If it dies, the check is then due again, and is safe to repeat.
    """

    kind: ClassVar[str]
    spacing: ClassVar[int] = 1
    hold_seconds: ClassVar[int] = 60
    at_once: ClassVar[int] = 4

    def __init__(self) -> None:
        self.config = MarketConfig()

    @abstractmethod
    def subjects(self) -> set[str]:
        """All that active users watch."""

    @abstractmethod
    def reader(self, subject: str) -> Callable[[], Reading]:
        """The work of asking the providers, for another thread. It raises ToolError where nothing can be trusted."""

    @abstractmethod
    def apply(self, check: MarketCheck, reading: Reading) -> None:
        """Fire what the reading calls for, and update `check.seen`. The check is locked, in a transaction."""

    def seconds_to_next(self, check: MarketCheck) -> float:
        return self.config.check_seconds * self.spacing

    def run_due(self) -> int:
        """Returns how many checks were made."""
        self._follow_subjects()
        due = MarketCheck.objects.filter(kind=self.kind, due_at__lte=timezone.now())
        waiting, made = list(due.order_by("due_at").values_list("subject", flat=True)), 0
        with ThreadPoolExecutor(self.at_once, thread_name_prefix="check") as threads:
            while waiting and not periodic.stopping.is_set():
                batch, waiting = waiting[: self.at_once], waiting[self.at_once :]
                hold = timedelta(seconds=min(self.hold_seconds, self.config.check_seconds * self.spacing))
                held = [
                    subject for subject in batch if due.filter(subject=subject).update(due_at=timezone.now() + hold)
                ]
                readings = {subject: threads.submit(_in_background, self.reader(subject)) for subject in held}
                for subject, reading in readings.items():
                    release_database()
                    self._finish(subject, reading)
                made += len(held)
        return made

    @transaction.atomic
    def record(self, subject: str, reading: Reading) -> None:
        check, _ = MarketCheck.objects.select_for_update().get_or_create(kind=self.kind, subject=subject)
        check.problem = ""
        self.apply(check, reading)
        check.checked_at = timezone.now()
        check.due_at = check.checked_at + timedelta(seconds=self.seconds_to_next(check))
        check.save()

    def _finish(self, subject: str, reading: Future[Reading]) -> None:
        try:
            self.record(subject, reading.result())
            return
        except ToolError as failure:
            problem = storable(str(failure))[:1_000]
        except Exception:
            logger.exception("The %s check of %s failed", self.kind, subject)
            problem = "The check failed unexpectedly. The server's log has the cause."
        again = timezone.now() + timedelta(seconds=self.config.check_seconds * min(self.spacing, 6))
        MarketCheck.objects.filter(kind=self.kind, subject=subject).update(problem=problem, due_at=again)

    def _follow_subjects(self) -> None:
        checks = MarketCheck.objects.filter(kind=self.kind)
        present, wanted = set(checks.values_list("subject", flat=True)), self.subjects()
        new = [MarketCheck(kind=self.kind, subject=subject) for subject in sorted(wanted - present)]
        MarketCheck.objects.bulk_create(new, ignore_conflicts=True)
        for subject in present - wanted:
            checks.filter(subject=subject).delete()


def _in_background(read: Callable[[], Reading]) -> Reading:
    with allowance.in_background():
        return read()
