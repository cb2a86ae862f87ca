"""Runs on DBOS: one workflow for each run, one step for each model call or tool call."""

from __future__ import annotations

import itertools
import socket
from collections.abc import Awaitable, Callable
from typing import Any
from uuid import UUID

import filelock
from dbos import DBOS, SetEnqueueOptions, SetWorkflowID
from django.conf import settings

from agent.config import Config
from agent.loop.rounds import play
from agent.models import Run

QUEUE = "runs"
# DBOS resumes only workflows of its own version. Raise this only when the order of a run's steps changes.
WORKFLOW_VERSION = "1"

_held_slots: list[filelock.BaseFileLock] = []


def durably(step: Callable[..., Awaitable[Any]], *arguments: Any) -> Awaitable[Any]:
    return DBOS.run_step_async({"name": step.__name__}, step, *arguments)


@DBOS.workflow(name="run")
async def run_workflow(run_id: str) -> None:
    await play(UUID(run_id), durably)


def launch() -> None:
    """Start taking runs from the queue, beginning with those that this executor left unfinished."""
    config = Config()
    DBOS(
        config={
            "name": "vquant",
            "system_database_url": settings.ENGINE_DATABASE_URL,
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
    # A crash can fall between storing a run and enqueueing it. Enqueueing twice does no harm.
    for run in Run.objects.filter(status=Run.Status.QUEUED, session__owner__isnull=False).select_related("session"):
        enqueue(run)


def enqueue(run: Run) -> None:
    with SetWorkflowID(str(run.id)), SetEnqueueOptions(queue_partition_key=str(run.session.owner_id)):
        DBOS.enqueue_workflow(QUEUE, run_workflow, str(run.id))
    DBOS.wake_queue(QUEUE)


def _executor_id(config: Config) -> str:
    """The first free slot on this machine: a restart takes over the dead process's id, and no two live ones share."""
    for slot in itertools.count(1):
        lock = filelock.FileLock(config.home / "locks" / f"executor-{slot}", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            continue
        _held_slots.append(lock)
        break
    return f"{socket.gethostname()}-{slot}"
