"""The event log. One thread writes for all runs, a batch at a time, which also keeps each run's events in order."""

from __future__ import annotations

import asyncio
import contextlib
import json
import logging
import queue
import threading
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from typing import Any, Literal, NamedTuple
from uuid import UUID

from django.db import Error, transaction

from agent.database import lease, sql
from agent.database.lease import Lease
from agent.database.threads import db, db_blocking, waits_out_outages, writes
from agent.models import Event
from agent.progress import wake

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
    "verdicts",
    "edits",
    "error",
    "done",
]
# The pause between batches grows with the number of runs that are writing, which bounds the rows written a second.
BATCH_SECONDS = 0.03
BATCH_SECONDS_PER_RUN = 0.008
POLL_SECONDS = 1.0


class Emitted(NamedTuple):
    lease: Lease
    type: str
    step: str
    data: dict[str, Any]


_outbox: queue.SimpleQueue[Emitted | Future[None]] = queue.SimpleQueue()
_hurry = threading.Event()
_writer_started = threading.Lock()


def emit(run_id: UUID, kind: EventType, step: str = "", /, **data: Any) -> None:
    _post(Emitted(lease.current.get() or Lease(run_id, 0), kind, step, data))


async def flush() -> None:
    """Wait until all that was emitted is in the database."""
    written: Future[None] = Future()
    written.set_running_or_notify_cancel()
    _post(written)
    _hurry.set()
    await asyncio.wrap_future(written)


def read(run_id: UUID, after: int = 0) -> list[Event]:
    rows = sql.execute(
        "SELECT id, type, step, data FROM agent_event WHERE run_id = %s AND id > %s ORDER BY id", run_id, after
    )
    return [Event(number, run_id, kind, step, json.loads(data)) for number, kind, step, data in rows]


async def follow(run_id: UUID, pause: Callable[[], float] = lambda: 0) -> AsyncIterator[list[Event]]:
    """The log from its start until `done`, in batches. A quiet second gives an empty batch.

    `pause` gives the seconds for which events gather after each batch. The end of the run cuts that short.
    """
    cursor = 0
    with wake.listening(run_id) as reader:
        while True:
            reader.more.clear()
            reader.ended.clear()
            batch = await db(read, run_id, cursor)
            yield batch
            if batch:
                cursor = batch[-1].id
                if any(event.type == "done" for event in batch):
                    return
                await _wait(reader.ended, pause())
            await _wait(reader.more, POLL_SECONDS)


async def _wait(event: asyncio.Event, seconds: float) -> None:
    if seconds and not event.is_set():
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await event.wait()


def _post(item: Emitted | Future[None]) -> None:
    _outbox.put(item)
    if _writer_started.acquire(blocking=False):
        threading.Thread(target=_write_forever, name="events", daemon=True).start()


def _write_forever() -> None:
    waits_out_outages.set(True)
    while True:
        first = _outbox.get()
        _hurry.clear()
        items = [first, *(_outbox.get() for _ in range(_outbox.qsize()))]
        emitted = _join_text([item for item in items if isinstance(item, Emitted)])
        batch = [(e.lease, Event(run_id=e.lease.run_id, type=e.type, step=e.step, data=e.data)) for e in emitted]
        while batch:
            try:
                db_blocking(_write, batch)
                break
            except Error:
                logger.exception("Events could not be written; trying again")
                time.sleep(1)
            except Exception:
                # Every run in the process waits on this thread, so it must outlive a batch that cannot be stored.
                logger.exception("Events were dropped")
                break
        run_ids = {item.lease.run_id for item in emitted}
        wake.wake(run_ids)
        for item in items:
            if isinstance(item, Future):
                item.set_result(None)
        _hurry.wait(BATCH_SECONDS + BATCH_SECONDS_PER_RUN * len(run_ids))


def _join_text(events: list[Emitted]) -> list[Emitted]:
    joined: list[Emitted] = []
    latest: dict[Lease, Emitted] = {}
    for event in events:
        last = latest.get(event.lease)
        if last and event.type in ("text", "thinking") and (last.type, last.step) == (event.type, event.step):
            last.data["text"] += event.data["text"]
        else:
            joined.append(event)
            latest[event.lease] = event
    return joined


@writes
@transaction.atomic
def _write(batch: list[tuple[Lease, Event]]) -> None:
    """Only the holder of a run's lease adds to its log. Under the run's lock, ids rise in the order of commits."""
    held = lease.lock_held({writer for writer, _ in batch})
    events = [event for writer, event in batch if writer in held]
    if events and events[0].id:
        # The last attempt lost its connection, perhaps only after it had committed.
        if Event.objects.filter(id=events[0].id, run_id=events[0].run_id).exists():
            return
        for event in events:
            event.pk = None
    Event.objects.bulk_create(events)
