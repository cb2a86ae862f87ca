"""Stop is a flag in the database, so it reaches a run in any process. One query watches all of this process's runs."""

from __future__ import annotations

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Iterator
from typing import TypeVar
from uuid import UUID

from agent.db import db
from agent.models import Run

logger = logging.getLogger(__name__)
T = TypeVar("T")
POLL_SECONDS = 0.15

_signals: dict[UUID, asyncio.Event] = {}
_watchers: dict[asyncio.AbstractEventLoop, asyncio.Task[None]] = {}


class Stopped(Exception):
    pass


@contextlib.contextmanager
def watching(run_id: UUID) -> Iterator[asyncio.Event]:
    loop = asyncio.get_running_loop()
    signal = _signals[run_id] = asyncio.Event()
    if loop not in _watchers:
        _watchers[loop] = loop.create_task(_watch(loop))
    try:
        yield signal
    finally:
        _signals.pop(run_id, None)


async def unless(stop: asyncio.Event, work: Awaitable[T]) -> T:
    """Do the work. On Stop, cancel it, let it tidy up, and raise Stopped."""
    task, stopped = asyncio.ensure_future(work), asyncio.ensure_future(stop.wait())
    try:
        if not stop.is_set():
            await asyncio.wait([task, stopped], return_when=asyncio.FIRST_COMPLETED)
    finally:
        stopped.cancel()
        if not task.done():
            task.cancel()
            await asyncio.wait([task])
    if task.cancelled():
        raise Stopped
    return task.result()


async def _watch(loop: asyncio.AbstractEventLoop) -> None:
    try:
        while watched := dict(_signals):
            try:
                wanted = await db(_still_wanted, list(watched))
            except Exception:
                logger.exception("Could not look for stopped runs")
            else:
                for run_id in watched.keys() - wanted:
                    watched[run_id].set()
            await asyncio.sleep(POLL_SECONDS)
    finally:
        del _watchers[loop]


def _still_wanted(run_ids: list[UUID]) -> set[UUID]:
    runs = Run.objects.filter(id__in=run_ids, status__in=Run.ACTIVE, stop_requested=False)
    return set(runs.values_list("id", flat=True))
