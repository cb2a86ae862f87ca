"""Stop is a flag in the database, so it reaches a run in any process.

One task watches all of this process's runs, for Stop and for a lost lease, and gives each its heartbeat.
"""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import logging
import time
from collections.abc import Awaitable, Iterator
from typing import TypeVar

from django.db import Error, transaction
from django.db.models import F

from agent.config import Config
from agent.database.lease import Lease, held_and_not_stopped, lock_held
from agent.database.threads import db, will_pass
from agent.models import Run

logger = logging.getLogger(__name__)
T = TypeVar("T")
POLL_SECONDS = 0.15
# So many heartbeats in a row must be missed before a run is adopted.
SPARE_HEARTBEATS = 5

_signals: dict[Lease, asyncio.Event] = {}
_watchers: dict[asyncio.AbstractEventLoop, asyncio.Task[None]] = {}


class Stopped(Exception):
    pass


@contextlib.contextmanager
def watching(lease: Lease) -> Iterator[asyncio.Event]:
    loop = asyncio.get_running_loop()
    signal = _signals[lease] = asyncio.Event()
    if loop not in _watchers:
        _watchers[loop] = loop.create_task(_watch(loop), context=contextvars.Context())
    try:
        yield signal
    finally:
        del _signals[lease]
        signal.set()


async def unless_stopped(stop: asyncio.Event, work: Awaitable[T]) -> T:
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
    between_beats, last_beat = Config().adopt_after / SPARE_HEARTBEATS, time.monotonic()
    try:
        while watched := dict(_signals):
            try:
                for lease in watched.keys() - await db(held_and_not_stopped, set(watched)):
                    watched[lease].set()
                if time.monotonic() - last_beat >= between_beats:
                    await db(_beat, set(watched))
                    last_beat = time.monotonic()
            except Exception as error:
                if not (isinstance(error, Error) and will_pass(error)):
                    logger.exception("Could not look for stopped runs")
                await asyncio.sleep(1)
            await asyncio.sleep(POLL_SECONDS)
    finally:
        del _watchers[loop]


@transaction.atomic
def _beat(leases: set[Lease]) -> None:
    Run.objects.filter(id__in=[lease.run_id for lease in lock_held(leases)]).update(heartbeats=F("heartbeats") + 1)
