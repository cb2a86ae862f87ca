"""Work that recurs, on DBOS's scheduler. One worker at a time enqueues the ticks, and any worker may run one.

A tick carries no state. A job reads from the tables what is due, so the next tick finishes what a crash cut short.
"""

from __future__ import annotations

import logging
import threading
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy
from dbos import DBOS, ScheduleInput, WorkflowStatus
from django.db import connection, transaction

from agent.runs import engine

logger = logging.getLogger(__name__)
WORKFLOW = "periodic"
QUEUE = "periodic"
TICKS_AT_ONCE = 32
SLEPT_THROUGH = timedelta(minutes=30)
SCHEDULES, REFRESHES, MAIL = "schedules", "refreshes", "mail"
# A tick this old that has not ended was left by a worker that never came back.
ABANDONED_AFTER = timedelta(hours=6)

# A long job looks at this between its items, so that it does not hold up a shutdown.
stopping = threading.Event()


@dataclass
class Job:
    """`work` runs at least every `seconds`, up to an hour, and whenever `run_soon` asks for it.

    It never overlaps itself in one process. On several workers it can, so it claims its rows. It may use the ORM.
    """

    name: str
    work: Callable[[], object]
    seconds: int | None = None
    last_started: datetime = field(default=datetime.min.replace(tzinfo=UTC), init=False)
    _wanted: threading.Event = field(default_factory=threading.Event, init=False)
    _running: threading.Lock = field(default_factory=threading.Lock, init=False)

    def run(self) -> None:
        """A call that finds the job running has it run once more afterwards."""
        self._wanted.set()
        while self._wanted.is_set() and not stopping.is_set() and self._running.acquire(blocking=False):
            self._wanted.clear()
            self.last_started = datetime.now(UTC)
            try:
                self.work()
            except Exception:
                logger.exception("The periodic job %s failed, and is tried again at the next tick", self.name)
            finally:
                self._running.release()
                connection.close()


_jobs: dict[str, Job] = {}
_dropping = threading.Lock()


@DBOS.workflow(name=WORKFLOW)
def tick(due: datetime | None, names: list[str]) -> None:
    DBOS.run_step({"name": "jobs"}, on_tick, due, names)


def on_tick(due: datetime | None, names: list[str]) -> None:
    """When a laptop wakes, DBOS enqueues every tick that it slept through. The first does the work of them all."""
    now = datetime.now(UTC)
    if due and now - due > SLEPT_THROUGH:
        _drop_waiting_ticks()
    jobs = [job for job in map(_jobs.get, names) if job and not (due and due < job.last_started <= now)]
    threads = [threading.Thread(target=job.run, name=job.name, daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def _drop_waiting_ticks() -> None:
    """A weekend's worth would otherwise hold up the queue for minutes."""
    if _dropping.acquire(blocking=False):
        try:
            waiting = _ticks(status="ENQUEUED", workflow_id_prefix="sched-")
            # The oldest may be on their way to a worker already.
            engine.client().delete_workflows([each.workflow_id for each in waiting[2 * TICKS_AT_ONCE :]])
        finally:
            _dropping.release()


def start(jobs: Sequence[Job]) -> None:
    """Call it once the engine is launched. Jobs with the same period share one of DBOS's schedules."""
    _jobs.update({job.name: job for job in jobs})
    DBOS.register_queue(QUEUE, worker_concurrency=TICKS_AT_ONCE, polling_interval_sec=1)
    wanted: list[ScheduleInput] = [
        {
            "schedule_name": f"every-{seconds}",
            "schedule": f"*/{seconds} * * * * *" if seconds < 60 else f"*/{seconds // 60} * * * *",
            "workflow_fn": tick,
            "context": [job.name for job in jobs if job.seconds == seconds],
            "queue_name": QUEUE,
        }
        for seconds in {job.seconds for job in jobs if job.seconds}
    ]
    DBOS.apply_schedules(wanted)
    for name in {each["schedule_name"] for each in DBOS.list_schedules()} - {each["schedule_name"] for each in wanted}:
        DBOS.delete_schedule(name)


def run_soon(name: str) -> None:
    """From any process, once the transaction commits. A request that is lost only leaves the work to the next tick."""

    def enqueue() -> None:
        try:
            engine.client().enqueue(
                {
                    "queue_name": QUEUE,
                    "workflow_name": WORKFLOW,
                    "workflow_id": f"soon-{name}-{uuid.uuid4()}",
                    "app_version": engine.WORKFLOW_VERSION,
                },
                None,
                [name],
            )
        except sqlalchemy.exc.SQLAlchemyError as error:
            logger.warning("The job %s waits for the next tick: %s", name, type(error).__name__)

    transaction.on_commit(enqueue)


def forget_old_ticks() -> None:
    abandoned = (datetime.now(UTC) - ABANDONED_AFTER).timestamp() * 1000
    ticks = _ticks()
    old = [t.workflow_id for t in ticks if t.status not in ("ENQUEUED", "PENDING") or (t.created_at or 0) < abandoned]
    if old:
        engine.client().delete_workflows(old)


def _ticks(**filters: Any) -> list[WorkflowStatus]:
    """Oldest first."""
    return engine.client().list_workflows(name=WORKFLOW, limit=5_000, load_input=False, load_output=False, **filters)
