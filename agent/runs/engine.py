"""Runs on DBOS: one workflow for each run, with the steps that `rounds` gives it."""

from __future__ import annotations

import itertools
import logging
import socket
import sqlite3
import threading
import time
import uuid
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any
from uuid import UUID

import filelock
import sqlalchemy
from dbos import DBOS, DBOSClient
from django.conf import settings

from agent.config import Config
from agent.models import Run
from agent.runs.preloading import start_sandbox
from agent.runs.rounds import play

logger = logging.getLogger(__name__)
APPLICATION = "vquant"
QUEUE = "runs"
WORKFLOW = "run"
# DBOS resumes only workflows of its own version. Raise this only when the order of a run's steps changes.
WORKFLOW_VERSION = "1"
WORKER_CONNECTIONS = 4
CLIENT_CONNECTIONS = 2

_held_slots: list[filelock.BaseFileLock] = []
_working = threading.Event()


def durably(step: Callable[..., Awaitable[Any]], *arguments: Any) -> Awaitable[Any]:
    return DBOS.run_step_async({"name": step.__name__}, step, *arguments)


@DBOS.workflow(name=WORKFLOW)
async def run_workflow(run_id: str) -> None:
    about, started = {"run_id": run_id}, time.monotonic()
    logger.info("Run taken by %s", DBOS.executor_id, extra=about)
    start_sandbox()
    if status := await play(UUID(run_id), durably):
        logger.info("Run ended as %s after %.1f s", status, time.monotonic() - started, extra=about)
    else:
        logger.info("Run left: it is over, or another worker has it", extra=about)


def migrate() -> None:
    DBOS.migrate(settings.ENGINE_DATABASE_URL)


def launch() -> None:
    """Start taking runs from the queue, beginning with those that this executor left unfinished."""
    config = Config()
    DBOS(
        config={
            "name": APPLICATION,
            "system_database_url": settings.ENGINE_DATABASE_URL,
            "sys_db_pool_size": WORKER_CONNECTIONS,
            "db_engine_kwargs": _connection_options(),
            "sys_db_idle_transaction_timeout_sec": 15,
            "application_version": WORKFLOW_VERSION,
            "executor_id": _executor_id(config),
            "log_level": "WARNING",
        }
    )
    DBOS.launch()
    DBOS.register_queue(
        QUEUE,
        worker_concurrency=config.runs_per_worker,
        partition_concurrency=config.runs_per_user,
        polling_interval_sec=0.25,
    )
    _working.set()


def retire(seconds: int) -> None:
    """Take no more runs, give those in progress `seconds` to finish, and put the rest back in the queue."""
    _working.clear()
    executor = DBOS.executor_id
    DBOS.destroy(workflow_completion_timeout_sec=seconds)
    if unfinished := client().list_workflows(status="PENDING", executor_id=executor, load_input=False):
        client().resume_workflows([workflow.workflow_id for workflow in unfinished])
        logger.info("Handed %d unfinished runs back to the queue", len(unfinished))


def enqueue(run: Run) -> None:
    """Enqueueing twice does no harm, and a run that could not be enqueued is found by the next sweep."""
    try:
        client().enqueue(
            {
                "queue_name": QUEUE,
                "workflow_name": WORKFLOW,
                "workflow_id": str(run.id),
                "app_version": WORKFLOW_VERSION,
                "queue_partition_key": str(run.session.owner_id),
            },
            str(run.id),
        )
    except sqlalchemy.exc.SQLAlchemyError as error:
        logger.warning("The run could not be enqueued yet: %s", type(error).__name__, extra={"run_id": run.id})
    if _working.is_set():
        DBOS.wake_queue(QUEUE)


@cache
def client() -> DBOSClient:
    """The queue from outside, which a process that answers no questions can use too."""
    return DBOSClient(
        system_database_url=settings.ENGINE_DATABASE_URL,
        system_database_pool_size=CLIENT_CONNECTIONS,
        application_name=APPLICATION,
        retry_connection_errors=False,
        sys_db_idle_transaction_timeout_sec=15,
        lazy=True,
    )


class _WriteAheadConnection(sqlite3.Connection):
    """DBOS leaves SQLite waiting for the disk at each step. Steps are safe to repeat, so it need not."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.executescript("PRAGMA busy_timeout=30000; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL")


def _connection_options() -> dict[str, Any]:
    on_sqlite = settings.ENGINE_DATABASE_URL.startswith("sqlite")
    return {"connect_args": {"factory": _WriteAheadConnection}} if on_sqlite else {}


def _executor_id(config: Config) -> str:
    """The first free slot of this data folder: a restart takes the dead process's id, and no two live ones share."""
    for slot in itertools.count(1):
        lock = filelock.FileLock(config.home / "locks" / f"executor-{slot}", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            continue
        _held_slots.append(lock)
        break
    name = config.home / "locks" / f"executor-{slot}-name"
    if not name.exists():
        name.write_text(uuid.uuid4().hex[:8])
    return f"{socket.gethostname()}-{name.read_text()}"
