"""The event log. One thread writes for all runs, a batch at a time, which also keeps each run's events in order."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import queue
import threading
import time
from collections.abc import AsyncIterator
from concurrent.futures import Future
from functools import cache
from typing import Any, Literal
from uuid import UUID

from django.db import DatabaseError, InterfaceError, transaction

from agent.db import db, db_blocking
from agent.loop import wake
from agent.models import Event, Run

logger = logging.getLogger(__name__)

EventType = Literal[
    "status",
    "thinking",
    "text",
    "tools",
    "tool_start",
    "tool_complete",
    "tool_error",
    "python_code",
    "figures",
    "files",
    "sources",
    "error",
    "done",
]
BATCH_SECONDS = 0.03
POLL_SECONDS = 1.0


def emit(run_id: UUID, kind: EventType, step: str = "", /, **data: Any) -> None:
    _outbox().put(Event(run_id=run_id, type=kind, step=step, data=data))


async def flush() -> None:
    """Wait until all that was emitted is in the database."""
    written: Future[None] = Future()
    written.set_running_or_notify_cancel()
    _outbox().put(written)
    await asyncio.wrap_future(written)


def read(run_id: UUID, after: int = 0) -> list[Event]:
    return list(Event.objects.filter(run_id=run_id, id__gt=after))


async def follow(run_id: UUID) -> AsyncIterator[list[Event]]:
    """The log from its start until `done`, in batches. A quiet second gives an empty batch."""
    cursor = 0
    with wake.listening(run_id) as woken:
        while True:
            woken.clear()
            batch = await db(read, run_id, cursor)
            yield batch
            if batch:
                cursor = batch[-1].id
                if any(event.type == "done" for event in batch):
                    return
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await woken.wait()


@cache
def _outbox() -> queue.SimpleQueue[Event | Future[None]]:
    outbox: queue.SimpleQueue[Event | Future[None]] = queue.SimpleQueue()
    threading.Thread(target=_write_forever, args=(outbox,), name="events", daemon=True).start()
    return outbox


def _write_forever(outbox: queue.SimpleQueue[Event | Future[None]]) -> None:
    while True:
        items = [outbox.get(), *(outbox.get() for _ in range(outbox.qsize()))]
        batch = _join_text([item for item in items if isinstance(item, Event)])
        while batch:
            try:
                db_blocking(_write, batch)
                break
            except (DatabaseError, InterfaceError):
                logger.exception("Events could not be written; trying again")
                time.sleep(1)
        wake.wake({event.run_id for event in batch})
        waiters = [item for item in items if isinstance(item, Future)]
        for waiter in waiters:
            waiter.set_result(None)
        if not waiters:
            time.sleep(BATCH_SECONDS)


def _join_text(events: list[Event]) -> list[Event]:
    joined: list[Event] = []
    latest: dict[UUID, Event] = {}
    for event in events:
        last = latest.get(event.run_id)
        if last and event.type in ("text", "thinking") and (last.type, last.step) == (event.type, event.step):
            last.data["text"] += event.data["text"]
        else:
            joined.append(event)
            latest[event.run_id] = event
    return joined


@transaction.atomic
def _write(events: list[Event]) -> None:
    """Nothing follows `done`, and a run that was deleted meanwhile has no log."""
    active = Run.objects.filter(id__in={event.run_id for event in events}, status__in=Run.ACTIVE)
    open_logs = set(active.values_list("id", flat=True))
    Event.objects.bulk_create([event for event in events if event.run_id in open_logs])
