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

import sqlalchemy
from dbos import DBOS
from django.db import connection, transaction

from agent.runs import engine

logger = logging.getLogger(__name__)
WORKFLOW = "periodic"
QUEUE = "periodic"
TICKS_AT_ONCE = 32
SCHEDULES, REFRESHES, MAIL = "schedules", "refreshes", "mail"
# A tick this old that has not ended was left by a worker that never came back.
ABANDONED_AFTER = timedelta(hours=6)

# A long job looks at this between its items, so that it does not hold up a shutdown.
stopping = threading.Event()


@dataclass
class Job:
    """`work` runs every `seconds`, which must divide a minute or an hour, and whenever `run_soon` asks for it.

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


@DBOS.workflow(name=WORKFLOW)
def tick(due: datetime | None, name: str) -> None:
    on_tick(due, name)


def on_tick(due: datetime | None, name: str) -> None:
    """When a laptop wakes, DBOS enqueues every tick that it slept through. The first does the work of them all."""
    job = _jobs.get(name)
    if job and not (due and due < job.last_started <= datetime.now(UTC)):
        DBOS.run_step({"name": name}, job.run)


def start(jobs: Sequence[Job]) -> None:
    """Call it once the engine is launched."""
    _jobs.update({job.name: job for job in jobs})
    DBOS.register_queue(QUEUE, worker_concurrency=TICKS_AT_ONCE, polling_interval_sec=1)
    shared = {"workflow_fn": tick, "queue_name": QUEUE}
    DBOS.apply_schedules(
        [
            {"schedule_name": job.name, "schedule": cron(job.seconds), "context": job.name, **shared}  # type: ignore[typeddict-item]
            for job in jobs
            if job.seconds
        ]
    )


def cron(seconds: int) -> str:
    if seconds < 60:
        return f"*/{seconds} * * * * *"
    return f"*/{seconds // 60} * * * *" if seconds < 3600 else "0 * * * *"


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
                name,
            )
        except sqlalchemy.exc.SQLAlchemyError as error:
            logger.warning("The job %s waits for the next tick: %s", name, type(error).__name__)

    transaction.on_commit(enqueue)


def forget_old_ticks() -> None:
    abandoned = (datetime.now(UTC) - ABANDONED_AFTER).timestamp() * 1000
    ticks = engine.client().list_workflows(name=WORKFLOW, limit=5_000, load_input=False, load_output=False)
    old = [t.workflow_id for t in ticks if t.status not in ("ENQUEUED", "PENDING") or (t.created_at or 0) < abandoned]
    if old:
        engine.client().delete_workflows(old)
