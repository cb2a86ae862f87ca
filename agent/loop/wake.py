"""Tell the readers of a run's log that there is more. A wake-up carries no data, so a lost one only delays."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Iterable, Iterator
from uuid import UUID

_readers: dict[UUID, set[tuple[asyncio.AbstractEventLoop, asyncio.Event]]] = {}


@contextlib.contextmanager
def listening(run_id: UUID) -> Iterator[asyncio.Event]:
    reader = (asyncio.get_running_loop(), asyncio.Event())
    _readers.setdefault(run_id, set()).add(reader)
    try:
        yield reader[1]
    finally:
        _readers[run_id].discard(reader)
        if not _readers[run_id]:
            del _readers[run_id]


def wake(run_ids: Iterable[UUID]) -> None:
    """Safe from any thread."""
    for run_id in run_ids:
        for loop, woken in tuple(_readers.get(run_id, ())):
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(woken.set)
